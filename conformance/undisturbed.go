package conformance

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// twin is an undisturbed run. It is made once, since a search compares thousands of runs with the same few.
type twin struct {
	once    sync.Once
	history convergence.History
	result  reports.Run
}

// twinKey has a seed of its own, so that no trace depends on which job came first.
type twinKey struct {
	scenario string
	seed     int64
	virtual  bool
	patient  bool
}

// withUndisturbed gives a job that compares its end state what to compare it with.
func (r *Runner) withUndisturbed(job Job, virtual bool, run func(Job) reports.Run) Job {
	if !job.Scenario.Compare || r.Skips(job.Scenario) {
		return job
	}
	scenario, _ := job.Scenario.Undisturbed() // the job has been checked
	var twins [2]*twin
	var both sync.WaitGroup
	for i := range twins {
		fetch := func() {
			twins[i] = r.twin(scenario, twinKey{string(scenario.YAML()), int64(i + 1), virtual, job.patient}, run)
		}
		if virtual {
			fetch()
		} else {
			both.Go(fetch)
		}
	}
	both.Wait()
	for _, t := range twins {
		if t.result.Verdict != reports.Pass || len(t.history) != (len(scenario.Steps)+1)/2 {
			job.undisturbed = &trace.Undisturbed{Failure: t.failure()}
			return job
		}
	}
	job.undisturbed = convergence.Expect(job.Scenario, twins[0].history, twins[1].history)
	return job
}

func (r *Runner) twin(scenario *scenarios.Scenario, key twinKey, run func(Job) reports.Run) *twin {
	known, _ := r.twins.LoadOrStore(key, &twin{})
	t, _ := known.(*twin)
	t.once.Do(func() {
		t.result = run(Job{Scenario: scenario, Seed: key.seed, Observe: func(recorded *trace.Trace) { t.history = convergence.ReadHistory(recorded) }})
		// An interrupt says nothing of the next try.
		if t.result.Verdict == reports.Error {
			r.twins.Delete(key)
		}
	})
	return t
}

func (t *twin) failure() string {
	if violations := slices.Concat(t.result.Violations, t.result.Waived); len(violations) > 0 {
		return "they violate " + violations[0].Invariant
	}
	reason, _, _ := strings.Cut(t.result.Reason, "\n")
	return cmp.Or(reason, "they do not settle")
}
