package ring

import (
	"context"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// network is the program's view of the network: its own listeners, and the harness for all else.
type network struct {
	mux *Mux

	mu        sync.Mutex
	listeners map[uint16]*Listener
	ephemeral uint32
}

func (n *network) Listen(at netip.AddrPort) (net.Listener, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	port := at.Port()
	for port == 0 || at.Port() == 0 && n.listening(port) != nil {
		n.ephemeral++
		port = Ephemeral(n.ephemeral).Port()
	}
	if n.listening(port) != nil {
		return nil, os.NewSyscallError("bind", syscall.EADDRINUSE)
	}
	n.listeners[port] = NewListener(netip.AddrPortFrom(at.Addr(), port))
	return n.listeners[port], nil
}

// listening returns the open listener at a port, or nil. The caller holds the lock.
func (n *network) listening(port uint16) *Listener {
	if l := n.listeners[port]; l != nil && !l.IsClosed() {
		return l
	}
	return nil
}

func (n *network) Dial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	n.mu.Lock()
	l := n.listening(to.Port())
	n.ephemeral++
	from := Ephemeral(n.ephemeral)
	n.mu.Unlock()
	// The other addresses of loopback may be pods'.
	if host := to.Addr(); l == nil || host != Localhost && host != netip.IPv6Loopback() && !host.IsUnspecified() {
		return n.mux.Dial(ctx, to)
	}
	caller, called := Pair(from, to)
	l.Offer(called)
	return caller, nil
}

// accept answers the harness's request for a connection.
func (n *network) accept(open Frame) {
	answer := Frame{Kind: Refusal, ID: open.ID}
	if conn, err := n.mux.Incoming(open); err == nil {
		n.mu.Lock()
		l := n.listening(conn.Local().Port())
		n.mu.Unlock()
		if l != nil {
			answer.Kind = Reply
			defer l.Offer(conn)
		}
	}
	n.mux.Send(answer)
}

func (n *network) Lookup(ctx context.Context, name string) (found []netip.Addr, _ error) {
	if host := strings.ToLower(strings.TrimSuffix(name, ".")); host == "localhost" || host == lockstepHostname {
		return []netip.Addr{Localhost}, nil
	}
	answer, err := n.mux.Ask(ctx, Lookup, name)
	for _, text := range strings.Fields(string(answer.Payload)) {
		if address, err := netip.ParseAddr(text); err == nil {
			found = append(found, address)
		}
	}
	return found, err
}

func (n *network) LookupSRV(ctx context.Context, name string) (found []*net.SRV, _ error) {
	answer, err := n.mux.Ask(ctx, LookupSRV, name)
	for _, text := range strings.Fields(string(answer.Payload)) {
		target, port, _ := strings.Cut(text, ":")
		number, _ := strconv.ParseUint(port, 10, 16)
		found = append(found, &net.SRV{Target: target, Port: uint16(number)})
	}
	return found, err
}
