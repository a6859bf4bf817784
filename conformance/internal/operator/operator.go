// Package operator starts and stops the operator under test: a process, or a function.
package operator

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/seatrial/seatrial/fakes/proxy"
)

// Life is what one start of the operator is given.
type Life struct {
	Namespace, NodeName string
	// API leads to the API server, and Others to members and remote clusters.
	API, Others http.RoundTripper
	// Dial connects a function to a member, and Lookup gives a process in the cluster the addresses of a name.
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)
	Lookup func(name string) []netip.Addr
	// AskedSRV is told of each lookup of SRV records, which are not simulated.
	AskedSRV func(name string)
	// WebhookCertificate is nil unless the operator serves webhooks.
	WebhookCertificate *proxy.Certificate
	// Placed is called by the Starter, just before the operator runs.
	Placed func(Site)
	// Log takes its output.
	Log *Log
	// Secret is told of each credential that is made for it.
	Secret func(string)
	// Clock is the time since the run began.
	Clock func() time.Duration
	// Panicked and Exited are called from any goroutine, also after stop.
	Panicked func(message string)
	Exited   func(error)
}

// Site is the network in which one life of the operator runs.
type Site struct {
	// Listen is nil for a function, which needs no sockets to reach members.
	Listen func(address string) (net.Listener, error)
	// Webhooks connects to its webhook server, from any goroutine; nil if it was given no port for one.
	Webhooks func() (net.Conn, error)
}

// Starter starts the operator. stop ends it at once, and returns when it is gone.
type Starter func(Life) (stop func(), err error)
