package engine_test

import (
	"slices"
	"testing"
	"time"

	"github.com/seatrial/seatrial/sim/engine"
)

func TestAStepThatAwaitsLetsOnlyClientsBeServed(t *testing.T) {
	for _, clock := range []func(int64) *engine.Engine{
		engine.Virtual, func(int64) *engine.Engine { return engine.Real() },
	} {
		virtually(t, func(t *testing.T, _ *engine.Engine) {
			e := clock(1)
			var order []string
			note := func(what string) func() { return func() { order = append(order, what) } }
			e.Post("controller", 0, func() {
				e.Post("other", 0, note("posted"))
				e.After(time.Second, note("timer"))
				cancel := e.After(time.Second, note("cancelled"))
				e.Serve("watch", note("served"))
				e.Await(func() {
					time.Sleep(time.Minute)
					_ = e.Call("request", note("called"))
				})
				cancel()
				note("resumed")()
			})
			runFor(e, time.Hour)
			if want := []string{"served", "called", "resumed", "posted", "timer"}; !slices.Equal(order, want) {
				t.Errorf("got %v, want %v", order, want)
			}
		})
	}
}

func TestAwaitingWorkThatDoesNotBlockTakesNoTime(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		start, ran := time.Now(), false
		if e.Await(func() { ran = true }); !ran || time.Since(start) != 0 {
			t.Errorf("ran %v, in %s", ran, time.Since(start))
		}
	})
}

func TestAwaitPassesOnAPanic(t *testing.T) {
	defer func() {
		if value := recover(); value != "boom" {
			t.Errorf("recovered %v", value)
		}
	}()
	engine.Real().Await(func() { panic("boom") })
}
