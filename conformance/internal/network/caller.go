package network

import (
	"net"
	"net/netip"
)

// Socket is one end of a TCP connection on this machine.
type Socket struct {
	// User is the ID of the user who opened it.
	User int
	// Inode tells it from the other files that a process holds.
	Inode uint32
}

// Admit returns a listener that hangs up on each caller whom admits turns down, and on one who has hung up already
// and so cannot be told. Where the system does not say who holds a socket, it returns the listener as it is.
func Admit(listener net.Listener, admits func(caller Socket) bool) net.Listener {
	if _, known := socketAt(addressOf(listener.Addr()), netip.AddrPortFrom(netip.IPv4Unspecified(), 0)); !known {
		return listener
	}
	return guardedListener{listener, admits}
}

type guardedListener struct {
	net.Listener
	admits func(Socket) bool
}

func (l guardedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		caller, known := socketAt(addressOf(conn.RemoteAddr()), addressOf(conn.LocalAddr()))
		if known && l.admits(caller) {
			return conn, nil
		}
		conn.Close()
	}
}

// addressOf is the zero value for what is no TCP address.
func addressOf(address net.Addr) netip.AddrPort {
	parsed, _ := netip.ParseAddrPort(address.String())
	return parsed
}
