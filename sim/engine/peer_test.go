package engine_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/seatrial/seatrial/sim/engine"
)

// alarm is a peer that wants one turn, at the time that it is set to.
type alarm struct {
	at   atomic.Pointer[time.Time]
	ring func()
}

func (a *alarm) set(after time.Duration) { a.at.Store(new(time.Now().Add(after))) }

func (a *alarm) NextTurn() (time.Time, bool) {
	if at := a.at.Load(); at != nil {
		return *at, true
	}
	return time.Time{}, false
}

func (a *alarm) Turn() {
	a.at.Store(nil)
	a.ring()
}

func TestAPeersTurnsAreStepsWithNoLatency(t *testing.T) {
	virtually(t, func(t *testing.T, e *engine.Engine) {
		var got []string
		start := time.Now()
		note := func(what string) func() {
			return func() { got = append(got, fmt.Sprint(what, " ", time.Since(start))) }
		}
		peer := &alarm{ring: note("turn")}
		leave := e.Join(peer)
		peer.set(2 * time.Second)
		for _, at := range []time.Duration{time.Second, 2 * time.Second, 3 * time.Second} {
			e.After(at, note("step"))
		}
		time.AfterFunc(4*time.Second, func() { peer.set(0); e.Wake() })
		time.AfterFunc(5*time.Second, func() { peer.set(time.Second); leave() })
		runFor(e, time.Minute)

		want := []string{"step 1s", "step 2s", "turn 2s", "step 3s", "turn 4s"}
		if !slices.Equal(got, want) || e.Steps() != 5 {
			t.Errorf("%d steps: %q, want %q", e.Steps(), got, want)
		}
	})
}
