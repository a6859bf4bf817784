package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/engine"
)

// bubble lets one simulation run at a time, since each seeds the global random source.
var bubble sync.Mutex

// Simulate plays a scenario in virtual time, and judges it. The runner needs
// an Operator and the cluster of package memory. The same seed gives the same
// trace, if the operator is itself deterministic. t is used only to enter a
// testing/synctest bubble, and is never failed.
//
// It changes two things for the whole process: math/rand's Seed takes effect
// again, and apimachinery's error handler no longer sleeps.
func (r *Runner) Simulate(t *testing.T, job Job) (result reports.Run) {
	if r.options.Operator == nil || r.options.Cluster.Traits().Name != "sim" {
		return job.refuse(errors.New("virtual time needs an Operator, and the cluster of package memory"))
	}
	if err := job.check(); err != nil {
		return job.refuse(err)
	}
	bubble.Lock()
	defer bubble.Unlock()
	prepareProcess()
	rand.Seed(job.Seed) //nolint:staticcheck // client-go draws its jitter from the global source

	start := time.Now()
	defer func() {
		result.Seconds = time.Since(start).Seconds()
		// A goroutine that the operator leaves blocked is a leak, and no promise is about that.
		if value := recover(); value != nil && (result.Verdict == "" || !strings.Contains(fmt.Sprint(value), "blocked goroutines remain")) {
			result.Scenario, result.Seed = job.Scenario.Name, job.Seed
			result = withError(result, fmt.Errorf("panic in the harness: %v", value))
		}
	}()
	synctest.Test(t, func(*testing.T) {
		result = r.play(context.Background(), engine.Virtual(job.Seed), job)
		// The clock stops when this returns, and what is asleep would stay so for ever.
		time.Sleep(time.Minute)
	})
	return result
}

var prepareProcess = sync.OnceFunc(func() {
	os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG")+",randseednop=0", ","))
	// The second handler limits the rate of errors by the real clock, and would sleep for decades on a bubble's.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:1]
})
