// Package program runs the helper program that speaks a protocol for members. The two exchange lines of JSON, strictly
// in turns, so the program needs no clock and no socket, and a run in virtual time repeats.
package program

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/seatrial/seatrial/internal/child"
)

const (
	// answerTimeout is how long, in real time, the program may take for an answer. Its start counts towards the first.
	answerTimeout = 30 * time.Second
	maxAnswer     = 4 << 20
	// tailSize is how much of the end of the standard error is read for a message.
	tailSize = 8 << 10
)

// Program is a running helper. It belongs to one goroutine, and starts none: a goroutine that waited for the process
// would keep virtual time from moving.
type Program struct {
	cmd           *exec.Cmd
	input, output *os.File
	lines         *bufio.Scanner
	// log holds the standard error. It is a file with no name, so that nobody has to keep it from filling up.
	log     *os.File
	timeout time.Duration
	// failure is set once the program has been ended.
	failure error
}

// Start runs cmd, and sets its standard streams. The program sees the end of its input if this process dies.
func Start(cmd *exec.Cmd) (_ *Program, err error) {
	p := &Program{cmd: cmd, timeout: answerTimeout}
	stdin, input, inputErr := os.Pipe()
	output, stdout, outputErr := os.Pipe()
	log, logErr := os.CreateTemp("", "seatrial-program")
	defer stdin.Close()
	defer stdout.Close()
	p.input, p.output, p.log = input, output, log
	if err = errors.Join(inputErr, outputErr, logErr); err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = stdin, stdout, log, &syscall.SysProcAttr{Setpgid: true}
		err = cmp.Or(os.Remove(log.Name()), cmd.Start())
	}
	if err != nil {
		p.closeFiles()
		return nil, fmt.Errorf("members.program: %w", err)
	}
	p.lines = bufio.NewScanner(output)
	p.lines.Buffer(nil, maxAnswer)
	return p, nil
}

// Ask sends an event, and waits for its answer. After an error the program is gone.
func (p *Program) Ask(event Event) (Answer, error) {
	if p.failure != nil {
		return Answer{}, p.failure
	}
	answer, err := p.exchange(event)
	if err != nil {
		p.end(fmt.Errorf("at the event %q it %w", event.Event, err))
	}
	return answer, p.failure
}

func (p *Program) exchange(event Event) (answer Answer, err error) {
	if utf8.Valid(event.Data) {
		event.Text = string(event.Data)
	}
	// A file's deadline passes in real time, on either clock.
	deadline := time.Now().Add(p.timeout)
	err = cmp.Or(p.input.SetDeadline(deadline), p.output.SetDeadline(deadline), json.NewEncoder(p.input).Encode(event))
	if err == nil && !p.lines.Scan() || p.lines.Err() != nil {
		err = cmp.Or(p.lines.Err(), io.EOF)
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return answer, fmt.Errorf("gave no answer in %s; it must print one line for each event, and flush it", p.timeout)
	case errors.Is(err, bufio.ErrTooLong):
		return answer, fmt.Errorf("printed a line of more than %d MiB", maxAnswer>>20)
	case err != nil:
		return answer, errors.New("had ended")
	}
	decoder := json.NewDecoder(bytes.NewReader(p.lines.Bytes()))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&answer); err != nil {
		return answer, fmt.Errorf("printed %.200q, which is no answer: %w", p.lines.Bytes(), err)
	}
	if used := answer.Used; used != nil && (*used < 0 || *used > len(event.Data)) {
		return answer, fmt.Errorf("used %d bytes of %d", *used, len(event.Data))
	}
	return answer, nil
}

// Stop kills the program, and all that it has started.
func (p *Program) Stop() {
	if p.failure == nil {
		p.end(errors.New("it has been stopped"))
	}
}

func (p *Program) end(cause error) {
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // the group may be empty
	if exit, ok := errors.AsType[*exec.ExitError](p.cmd.Wait()); ok && exit.Exited() {
		cause = fmt.Errorf("%w, with %w", cause, exit)
	}
	var tail child.Tail
	if info, err := p.log.Stat(); err == nil {
		// The message makes sense without the tail.
		_, _ = io.Copy(&tail, io.NewSectionReader(p.log, max(0, info.Size()-tailSize), tailSize))
	}
	p.closeFiles()
	p.failure = fmt.Errorf("members.program: %w%s", cause, &tail)
}

func (p *Program) closeFiles() {
	p.input.Close()
	p.output.Close()
	p.log.Close()
}
