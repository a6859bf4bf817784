package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
)

// These stand for the method of a call that is no HTTP request. The call's path is then the port, or the name.
const (
	methodDial   = "DIAL"
	methodLookup = "LOOKUP"
)

// silence is how long a caller may say nothing at an undeclared port, before it counts as waiting for a greeting.
const silence = time.Second

var errCut = errors.New("connection closed")

// Caller makes the calls of one start of the operator. Its methods, but for Listen, are for the operator's goroutines.
type Caller struct {
	gateway    *Gateway
	connection *proxy.Connection
	listeners  *network.Listeners
}

// route is where a call goes, or why it does not.
type route struct {
	call trace.Call
	port int
	err  error
}

// arrives reports whether the member gets the call.
func (r route) arrives() bool { return r.err == nil || r.call.Applied }

// RoundTrip sends an HTTP request to a member, or to a remote cluster.
func (c *Caller) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	if c.connection.IsCut() {
		return nil, errCut
	}
	if remotes := c.gateway.Remotes; remotes != nil && remotes.Transport(host) != nil {
		return remotes.Transport(host).RoundTrip(request)
	}
	port, _ := strconv.Atoi(cmp.Or(request.URL.Port(), "80")) // the URL was parsed
	return c.send(c.route(host, port), request)
}

func (c *Caller) route(host string, port int) route {
	r := route{err: errCut}
	_ = c.gateway.loop.Engine.Call("call "+host, func() { r = c.admit(host, port) }) // once the run is over, the call is cut
	return r
}

// admit is route within a step.
func (c *Caller) admit(host string, port int) route {
	if c.connection.IsCut() {
		return route{err: errCut}
	}
	g := c.gateway
	to := g.router.Route(host, port)
	r := route{call: trace.Call{Pod: cmp.Or(to.Pod, host)}, port: to.Port}
	if to.Refused != "" {
		pod, _, _ := strings.Cut(host, ".")
		r.call.NoBackend = to.Pod == "" && network.InCluster(host) && g.loop.State.Members.InPod(pod) == nil
		r.err = errors.New(to.Refused)
	} else if m := g.loop.State.Members.InPod(to.Pod); m != nil {
		if r.call.Injected, r.call.Applied = g.Strike(m.Ordinal); r.call.Injected {
			r.err = fmt.Errorf("%s: seatrial injected this error", host)
		}
	}
	return r
}

func (c *Caller) record(r route, method, path string, code int) {
	if !errors.Is(r.err, errCut) {
		r.call.Method, r.call.Path, r.call.Code = method, path, code
		c.gateway.loop.Recorder.Add(trace.Event{Actor: trace.ByOperator, Call: &r.call})
	}
}

// recordDial records a connection as answered with that status, unless it never arrived.
func (c *Caller) recordDial(r route, code int) {
	if !r.arrives() {
		code = 0
	}
	c.record(r, methodDial, ":"+strconv.Itoa(r.port), code)
}

func (c *Caller) send(r route, request *http.Request) (response *http.Response, err error) {
	code := 0
	if err = r.err; r.arrives() {
		response, err = c.gateway.loop.Session.CallMember(r.call.Pod, r.port, request)
	}
	switch {
	case r.call.Applied:
		if r.call.Applied = err == nil; err == nil {
			response.Body.Close()
		}
		response, err = nil, r.err
	case err == nil:
		code = response.StatusCode
	}
	c.record(r, request.Method, request.URL.Path, code)
	return response, err
}

// serve takes a connection that the operator has made without the proxy.
func (c *Caller) serve(r route, conn net.Conn) {
	defer conn.Close()
	l := c.gateway.loop
	if protocol := l.Target.Members.Protocols[r.port]; protocol != nil {
		defer func() {
			if value := recover(); value != nil {
				l.Fail(fmt.Errorf("the protocol at port %d panicked: %v", r.port, value))
			}
		}()
		// The protocol's own calls to the member go the operator's way, and so meet its faults.
		if c.recordDial(r, http.StatusOK); r.arrives() {
			protocol.Serve(l.Ctx, conn, member.Handle{Pod: r.call.Pod, Transport: c})
		}
		return
	}
	timeout := silence
	if slices.Contains(l.Target.Members.Ports(), r.port) {
		timeout = 0
	}
	if !network.ServeHTTP(conn, timeout,
		func(request *http.Request) (*http.Response, error) { return c.send(r, request) }) {
		c.recordDial(r, http.StatusNotFound)
	}
}

// Dial connects to a member with no socket.
func (c *Caller) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	host, service, err := net.SplitHostPort(address)
	port, portErr := strconv.Atoi(service)
	if err := cmp.Or(ctx.Err(), err, portErr); err != nil {
		return nil, err
	}
	r := c.route(host, port)
	if !r.arrives() {
		c.recordDial(r, 0)
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: r.err}
	}
	theirs, ours := network.Pipe()
	served := make(chan struct{})
	go func() { defer close(served); c.serve(r, ours) }()
	go func() {
		select {
		case <-c.connection.Done():
			ours.Close()
		case <-served:
		}
	}()
	return theirs, nil
}

// Lookup returns the addresses of a name.
func (c *Caller) Lookup(name string) (found []netip.Addr) {
	router := &c.gateway.router
	_ = c.gateway.loop.Engine.Call("lookup", func() { // once the run is over, no name exists
		if found = router.Lookup(name); len(found) == 0 && !c.connection.IsCut() {
			c.record(route{call: trace.Call{Pod: cmp.Or(router.Route(name, 0).Pod, name)}}, methodLookup, name, 0)
		}
	})
	return found
}

// AskedSRV records a lookup of SRV records, which are not simulated.
func (c *Caller) AskedSRV(name string) {
	c.record(route{call: trace.Call{Pod: name}}, methodLookup, name, http.StatusNotImplemented)
}
