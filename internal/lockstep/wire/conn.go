package wire

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// Conn is one end of a TCP connection. Its writes never wait.
type Conn struct {
	monitor
	send          func(Kind, []byte)
	local, remote netip.AddrPort
	abandoned     chan struct{}

	unread        bytes.Buffer
	writeDeadline time.Time
	// eof says that the other end writes no more, and gone that it has closed. shut says that this end writes no more.
	eof, gone, shut bool
}

func newConn(local, remote netip.AddrPort, send func(Kind, []byte)) *Conn {
	c := &Conn{send: send, local: local, remote: remote, abandoned: make(chan struct{})}
	c.changed.L = &c.mu
	return c
}

// Pair returns both ends of a connection within one process.
func Pair(from, to netip.AddrPort) (caller, called *Conn) {
	caller = newConn(from, to, func(kind Kind, payload []byte) { called.receive(kind, payload) })
	called = newConn(to, from, caller.receive)
	return caller, called
}

func (c *Conn) receive(kind Kind, payload []byte) {
	c.change(func() {
		switch {
		case kind != Data:
			c.eof = true
		case !c.closed:
			c.unread.Write(payload)
		}
		if kind == Close && !c.gone {
			c.gone = true
			close(c.abandoned)
		}
	})
}

// Abandoned is closed when the other end is. What that wrote before can still be read.
func (c *Conn) Abandoned() <-chan struct{} { return c.abandoned }

func (c *Conn) Read(into []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.await(func() bool { return c.unread.Len() > 0 || c.eof || len(into) == 0 }); err != nil {
		return 0, err
	}
	if c.unread.Len() == 0 && len(into) > 0 {
		return 0, io.EOF
	}
	return c.unread.Read(into)
}

func (c *Conn) Write(data []byte) (int, error) {
	if err := c.writable(); err != nil {
		return 0, err
	}
	c.send(Data, data)
	return len(data), nil
}

func (c *Conn) writable() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return net.ErrClosed
	case hasPassed(c.writeDeadline):
		return os.ErrDeadlineExceeded
	case c.gone || c.shut:
		return os.NewSyscallError("write", syscall.EPIPE)
	}
	return nil
}

// CloseWrite gives the other end an end of file.
func (c *Conn) CloseWrite() error {
	c.change(func() { c.shut = true })
	c.send(Shutdown, nil)
	return nil
}

// CloseRead gives this end an end of file.
func (c *Conn) CloseRead() error {
	c.receive(Shutdown, nil)
	return nil
}

// Close closes this end.
func (c *Conn) Close() error {
	var wasClosed bool
	if c.change(func() { wasClosed, c.closed = c.closed, true }); wasClosed {
		return net.ErrClosed
	}
	c.send(Close, nil)
	return nil
}

// SetDeadline sets both deadlines.
func (c *Conn) SetDeadline(t time.Time) error {
	c.change(func() { c.deadline, c.writeDeadline = t, t })
	return nil
}

// SetReadDeadline also ends a Read that waits.
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.change(func() { c.deadline = t })
	return nil
}

// SetWriteDeadline fails the writes that begin after it.
func (c *Conn) SetWriteDeadline(t time.Time) error {
	c.change(func() { c.writeDeadline = t })
	return nil
}

// LocalAddr returns a *net.TCPAddr.
func (c *Conn) LocalAddr() net.Addr { return net.TCPAddrFromAddrPort(c.local) }

// RemoteAddr returns a *net.TCPAddr.
func (c *Conn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.remote) }

// Local is LocalAddr as a value.
func (c *Conn) Local() netip.AddrPort { return c.local }
