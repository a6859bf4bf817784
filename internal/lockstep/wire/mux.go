package wire

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// Side is the first ID that a side gives out. One side's are odd, and the other's even.
type Side uint32

// The two sides.
const (
	Harness Side = 1
	Program Side = 2
)

// Mux is one side's connections and open requests. Its methods may be called from any goroutine.
type Mux struct {
	queued func()

	mu      sync.Mutex
	nextID  uint32
	conns   map[uint32]*Conn
	answers map[uint32]chan Frame
	outbox  []Frame
	broken  chan struct{}
}

// NewMux returns a Mux that calls queued whenever it has a new frame for Flush.
func NewMux(side Side, queued func()) *Mux {
	return &Mux{
		queued: queued, nextID: uint32(side),
		conns: map[uint32]*Conn{}, answers: map[uint32]chan Frame{}, broken: make(chan struct{}),
	}
}

// Send queues a copy of a frame for the next turn.
func (m *Mux) Send(f Frame) {
	f.Payload = bytes.Clone(f.Payload)
	m.mu.Lock()
	m.outbox = append(m.outbox, f)
	if f.Kind == Close || f.Kind == Refusal {
		delete(m.conns, f.ID)
	}
	m.mu.Unlock()
	m.queued()
}

// HasQueued reports whether Flush would return anything.
func (m *Mux) HasQueued() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.outbox) > 0
}

// Flush takes the queued frames. It orders them by ID and joins each connection's data, so that the result depends
// neither on which goroutine wrote first nor on the size of its writes.
func (m *Mux) Flush() []Frame {
	m.mu.Lock()
	frames := m.outbox
	m.outbox = nil
	m.mu.Unlock()
	slices.SortStableFunc(frames, func(a, b Frame) int { return cmp.Compare(a.ID, b.ID) })
	joined := frames[:0]
	for _, f := range frames {
		last := len(joined) - 1
		if last >= 0 && f.Kind == Data && joined[last].Kind == Data && joined[last].ID == f.ID {
			joined[last].Payload = append(joined[last].Payload, f.Payload...)
		} else {
			joined = append(joined, f)
		}
	}
	return joined
}

// Deliver passes on an answer, or a frame of a connection. It drops one that nobody waits for any longer.
func (m *Mux) Deliver(f Frame) {
	m.mu.Lock()
	conn, answer := m.conns[f.ID], m.answers[f.ID]
	delete(m.answers, f.ID)
	m.mu.Unlock()
	switch {
	case f.Kind == Reply || f.Kind == Refusal:
		if answer != nil {
			f.Payload = bytes.Clone(f.Payload)
			answer <- f
		}
	case conn != nil:
		conn.receive(f.Kind, f.Payload)
	}
}

// Ask sends a request, and waits for its Reply or Refusal.
func (m *Mux) Ask(ctx context.Context, kind Kind, payload string) (Frame, error) {
	return m.ask(ctx, Frame{Kind: kind, ID: m.newID(), Payload: []byte(payload)})
}

func (m *Mux) newID() uint32 {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.nextID += 2
	return m.nextID - 2
}

func (m *Mux) ask(ctx context.Context, request Frame) (Frame, error) {
	answer := make(chan Frame, 1)
	m.mu.Lock()
	m.answers[request.ID] = answer
	m.mu.Unlock()
	m.Send(request)
	select {
	case f := <-answer:
		return f, nil
	case <-m.broken:
		return Frame{Kind: Refusal, ID: request.ID}, nil
	case <-ctx.Done():
		return Frame{}, ctx.Err()
	}
}

// Dial connects to the other side.
func (m *Mux) Dial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	id := m.newID()
	conn := m.add(id, Ephemeral(id), to)
	answer, err := m.ask(ctx, Frame{Kind: Open, ID: id, Payload: []byte(conn.local.String() + " " + to.String())})
	if err == nil && answer.Kind == Refusal {
		err = os.NewSyscallError("connect", syscall.ECONNREFUSED)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// Incoming returns this side's end of the connection that an Open requests. The request must still be answered.
func (m *Mux) Incoming(open Frame) (*Conn, error) {
	caller, called, _ := strings.Cut(string(open.Payload), " ")
	from, fromErr := netip.ParseAddrPort(caller)
	to, toErr := netip.ParseAddrPort(called)
	if fromErr != nil || toErr != nil {
		return nil, ErrGarbled
	}
	return m.add(open.ID, to, from), nil
}

func (m *Mux) add(id uint32, local, remote netip.AddrPort) *Conn {
	send := func(kind Kind, payload []byte) { m.Send(Frame{Kind: kind, ID: id, Payload: payload}) }
	conn := newConn(local, remote, send)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conns[id] = conn
	return conn
}

// Break ends all connections and refuses all requests, as the other side's death does. It must be called only once.
func (m *Mux) Break() {
	m.mu.Lock()
	conns := m.conns
	m.conns = map[uint32]*Conn{}
	m.mu.Unlock()
	close(m.broken)
	for _, conn := range conns {
		conn.receive(Close, nil)
	}
}

// Localhost is the address of both sides.
var Localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Ephemeral returns the nth address that a kernel might choose for a socket.
func Ephemeral(n uint32) netip.AddrPort {
	const first, count = 32768, 28000
	return netip.AddrPortFrom(Localhost, uint16(first+n%count))
}
