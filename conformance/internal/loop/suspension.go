package loop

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

// SuspensionWatch records the times in which this process did not run. A nil watch sees none.
type SuspensionWatch struct {
	recorder *record.Recorder
	done     chan struct{}

	mu       sync.Mutex
	lastTick time.Duration
	seen     bool
}

// WatchSuspension starts a watch.
func WatchSuspension(recorder *record.Recorder) *SuspensionWatch {
	s := &SuspensionWatch{recorder: recorder, done: make(chan struct{})}
	go func() {
		for ticks := time.Tick(suspensionTick); ; {
			select {
			case <-ticks:
				s.Happened()
			case <-s.done:
				return
			}
		}
	}()
	return s
}

// Happened reports whether the run has been suspended so far.
func (s *SuspensionWatch) Happened() bool {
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

// Stop ends the watch, and reports whether the run was suspended.
func (s *SuspensionWatch) Stop() bool {
	if s != nil {
		close(s.done)
	}
	return s.Happened()
}
