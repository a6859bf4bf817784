package play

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
	"time"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
)

// These stand for the method of a call that is no HTTP request. Its path is then the port, or the name.
const (
	methodDial   = "DIAL"
	methodLookup = "LOOKUP"
)

// silence is how long a caller may say nothing at a port that the target does not declare, before it counts as waiting for a greeting.
const silence = time.Second

var errCut = errors.New("connection closed")

// others carries one life's calls to members and remote clusters. Nothing else can be reached. Its methods are for the operator's goroutines.
type others struct {
	*player
	connection *proxy.Connection
}

func (o others) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	if o.connection.IsCut() {
		return nil, errCut
	}
	if o.remotes != nil && o.remotes.Transport(host) != nil {
		return o.remotes.Transport(host).RoundTrip(request)
	}
	port, _ := strconv.Atoi(cmp.Or(request.URL.Port(), "80")) // the URL was parsed
	return o.send(o.route(host, port), request)
}

// way is where a call goes, or why it does not.
type way struct {
	call trace.Call
	port int
	err  error
}

func (o others) route(host string, port int) way {
	var w way
	if err := o.Engine.Call("call "+host, func() { w = o.admit(host, port) }); err != nil {
		return way{err: errCut}
	}
	return w
}

func (o others) admit(host string, port int) way {
	if o.connection.IsCut() {
		return way{err: errCut}
	}
	to := o.access.router.Route(host, port)
	w := way{call: trace.Call{Pod: cmp.Or(to.Pod, host)}, port: to.Port}
	if to.Refused != "" {
		w.err = errors.New(to.Refused)
		return w
	}
	if m := o.world.MemberIn(to.Pod); m != nil {
		if w.call.Injected, w.call.Applied = o.failsCall(m.Ordinal); w.call.Injected {
			w.err = fmt.Errorf("%s: seatrial injected this error", host)
		}
	}
	return w
}

func (o others) record(w way, method, path string, code int) {
	if !errors.Is(w.err, errCut) {
		w.call.Method, w.call.Path, w.call.Code = method, path, code
		o.recorder.Add(trace.Event{Actor: trace.ByOperator, Call: &w.call})
	}
}

func (o others) recordDial(w way, code int) { o.record(w, methodDial, ":"+strconv.Itoa(w.port), code) }

func (o others) send(w way, request *http.Request) (response *http.Response, err error) {
	code := 0
	if err = w.err; err == nil || w.call.Applied {
		response, err = o.space.CallMember(w.call.Pod, w.port, request)
	}
	switch {
	case w.call.Applied:
		if w.call.Applied = err == nil; err == nil {
			response.Body.Close()
		}
		response, err = nil, w.err
	case err == nil:
		code = response.StatusCode
	}
	o.record(w, request.Method, request.URL.Path, code)
	return response, err
}

// serve takes a connection that the operator has made without the proxy.
func (o others) serve(w way, conn net.Conn) {
	defer conn.Close()
	if speak := o.protocols(o)[w.port]; speak != nil {
		// The protocol's own calls to the member meet the fault again.
		if w.err != nil && !w.call.Applied {
			o.recordDial(w, 0)
			return
		}
		o.recordDial(w, http.StatusOK)
		speak(w.call.Pod, conn)
		return
	}
	patience := silence
	if slices.Contains(o.Target.Members.Ports(), w.port) {
		patience = 0
	}
	if network.ServeHTTP(conn, patience, func(request *http.Request) (*http.Response, error) { return o.send(w, request) }) {
		return
	}
	if w.err != nil {
		o.recordDial(w, 0)
	} else {
		o.recordDial(w, http.StatusNotFound)
	}
}

// dial is for an operator in this process, and needs no socket.
func (o others) dial(ctx context.Context, _, address string) (net.Conn, error) {
	host, service, err := net.SplitHostPort(address)
	port, portErr := strconv.Atoi(service)
	if err := cmp.Or(ctx.Err(), err, portErr); err != nil {
		return nil, err
	}
	w := o.route(host, port)
	if w.err != nil && !w.call.Applied {
		o.recordDial(w, 0)
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: w.err}
	}
	theirs, ours := network.Pipe()
	served := make(chan struct{})
	go func() { defer close(served); o.serve(w, ours) }()
	go func() {
		select {
		case <-o.connection.Done():
			ours.Close()
		case <-served:
		}
	}()
	return theirs, nil
}

// lookup answers the resolver of an operator that has a network of its own.
func (o others) lookup(name string) (found []netip.Addr) {
	_ = o.Engine.Call("lookup", func() { // once the run is over, no name exists
		if found = o.access.router.Lookup(name); len(found) == 0 && !o.connection.IsCut() {
			o.record(way{call: trace.Call{Pod: cmp.Or(o.access.router.Route(name, 0).Pod, name)}}, methodLookup, name, 0)
		}
	})
	return found
}

func (o others) askedSRV(name string) {
	o.record(way{call: trace.Call{Pod: name}}, methodLookup, name, http.StatusNotImplemented)
}
