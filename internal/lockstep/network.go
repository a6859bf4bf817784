package lockstep

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

// Network is all that the program can reach. Each call has a goroutine of its own, and ctx ends with the program.
type Network interface {
	// Connect accepts a TCP connection by returning what serves it, and refuses it with an error.
	// Closing the connection is then up to serve.
	Connect(ctx context.Context, to netip.AddrPort) (serve func(*wire.Conn), err error)
	// Lookup returns the IPv4 addresses of a name. With none, the name does not exist.
	Lookup(name string) []netip.Addr
	// LookupSRV returns the SRV records of a name, whose priorities and weights do not count.
	LookupSRV(name string) []net.SRV
}

// serve acts on one frame from the program, and does not wait.
func serve(ctx context.Context, network Network, mux *wire.Mux, f wire.Frame) {
	refusal := wire.Frame{Kind: wire.Refusal, ID: f.ID}
	switch f.Kind {
	case wire.Open:
		conn, err := mux.Incoming(f)
		if err != nil {
			mux.Send(refusal)
			return
		}
		go func() {
			serve, err := network.Connect(ctx, conn.Local())
			if err != nil {
				mux.Send(refusal)
				return
			}
			mux.Send(wire.Frame{Kind: wire.Reply, ID: f.ID})
			serve(conn)
		}()
	case wire.Lookup:
		name := strings.TrimSuffix(string(f.Payload), ".")
		go func() {
			var found []byte
			for _, address := range network.Lookup(name) {
				found = append(address.AppendTo(found), ' ')
			}
			mux.Send(wire.Frame{Kind: wire.Reply, ID: f.ID, Payload: found})
		}()
	case wire.LookupSRV:
		name := strings.TrimSuffix(string(f.Payload), ".")
		go func() {
			var found []byte
			for _, record := range network.LookupSRV(name) {
				found = fmt.Appendf(found, "%s:%d ", record.Target, record.Port)
			}
			mux.Send(wire.Frame{Kind: wire.Reply, ID: f.ID, Payload: found})
		}()
	default:
		mux.Deliver(f)
	}
}
