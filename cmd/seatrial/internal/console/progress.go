package console

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// A terminal gets its line once the work has taken so long, and then this often.
	liveAfter = time.Second
	tick      = 200 * time.Millisecond
	// A log gets a new line after this much silence.
	silence = 10 * time.Second
)

// Follow shows how long some work has taken, and its status, until stop is called.
// On a terminal that is one line, rewritten in place. status is called from another goroutine.
func Follow(w io.Writer, status func(spent time.Duration) string) (stop func()) {
	s, ok := w.(*stream)
	if !ok {
		return func() {}
	}
	start, done := time.Now(), make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for ticks := time.Tick(tick); ; {
			select {
			case <-done:
				return
			case <-ticks:
				if spent := time.Since(start); spent >= liveAfter {
					s.draw(spent, fmt.Sprintf("%s  %s", spent.Round(time.Second), status(spent)))
				}
			}
		}
	})
	return func() {
		close(done)
		following.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.erase()
	}
}

func (s *stream) draw(spent time.Duration, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.midLine:
	case s.width != nil:
		// A line that wraps could not be erased.
		fmt.Fprintf(s.to, "\r%.*s\x1b[K", s.width()-1, line)
		s.drawn = s
	case min(spent, time.Since(s.spoke)) >= silence:
		fmt.Fprintln(s.to, line)
		s.spoke = time.Now()
	}
}

func (s *screen) erase() {
	if s.drawn != nil {
		fmt.Fprint(s.drawn.to, "\r\x1b[K")
		s.drawn = nil
	}
}
