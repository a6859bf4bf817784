package wire

import (
	"net"
	"net/netip"
	"time"
)

// Listener is a net.Listener that has no port, and is handed its connections.
type Listener struct {
	monitor
	address netip.AddrPort
	backlog []net.Conn
}

// NewListener returns a listener that claims to be at an address.
func NewListener(address netip.AddrPort) *Listener {
	l := &Listener{address: address}
	l.changed.L = &l.mu
	return l
}

// Offer queues a connection for Accept, or closes it if the listener is closed.
func (l *Listener) Offer(conn net.Conn) {
	taken := false
	l.change(func() {
		if taken = !l.closed; taken {
			l.backlog = append(l.backlog, conn)
		}
	})
	if !taken {
		conn.Close()
	}
}

// IsClosed reports whether Close has been called.
func (l *Listener) IsClosed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closed
}

// Accept waits for Offer.
func (l *Listener) Accept() (net.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.await(func() bool { return len(l.backlog) > 0 }); err != nil {
		return nil, err
	}
	conn := l.backlog[0]
	l.backlog = l.backlog[1:]
	return conn, nil
}

// Close also closes the connections that were never accepted.
func (l *Listener) Close() error {
	var backlog []net.Conn
	l.change(func() { backlog, l.backlog, l.closed = l.backlog, nil, true })
	for _, conn := range backlog {
		conn.Close()
	}
	return nil
}

// SetDeadline also ends an Accept that waits.
func (l *Listener) SetDeadline(t time.Time) error {
	l.change(func() { l.deadline = t })
	return nil
}

// Addr returns a *net.TCPAddr.
func (l *Listener) Addr() net.Addr { return net.TCPAddrFromAddrPort(l.address) }
