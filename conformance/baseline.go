package conformance

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// baseline is a run of the same changes without faults. It is made once, since a search compares thousands of runs with
// the same few.
type baseline struct {
	once    sync.Once
	history convergence.History
	result  reports.Run
}

// baselineKey has a seed of its own, so that no trace depends on which job came first.
type baselineKey struct {
	scenario string
	seed     int64
	virtual  bool
	patient  bool
}

// anotherDay puts the second run of a pair at another time of another day. In virtual time the two would otherwise
// agree on every name and value that is made from the clock, and a run with other timing would seem to lack those.
const anotherDay = 25*time.Hour + 61*time.Second

// delay is for the runs that a job is compared with, whose seeds are 1 and 2, or -1 and -2.
func (k baselineKey) delay() time.Duration {
	if k.seed%2 == 0 {
		return anotherDay
	}
	return 0
}

// withComparisons makes the runs that a job is compared with, or finds them.
func (r *Runner) withComparisons(job Job, virtual bool, run func(Job) reports.Run) Job {
	return r.withBaseline(r.withCreations(job, virtual, run), virtual, run)
}

// withBaseline gives a job that compares its end state what to compare it with.
func (r *Runner) withBaseline(job Job, virtual bool, run func(Job) reports.Run) Job {
	if !job.Scenario.Compare || r.whySkip(job.Scenario) != "" {
		return job
	}
	scenario, _ := job.Scenario.Baseline() // the job has been checked
	var baselines [2]*baseline
	inParallel(!virtual, len(baselines), func(i int) {
		baselines[i] = r.baseline(scenario, baselineKey{string(scenario.YAML()), int64(i + 1), virtual, job.patient}, run)
	})
	for _, t := range baselines {
		if t.result.Verdict != reports.Pass || len(t.history) != (len(scenario.Steps)+1)/2 {
			job.baseline = &trace.Undisturbed{Failure: t.failure()}
			return job
		}
	}
	job.baseline = convergence.Expect(job.Scenario, baselines[0].history, baselines[1].history)
	return job
}

func (r *Runner) baseline(scenario *scenarios.Scenario, key baselineKey, run func(Job) reports.Run) *baseline {
	known, _ := r.baselines.LoadOrStore(key, &baseline{})
	t, _ := known.(*baseline)
	t.once.Do(func() {
		t.result = run(Job{Scenario: scenario, Seed: key.seed, delay: key.delay(), Observe: func(recorded *trace.Trace) {
			t.history = convergence.ReadHistory(recorded)
		}})
		// An interrupt says nothing of the next try.
		if t.result.Verdict == reports.Error {
			r.baselines.Delete(key)
		}
	})
	return t
}

func (t *baseline) failure() string {
	if violations := slices.Concat(t.result.Violations, t.result.Waived); len(violations) > 0 {
		return "they violate " + violations[0].Invariant
	}
	reason, _, _ := strings.Cut(t.result.Reason, "\n")
	return cmp.Or(reason, "they do not settle")
}
