// Package proxy stands between an operator and an API server. It records the
// operator's requests, disturbs them, and keeps runs that share a server apart.
// The proxy does not look inside upgraded connections, such as exec or a watch over a WebSocket.
//
// This package is not stable: its Go API may change in any release.
package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// Options are the surroundings of a Proxy.
type Options struct {
	Engine *engine.Engine
	// Name tells this proxy's steps from another's.
	Name      string
	Upstream  *url.URL
	Transport http.RoundTripper
	// Namespace is the run's, and Others the prefix of the namespaces of other runs.
	Namespace, Others string
	// Policy is what the operator may do; nil allows everything.
	Policy *Policy
	// Record gets each request, in a step, when it is answered.
	Record func(sent time.Time, request trace.Request)
	// Fail gets a failure of the harness, from any goroutine.
	Fail func(error)
}

// Proxy belongs to the goroutine that owns the engine. Its connections do not.
type Proxy struct {
	options Options
	policy  *Policy
	scopes  scopes
	faults  []*Fault
	watches []*watch
	opened  int
	// outages is read by discovery, which cannot wait for a step.
	outages atomic.Int32
}

// New returns a proxy with no faults.
func New(options Options) *Proxy { return &Proxy{options: options, policy: options.Policy} }

// SetPolicy replaces Options.Policy for the connections that are opened from now on.
func (p *Proxy) SetPolicy(policy *Policy) { p.policy = policy }

// Connection is the way to the API server for one start of the operator.
type Connection struct {
	proxy  *Proxy
	policy *Policy
	cut    chan struct{}
	stale  *StaleView
}

// Connect opens a connection, which may have a stale view.
func (p *Proxy) Connect(stale *StaleView) *Connection {
	return &Connection{proxy: p, policy: p.policy, cut: make(chan struct{}), stale: stale}
}

// IsCut reports whether Cut has been called.
func (c *Connection) IsCut() bool {
	select {
	case <-c.cut:
		return true
	default:
		return false
	}
}

// Done is closed by Cut.
func (c *Connection) Done() <-chan struct{} { return c.cut }

// Cut fails all that the connection carries, now and later, as the death of its process would.
// Only the engine's goroutine may call Cut.
func (c *Connection) Cut() {
	if c.IsCut() {
		return
	}
	close(c.cut)
	for _, w := range c.proxy.openWatches() {
		if w.connection == c {
			w.finish(nil)
		}
	}
}

// RoundTrip may be called from any goroutine but the engine's.
func (c *Connection) RoundTrip(request *http.Request) (response *http.Response, err error) {
	// This runs on the operator's goroutine, and the operator must not be blamed for the harness's panic.
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic while serving %s %s: %v\n%s", request.Method, request.URL.Path, value, debug.Stack())
			c.proxy.options.Fail(err)
		}
	}()
	x, err := newExchange(c, request)
	if err != nil {
		return nil, err
	}
	return x.run()
}
