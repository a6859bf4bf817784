package wire

import (
	"net"
	"os"
	"sync"
	"time"
)

// monitor is what a connection and a listener share: a wait that Close and a deadline can end.
type monitor struct {
	mu       sync.Mutex
	changed  sync.Cond
	deadline time.Time
	closed   bool
}

func (m *monitor) change(apply func()) {
	m.mu.Lock()
	apply()
	m.mu.Unlock()
	m.changed.Broadcast()
}

// await returns nil once ready is true. The caller holds the lock.
func (m *monitor) await(ready func() bool) error {
	for {
		switch {
		case m.closed:
			return net.ErrClosed
		case hasPassed(m.deadline):
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		case m.deadline.IsZero():
			m.changed.Wait()
		default:
			timer := time.AfterFunc(time.Until(m.deadline), func() { m.change(func() {}) })
			m.changed.Wait()
			timer.Stop()
		}
	}
}

func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }
