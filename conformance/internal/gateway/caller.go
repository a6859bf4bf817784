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
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/conformance/internal/podtls"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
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
	// tls is nil at a port that speaks plain text.
	tls *podtls.Server
	// container tells a member's container from the earlier and later ones of its pod's name.
	container container
	// number is different for each route of the run.
	number int
}

type container struct {
	pod      types.UID
	restarts int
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
	// A request that comes this way has no connection, and so no handshake.
	secure, usualPort := request.URL.Scheme == "https", "80"
	if secure {
		usualPort = "443"
	}
	port, _ := strconv.Atoi(cmp.Or(request.URL.Port(), usualPort)) // the URL was parsed
	r := c.routeRanked(host, port, request.Method+" "+request.URL.String())
	if r.tls != nil && r.err == nil && !secure {
		return c.refusePlainHTTP(r, request), nil
	}
	return c.sendHTTP(r, request)
}

func (c *Caller) route(host string, port int) route {
	return c.routeRanked(host, port, strconv.Itoa(port))
}

// routeRanked takes calls that race for one host in the order of their ranks, so that a run in virtual time repeats.
func (c *Caller) routeRanked(host string, port int, rank string) route {
	r := route{err: errCut}
	// Once the run is over, the call is cut.
	_ = c.gateway.loop.Engine.CallRanked("call "+host, rank, func() { r = c.admit(host, port) })
	return r
}

// routeAgain is route for a further call on a connection, which does not outlast the container that it reached.
func (c *Caller) routeAgain(first route) route {
	r := c.routeRanked(first.call.Pod, first.port, strconv.Itoa(first.number))
	if r.arrives() && r.container != first.container {
		r.call.Applied, r.err = false, fmt.Errorf("%s has restarted: %w", r.call.Pod, syscall.ECONNRESET)
	}
	return r
}

// admit is route within a step.
func (c *Caller) admit(host string, port int) route {
	if c.connection.IsCut() {
		return route{err: errCut}
	}
	g := c.gateway
	to := g.destination(host, port)
	g.routes++
	r := route{call: trace.Call{Pod: cmp.Or(to.Pod, host)}, port: to.Port, tls: g.serverAt(to.Pod, to.Port),
		number: g.routes}
	if to.Refused != "" {
		pod, _, _ := strings.Cut(host, ".")
		r.call.NoBackend = to.Pod == "" && network.InCluster(host) && g.loop.State.Members.InPod(pod) == nil
		r.err = errors.New(to.Refused)
	} else if m := g.loop.State.Members.InPod(to.Pod); m != nil {
		if pod := m.Pod(); pod != nil {
			r.container = container{pod.UID, m.Restarts()}
		}
		if r.call.Injected, r.call.Applied = g.Strike(m); r.call.Injected {
			r.err = fmt.Errorf("%s: seatrial injected this error", host)
		}
	}
	return r
}

func (c *Caller) record(r route, method, path string, code int) {
	if !errors.Is(r.err, errCut) {
		r.call.Method, r.call.Path, r.call.Port, r.call.Code = method, path, r.port, code
		c.gateway.loop.Recorder.Add(trace.Event{Actor: trace.ByOperator, Call: &r.call})
	}
}

// recordDial records a connection as answered with that status, unless it never arrived.
func (c *Caller) recordDial(r route, code int) {
	if !r.arrives() {
		code = 0
	}
	r.call.Undeclared = code == http.StatusNotFound || r.call.NoBackend
	c.record(r, trace.MethodDial, ":"+strconv.Itoa(r.port), code)
}

// send delivers a request unless something is in its way, and records it with what it made members do.
func (c *Caller) send(ctx context.Context, r route, request member.Request) (reply member.Reply, err error) {
	l := c.gateway.loop
	request.Rank = r.number
	if err = r.err; r.arrives() {
		reply, err = l.Session.CallMember(ctx, r.call.Pod, request)
	}
	r.call.Effects, r.call.Message = reply.Effects, reply.Refusal
	r.call.Undeclared = r.call.Undeclared || reply.Undeclared ||
		r.call.NoBackend && !l.Target.Members.HasRoute(request.Method, request.Path)
	if errors.Is(err, member.ErrNoMember) {
		r.call.NoBackend, r.call.Undeclared, r.call.Message = true, true, err.Error()
	}
	if r.call.Applied {
		r.call.Applied = err == nil
		reply, err = member.Reply{}, r.err
	}
	c.record(r, request.Method, request.Path, reply.Status)
	return reply, err
}

func (c *Caller) sendHTTP(r route, request *http.Request) (*http.Response, error) {
	call, err := member.ReadRequest(r.port, request)
	if err != nil {
		return nil, err
	}
	reply, err := c.send(request.Context(), r, call)
	if err != nil {
		return nil, err
	}
	if request.Method == http.MethodHead {
		reply.Body = nil
	}
	response := proxy.Respond(request, reply.Status, reply.Body)
	response.Header = reply.HTTPHeader()
	return response, nil
}

// handle leads to the member that a connection has reached. Each of its calls meets the faults of that moment.
func (c *Caller) handle(to route) member.Handle {
	return member.Handle{Pod: to.call.Pod, Call: func(ctx context.Context, request member.Request) (member.Reply, error) {
		request.Port = to.port
		return c.send(ctx, c.routeAgain(to), request)
	}}
}

// serve takes a connection that the operator has made without the proxy.
func (c *Caller) serve(r route, conn net.Conn) {
	defer conn.Close()
	l := c.gateway.loop
	if r.tls != nil {
		if !r.arrives() {
			c.recordDial(r, 0)
			return
		}
		if conn = c.shakeHands(r, conn); conn == nil {
			return
		}
		defer conn.Close()
	}
	if l.Target.Members.HasProgramAt(r.port) {
		c.converse(r, conn)
		return
	}
	if protocol := l.Target.Members.ProtocolAt(r.port); protocol != nil {
		defer func() {
			if value := recover(); value != nil {
				l.Fail(fmt.Errorf("the protocol at port %d panicked: %v", r.port, value))
			}
		}()
		// The protocol's own calls to the member go the operator's way, and so meet its faults.
		if c.recordDial(r, http.StatusOK); r.arrives() {
			protocol.Serve(l.Ctx, conn, c.handle(r))
		}
		return
	}
	timeout := silence
	if slices.Contains(l.Target.Members.Ports(), r.port) {
		timeout = 0
	}
	if !network.ServeHTTP(conn, timeout,
		func(request *http.Request) (*http.Response, error) { return c.sendHTTP(r, request) }) {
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
			c.record(route{call: trace.Call{Pod: cmp.Or(router.Route(name, 0).Pod, name)}}, trace.MethodLookup, name, 0)
		}
	})
	return found
}

// LookupSRV returns the SRV records of a name.
func (c *Caller) LookupSRV(name string) (found []net.SRV) {
	_ = c.gateway.loop.Engine.Call("lookup", func() { // once the run is over, no name exists
		if found = c.gateway.router.LookupSRV(name); len(found) == 0 && !c.connection.IsCut() {
			c.record(route{call: trace.Call{Pod: name}}, trace.MethodLookup, name, 0)
		}
	})
	return found
}
