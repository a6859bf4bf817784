package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/conformance/internal/runner"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Job is one run to be made.
type Job struct {
	Scenario *scenarios.Scenario
	Seed     int64
	// Out is the folder of the report; the run's files go in runs/SCENARIO-SEED under it. With none, nothing is written.
	Out string
	// Keep says which verdicts are worth those files.
	Keep Keep
	// Observe, if set, is given the trace, and must not keep it. It is not called for a run in a worker process.
	Observe func(*trace.Trace)
	// Taps serve seatrial's own tools.
	Taps probe.Taps

	baseline  *trace.Undisturbed
	creations []trace.Creation
	patient   bool
	// delay is how much virtual time passes before the run begins.
	delay time.Duration
	// resource, if set, is created in place of the target's.
	resource trace.Object
	// goTest names the test that makes the run, if a Suite does.
	goTest string
	// recorded is Observe with all of the record.
	recorded func(runner.Record)
}

// targetOr returns t, with the job's own resource if it has one.
func (j Job) targetOr(t *target.Target) *target.Target {
	if j.resource == nil {
		return t
	}
	own := *t
	own.Manifests.Resource = j.resource
	return &own
}

// Keep says which runs get their files written.
type Keep int

// The choices.
const (
	KeepAll Keep = iota
	KeepNotPassed
	// KeepFailures is for a search: it keeps failures and errors. In real time such a run also waits no longer for a
	// trigger than a prompt operator needs.
	KeepFailures
)

// keeps reports whether a run with that verdict gets its files written.
func (j Job) keeps(verdict reports.Verdict) bool {
	isBad := verdict == reports.Fail || verdict == reports.Error
	return j.Out != "" && (isBad || j.Keep == KeepAll || j.Keep == KeepNotPassed && verdict != reports.Pass)
}

// check holds a scenario that was built in Go to the rules of one from a file.
func (j Job) check() error {
	if j.Scenario == nil {
		return errors.New("the job has no Scenario")
	}
	if i := slices.IndexFunc(j.Scenario.Steps, func(step scenarios.Step) bool { return step.Name() == "" }); i >= 0 {
		return fmt.Errorf("the scenario's Steps[%d] is empty", i)
	}
	_, err := scenarios.Parse("Scenario.YAML()", j.Scenario.YAML())
	return err
}

// blank is the result of a run that has no verdict yet.
func (j Job) blank() reports.Run {
	if j.Scenario == nil {
		return reports.Run{Seed: j.Seed}
	}
	return reports.Run{Scenario: j.Scenario.Name, Seed: j.Seed}
}

func (j Job) refuse(err error) reports.Run { return withError(j.blank(), err) }

// withError keeps a failure, since a violation ranks above an error.
func withError(result reports.Run, err error) reports.Run {
	if result.Verdict != reports.Fail {
		result.Verdict = reports.Error
	}
	result.Reason, result.Error = strings.TrimSpace(result.Reason+"\n"+err.Error()), cmp.Or(result.Error, describe(err))
	return result
}

func describe(err error) reports.RunError {
	described := reports.RunError{Code: reports.OtherError, Message: err.Error()}
	if logged, ok := errors.AsType[operator.LogError](err); ok {
		described.Message = strings.Replace(described.Message, logged.Error(), logged.Message, 1)
	}
	if errors.As(err, new(runner.RefusedError)) {
		described.Code = reports.StepRefused
	} else if status, ok := errors.AsType[*apierrors.StatusError](err); ok &&
		status.Status().Code == http.StatusNotImplemented {
		described.Code = reports.NotSimulated
	}
	return described
}
