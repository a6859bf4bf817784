package play

import (
	"sync"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/record"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	suspensionTick = 250 * time.Millisecond
	// minSuspension is longer than a busy machine keeps a goroutine waiting.
	minSuspension = 3 * time.Second
)

// suspensionWatch records the times in which this process did not run. A nil watch sees none.
type suspensionWatch struct {
	recorder *record.Recorder
	done     chan struct{}

	mu       sync.Mutex
	lastTick time.Duration
	seen     bool
}

func watchSuspension(recorder *record.Recorder) *suspensionWatch {
	s := &suspensionWatch{recorder: recorder, done: make(chan struct{})}
	go func() {
		for ticks := time.Tick(suspensionTick); ; {
			select {
			case <-ticks:
				s.happened()
			case <-s.done:
				return
			}
		}
	}()
	return s
}

// happened reports whether the run has been suspended so far.
func (s *suspensionWatch) happened() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.recorder.Now()
	if now-s.lastTick >= minSuspension {
		s.seen = true
		s.recorder.Add(trace.Event{Suspension: &trace.Suspension{Since: s.lastTick}})
	}
	s.lastTick = now
	return s.seen
}

// stop ends the watch, and reports whether the run was suspended.
func (s *suspensionWatch) stop() bool {
	if s != nil {
		close(s.done)
	}
	return s.happened()
}
