package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/sim/engine"
)

func never() bool { return false }

func runFor(e *engine.Engine, length time.Duration) {
	_, _ = e.Run(context.Background(), time.Now().Add(length), never)
}

func virtually(t *testing.T, test func(*testing.T, *engine.Engine)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, engine.Virtual(1)) })
}

func TestALaneKeepsItsOrder(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		e := engine.Virtual
		if rapid.Bool().Draw(r, "real") {
			e = func(int64) *engine.Engine { return engine.Real() }
		}
		seed := rapid.Int64().Draw(r, "seed")
		lanes := rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c"})).Draw(r, "lanes")
		delays := rapid.SliceOfN(rapid.IntRange(0, 50), len(lanes), len(lanes)).Draw(r, "delays")
		got, want := map[string][]int{}, map[string][]int{}
		synctest.Test(t, func(*testing.T) {
			e := e(seed)
			for i, lane := range lanes {
				want[lane] = append(want[lane], i)
				e.Post(lane, time.Duration(delays[i])*time.Millisecond, func() { got[lane] = append(got[lane], i) })
			}
			runFor(e, time.Hour)
		})
		if fmt.Sprint(got) != fmt.Sprint(want) {
			r.Fatalf("ran %v, want %v", got, want)
		}
	})
}

// history is the order and times of the calls of goroutines that start in a random order, two to a lane.
func history(t *testing.T, seed int64) (order, times string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		e, start := engine.Virtual(seed), time.Now()
		for _, i := range rand.Perm(6) {
			go func() {
				for range 4 {
					for range rand.IntN(3) {
						runtime.Gosched()
					}
					note := func() { order, times = order+fmt.Sprint(i), times+time.Since(start).String() }
					if err := e.CallRanked(fmt.Sprint(i/2), fmt.Sprint(i), note); err != nil {
						t.Error(err)
					}
				}
			}()
		}
		runFor(e, time.Hour)
	})
	return order, times
}

func TestTheSeedAloneDecidesTheOrder(t *testing.T) {
	orders := map[string]bool{}
	for seed := range int64(20) {
		order, times := history(t, seed)
		orders[order] = true
		for range 10 {
			if again, timesAgain := history(t, seed); again != order || timesAgain != times {
				t.Fatalf("seed %d gave %s at %s, and then %s at %s", seed, order, times, again, timesAgain)
			}
		}
	}
	if len(orders) < 15 {
		t.Errorf("20 seeds gave only %d orders", len(orders))
	}
}

func TestAfterIsExactAndCanBeCancelled(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		var ran []string
		start := time.Now()
		note := func(name string) func() { return func() { ran = append(ran, name+time.Since(start).String()) } }
		e.After(3*time.Second, note("c"))
		e.After(3*time.Second, note("d"))
		cancel := e.After(2*time.Second, note("b"))
		e.After(time.Second, cancel)
		cancelLate := e.After(time.Second, note("a"))
		runFor(e, time.Minute)
		cancelLate()
		if got := strings.Join(ran, " "); got != "a1s c3s d3s" {
			t.Errorf("ran %s", got)
		}
	})
}

func TestRunEnds(t *testing.T) {
	for _, c := range []struct {
		name                           string
		step, deadline, interrupt, end time.Duration
		done                           bool
		err                            error
	}{
		{name: "when done", step: 1, deadline: 5, interrupt: 9, end: 1, done: true},
		{name: "done at the deadline", step: 5, deadline: 5, interrupt: 9, end: 5, done: true},
		{name: "at the deadline", step: 6, deadline: 5, interrupt: 9, end: 5},
		{name: "with its context", step: 4, deadline: 5, interrupt: 2, end: 2, err: context.DeadlineExceeded},
	} {
		t.Run(c.name, func(t *testing.T) {
			virtually(t, func(t *testing.T, e *engine.Engine) {
				ctx, cancel := context.WithTimeout(t.Context(), c.interrupt)
				defer cancel()
				ran, start := false, time.Now()
				e.After(c.step, func() { ran = true })
				done, err := e.Run(ctx, start.Add(c.deadline), func() bool { return ran })
				if done != c.done || !errors.Is(err, c.err) || time.Since(start) != c.end {
					t.Errorf("got %v, %v after %s", done, err, time.Since(start))
				}
			})
		})
	}
}

func TestASlowStepCausesNoTimeOut(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		ran := false
		e.After(time.Second, func() { time.Sleep(time.Minute) })
		e.After(2*time.Second, func() { ran = true })
		if done, _ := e.Run(t.Context(), time.Now().Add(3*time.Second), func() bool { return ran }); !done {
			t.Error("a step that was due by the deadline did not run")
		}
	})
}

func TestAsideStepsUntilItsWorkReturns(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		var result error
		err := e.Aside(func() error {
			time.Sleep(3 * time.Hour)
			return errors.Join(e.Call("lane", func() { result = errors.ErrUnsupported }), result)
		})
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v, want the work's error", err)
		}
	})
}

func TestCallsFromManyGoroutinesInRealTime(t *testing.T) {
	e, count := engine.Real(), 0
	_ = e.Aside(func() error {
		var callers sync.WaitGroup
		for i := range 8 {
			callers.Go(func() {
				for range 200 {
					_ = e.Call(fmt.Sprint(i%3), func() { before := count; runtime.Gosched(); count = before + 1 })
				}
			})
		}
		callers.Wait()
		return nil
	})
	if count != 1600 {
		t.Errorf("counted %d of 1600 calls", count)
	}
}

func TestCloseReleasesCallsWhichThenNeverRun(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		var errs []error
		call := func() { errs = append(errs, e.Call("lane", func() { t.Error("a released call ran") })) }
		go call()
		synctest.Wait()
		e.Close()
		e.Close()
		synctest.Wait()
		call()
		runFor(e, time.Minute)
		if !slices.Equal(errs, []error{engine.ErrClosed, engine.ErrClosed}) {
			t.Errorf("got %v", errs)
		}
	})
}

func TestCloseDoesNotReleaseACallThatIsRunning(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		go func() {
			finished := false
			err := e.Call("lane", func() { e.Close(); time.Sleep(time.Second); finished = true })
			if err != nil || !finished {
				t.Errorf("got %v with finished %v", err, finished)
			}
		}()
		runFor(e, time.Minute)
	})
}
