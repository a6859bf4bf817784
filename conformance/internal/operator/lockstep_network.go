package operator

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"syscall"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

// A child process of the operator would dial these for real, so they are on loopback, at ports that nothing uses.
var (
	apiAddress   = netip.AddrPortFrom(wire.Localhost, 4)
	proxyAddress = netip.AddrPortFrom(wire.Localhost, 6)
)

// A remote cluster has a name in the reserved domain, which only StartOptions.Members knows. All such names lead to
// reservedAddress, for a client that ignores HTTP_PROXY.
const reservedDomain = ".invalid"

var reservedAddress = netip.MustParseAddrPort("127.0.0.2:80")

var apiCertificate = sync.OnceValue(func() tls.Certificate {
	fixed := proxy.FixedCertificate()
	pair, _ := tls.X509KeyPair(fixed.Certificate, fixed.Key) // they are constant, and match
	return pair
})

// lockstepNetwork is all that one start of a binary can reach in virtual time.
//
// Its servers speak HTTP/1.1. With HTTP/2 the answers on one connection would race, and runs would not repeat.
type lockstepNetwork struct {
	members     Network
	api, others *wire.Listener
	servers     []*http.Server
	// secure is nil if the API server speaks plain HTTP, which saves a handshake for each watch.
	secure *tls.Config
}

func newLockstepNetwork(options StartOptions, secure bool) *lockstepNetwork {
	n := &lockstepNetwork{members: options.Members}
	n.api, n.others = n.serve(apiAddress, options.API), n.serve(proxyAddress, options.Members)
	if secure {
		n.secure = &tls.Config{
			Certificates: []tls.Certificate{apiCertificate()}, SessionTicketsDisabled: true,
			CurvePreferences: []tls.CurveID{tls.X25519, tls.CurveP256},
		}
	}
	return n
}

func (n *lockstepNetwork) serve(at netip.AddrPort, transport http.RoundTripper) *wire.Listener {
	listener, silent := wire.NewListener(at), log.New(io.Discard, "", 0)
	server := &http.Server{Handler: relay{transport: transport, log: silent}, ErrorLog: silent}
	n.servers = append(n.servers, server)
	go server.Serve(listener) //nolint:errcheck // it ends with close
	return listener
}

func (n *lockstepNetwork) close() {
	for _, server := range n.servers {
		server.Close()
	}
}

func (n *lockstepNetwork) Lookup(name string) []netip.Addr {
	if strings.HasSuffix(name, reservedDomain) {
		return []netip.Addr{reservedAddress.Addr()}
	}
	return n.members.Lookup(name)
}

func (n *lockstepNetwork) LookupSRV(name string) []net.SRV { return n.members.LookupSRV(name) }

func (n *lockstepNetwork) Connect(ctx context.Context, to netip.AddrPort) (func(*wire.Conn), error) {
	switch {
	case to == apiAddress && n.secure != nil:
		return func(conn *wire.Conn) { n.api.Offer(tls.Server(conn, n.secure)) }, nil
	case to == apiAddress:
		return func(conn *wire.Conn) { n.api.Offer(conn) }, nil
	case to == proxyAddress || to == reservedAddress:
		return func(conn *wire.Conn) { n.others.Offer(conn) }, nil
	case to.Addr() == wire.Localhost || !to.Addr().Is4() || to.Addr().IsUnspecified():
		// That is no call to a member, and must not be recorded as one.
		return nil, syscall.ECONNREFUSED
	}
	member, err := n.members.Dial(ctx, "tcp", to.String())
	if err != nil {
		return nil, err
	}
	return func(conn *wire.Conn) { splice(conn, member) }, nil
}

// splice keeps the way to the member open for as long as the operator may read its answer.
func splice(conn *wire.Conn, member net.Conn) {
	defer conn.Close()
	answered := make(chan struct{})
	defer close(answered)
	go func() {
		defer member.Close()
		_, _ = io.Copy(member, conn) // either end hangs up
		select {
		case <-conn.Abandoned():
		case <-answered:
		}
	}()
	_, _ = io.Copy(conn, member) // likewise
}
