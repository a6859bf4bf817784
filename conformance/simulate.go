package conformance

import (
	"context"
	"fmt"
	"math/rand"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/stall"
	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/engine"
)

// bubble lets one simulation run at a time, since each seeds the global random source. It also guards stall.Default.
var bubble sync.Mutex

// Simulate plays a scenario in virtual time, and judges it. The runner needs
// the cluster of package memory, and an Operator or a command that was made by
// "seatrial build". The same seed gives the same trace, if an Operator is itself
// deterministic. t is used only to enter a testing/synctest bubble, and is never failed.
//
// If a goroutine keeps virtual time from passing, as one does that waits on a
// socket, the result is an error that shows it. That run's goroutines stay behind.
//
// It changes two things for the whole process: math/rand's Seed takes effect
// again, and apimachinery's error handler no longer sleeps.
func (r *Runner) Simulate(t *testing.T, job Job) reports.Run {
	if err := r.canSimulate(); err != nil {
		return job.refuse(err)
	}
	if _, inProcess := r.driver.(operator.Function); inProcess && len(r.options.Target.Operator.Manifests.Webhooks) > 0 {
		return job.refuse(errFunctionWebhooks)
	}
	if err := job.check(); err != nil {
		return job.refuse(err)
	}
	job.Scenario = r.options.Target.Fit(job.Scenario)
	job = r.withComparisons(job, true, func(baseline Job) reports.Run { return r.Simulate(t, baseline) })
	bubble.Lock()
	defer bubble.Unlock()
	prepareProcess()
	rand.Seed(job.Seed) //nolint:staticcheck // client-go draws its jitter from the global source

	start := time.Now()
	s := &simulation{done: make(chan struct{})}
	go s.run(t, r, job)
	var result reports.Run
	if err := stall.Watch(s.done, r.stallLimits(), s.progress); err != nil {
		result = job.refuse(err)
		result.Error = reports.RunError{Code: reports.Hung, Message: result.Headline()}
		// What stalls one scenario mostly stalls them all.
		stall.Default.Waiting = min(stall.Default.Waiting, 2)
	} else {
		result = s.result
	}
	result.Seconds = time.Since(start).Seconds()
	return result
}

// stallLimits outlasts the turn of a binary, whose hang is better explained by its own stacks.
func (r *Runner) stallLimits() stall.Limits {
	p := stall.Default
	if r.driver.NeedsSockets() {
		p.Busy += int(lockstep.LongestTurn / p.Look)
	}
	return p
}

// simulation is a run on a goroutine of its own, so that it can be left behind.
type simulation struct {
	inside atomic.Pointer[inside]
	// result may be read once done is closed.
	result reports.Run
	done   chan struct{}
}

type inside struct {
	bubble string
	engine *engine.Engine
}

func (s *simulation) progress() (bubble string, steps uint64) {
	if in := s.inside.Load(); in != nil {
		return in.bubble, in.engine.Steps()
	}
	return "", 0
}

func (s *simulation) run(t *testing.T, r *Runner, job Job) {
	defer close(s.done)
	defer func() {
		// A goroutine that the operator leaves blocked is a leak, and no promise is about that.
		if value := recover(); value != nil &&
			(s.result.Verdict == "" || !strings.Contains(fmt.Sprint(value), "blocked goroutines remain")) {
			s.result.Scenario, s.result.Seed = job.Scenario.Name, job.Seed
			s.result = withError(s.result, fmt.Errorf("panic in the harness: %v", value))
		}
	}()
	synctest.Test(t, func(*testing.T) {
		time.Sleep(job.delay)
		e := engine.Virtual(job.Seed)
		s.inside.Store(&inside{bubble: stall.Bubble(), engine: e})
		s.result, _ = r.execute(context.Background(), e, job)
		// The clock stops when this returns, and what is asleep would stay so for ever.
		time.Sleep(time.Minute)
	})
}

var prepareProcess = sync.OnceFunc(func() {
	os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0", ","))
	// The second handler limits the rate of errors by the real clock, and would sleep for decades on a bubble's.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:1]
})
