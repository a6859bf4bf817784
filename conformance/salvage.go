package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/record"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

const module = "github.com/seatrial/seatrial/"

// isHarness reports whether a stack has a function of this module's, other than one of its operators or its tests.
func isHarness(stack []byte) bool {
	for line := range bytes.Lines(stack) {
		if function, ours := bytes.CutPrefix(line, []byte(module)); ours && !operators.Match(function) {
			return true
		}
	}
	return false
}

var operators = regexp.MustCompile(`^(reference|examples|cmd/internal/referenceop|[^.]*_test)[/.]`)

// frames matches the lines of a stack trace that name a goroutine, or a function and its place.
var frames = regexp.MustCompile(`(?m)^goroutine \d+ .*:\n|^\S.*\n\t\S+\.(go|s):\d+.*\n`)

// salvage judges a run whose process died, or was killed as hung, from what
// it had spooled and what it printed. A panic on one of the operator's own
// goroutines is a finding; anything else is an error. The spool has a hash of
// each Secret's value, by which that is taken out of the output. With a nil
// spool they are not known, so of the output only the stacks are kept.
func salvage(job Job, spool io.Reader, output []byte, cause error) reports.Run {
	if spool == nil {
		spool, output = &bytes.Buffer{}, bytes.Join(frames.FindAll(output, -1), nil)
	}
	t, secrets, err := record.Recover(spool, output)
	salvaged := runner.Record{Trace: t, Log: output, Secrets: secrets}
	// Redaction must not change whose stack it is, and only the whole output shows a secret of several lines.
	_, stack := firstPanic(output)
	message, _ := firstPanic(secrets.Scrub(output))
	if err != nil || len(stack) == 0 || isHarness(stack) || len(t.Events) == 0 {
		if message != "" {
			cause = fmt.Errorf("%w: %s", cause, message)
		}
		salvaged.Err = errors.Join(fmt.Errorf("%w; operator.log has its last output", cause), err)
		return judgeRecord(job, salvaged).redact().save()
	}
	t.Events = append(t.Events, trace.Event{
		At: t.Events[len(t.Events)-1].At, Cluster: trace.Main, Actor: trace.ByOperator,
		Process: &trace.Process{State: trace.Panicked, Message: message},
	})
	return judgeRecord(job, salvaged).redact().save()
}

// firstPanic returns the message of the Go runtime's last words, and the stack of the goroutine at fault.
func firstPanic(output []byte) (message string, stack []byte) {
	rest := output
	for line := range bytes.Lines(output) {
		rest = rest[len(line):]
		if message, ok := operator.PanicIn(line); ok {
			_, stack, _ = bytes.Cut(rest, []byte("\ngoroutine "))
			stack, _, _ = bytes.Cut(stack, []byte("\n\n"))
			return message, stack
		}
	}
	return "", nil
}
