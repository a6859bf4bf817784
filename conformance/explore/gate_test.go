package explore

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyIdleCoresLetMoreRunsIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var idle atomic.Bool
		g := gate{safe: 1, busy: func() bool { return !idle.Load() }}
		expect := func(inside int64, when string) {
			time.Sleep(time.Minute)
			if got := g.inside.Load(); got != inside {
				t.Errorf("%s, %d are inside", when, got)
			}
		}
		g.enter(t.Context())
		go g.enter(t.Context())
		expect(1, "while the cores are busy")
		g.leave()
		expect(1, "after one has left")
		go g.enter(t.Context())
		idle.Store(true)
		expect(2, "once they are idle")
	})
}
