package engine_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/seatrial/seatrial/sim/engine"
)

// BenchmarkCall is the cost of parking one of several goroutines until its step has run, as each request is twice.
func BenchmarkCall(b *testing.B) {
	e := engine.Real()
	defer e.Close()
	calls := 0
	for i := range 8 {
		go func() {
			for lane := strconv.Itoa(i); ; {
				if e.Call(lane, func() { calls++ }) != nil {
					return
				}
			}
		}()
	}
	for b.Loop() {
		before := calls
		if _, err := e.Run(b.Context(), time.Now().Add(time.Minute), func() bool { return calls > before }); err != nil {
			b.Fatal(err)
		}
	}
}
