package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/seatrial/seatrial/sim/trace"
)

var (
	errCut = errors.New("connection closed")

	requestInfo = apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"),
		GrouplessAPIPrefixes: sets.NewString("api")}
)

// exchange is one request on its way through: admitted in a step, forwarded on
// the caller's goroutine, and answered in another step.
type exchange struct {
	*Connection
	caller  context.Context //nolint:containedctx // it lives as long as the request
	request *http.Request
	body    []byte
	info    *apirequest.RequestInfo
	record  trace.Request
	sent    time.Time
	lane    string
}

func newExchange(c *Connection, original *http.Request) (*exchange, error) {
	body, err := readBody(original)
	// A real transport sends nothing for a caller that has given up already.
	if err := cmp.Or(original.Context().Err(), err); err != nil {
		return nil, err
	}
	info, err := requestInfo.NewRequestInfo(original)
	if err != nil {
		return nil, err
	}
	// Once admitted, a write is seen through even if its caller gives up, or the trace could not say who made it.
	request := original.Clone(context.WithoutCancel(original.Context()))
	upstream := c.proxy.options.Upstream
	request.URL.Scheme, request.URL.Host, request.Host, request.RequestURI = upstream.Scheme, upstream.Host, "", ""
	request.Header.Del("Authorization")
	request.Header.Del("Accept-Encoding")
	setBody(request, body)
	record := trace.Request{Verb: info.Verb, Group: info.APIGroup, Resource: info.Resource,
		Subresource: info.Subresource, Name: info.Name, DryRun: isDryRun(request, body)}
	if info.Verb == "deletecollection" {
		record.LabelSelector = original.URL.Query().Get("labelSelector")
	}
	return &exchange{
		Connection: c, caller: original.Context(), request: request, body: body, info: info, sent: time.Now(),
		record: record, lane: c.proxy.options.Name + " " + info.Verb + " " + info.Path,
	}, nil
}

func (x *exchange) run() (*http.Response, error) {
	p := x.proxy
	if x.IsCut() {
		return nil, errCut
	}
	// Discovery is answered at once: its caller may hold a lock, and that would stop virtual time.
	if !x.info.IsResourceRequest {
		if p.outages.Load() > 0 {
			return x.refusal(http.StatusServiceUnavailable, injected), nil
		}
		if !x.policy.allows(x.info, p.options.Namespace) {
			refusal := x.deny(x.info)
			x.record.Name, x.record.Code = x.info.Path, refusal.StatusCode
			p.options.Engine.Post(x.lane, 0, func() { p.options.Record(x.sent, x.record) })
			return refusal, nil
		}
		return p.options.Transport.RoundTrip(x.request.WithContext(x.caller))
	}

	response, err := x.admit()
	if response == nil && err == nil {
		response, err = x.forward()
	}
	//nolint:bodyclose // the caller closes it
	if stepErr := p.options.Engine.Call(x.lane, func() { response, err = x.answer(response, err) }); stepErr != nil {
		discard(response)
		return nil, stepErr
	}
	return response, err
}

// admit returns nothing if the request may go to the API server.
func (x *exchange) admit() (response *http.Response, err error) {
	p, rank := x.proxy, x.rank()
	for {
		var stall *Fault
		//nolint:bodyclose // the caller closes it
		if err := p.options.Engine.CallRanked(x.lane, rank, func() { response, stall, err = x.disturb() }); err != nil {
			return nil, err
		}
		if stall == nil {
			return response, err
		}
		select {
		case <-stall.ended:
		case <-x.cut:
		case <-x.caller.Done():
			x.record.Injected = true
			return nil, x.caller.Err()
		}
	}
}

func (x *exchange) disturb() (refusal *http.Response, stall *Fault, err error) {
	p := x.proxy
	if x.IsCut() {
		return nil, nil, errCut
	}
	if f := p.find(Outage, &x.record); f != nil {
		return x.injectedRefusal(f, http.StatusServiceUnavailable), nil, nil
	}
	if f := p.find(Stall, &x.record); f != nil {
		f.Fired()
		return nil, f, nil
	}
	if f := p.find(Refuse, &x.record); f != nil {
		return x.injectedRefusal(f, f.Code), nil, nil
	}
	return x.stale.rewind(x), nil, nil
}

func (x *exchange) forward() (*http.Response, error) {
	if answer, err := x.authorize(); answer != nil || err != nil {
		return answer, err
	}
	if refusal, err := x.confine(); refusal != nil || err != nil {
		return refusal, err
	}
	streams := x.info.Verb == "watch" || x.info.Subresource == "log" || x.request.Header.Get("Upgrade") != ""
	if !x.record.Writes() || streams {
		x.request = x.request.WithContext(x.caller)
	}
	response, err := x.proxy.options.Transport.RoundTrip(x.request)
	succeeded := err == nil && response.StatusCode < http.StatusBadRequest
	if err != nil || succeeded && (streams || !x.record.Writes()) {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	describe(&x.record, body)
	return response, nil
}

// answer records the outcome, and returns what the caller gets.
func (x *exchange) answer(response *http.Response, err error) (*http.Response, error) {
	p := x.proxy
	landed := err == nil && response.StatusCode < http.StatusBadRequest
	var counter *Fault
	if landed && x.record.Writes() {
		if f := p.find(LoseAnswer, &x.record); f != nil {
			discard(response)
			response = x.injectedRefusal(f, f.Code)
		}
		if !x.record.IsHousekeeping() {
			counter = p.find(CountWrites, &x.record)
		}
	}
	if err == nil {
		x.record.Code = response.StatusCode
	}
	if x.record.Writes() && landed || !x.IsCut() {
		p.options.Record(x.sent, x.record)
	}
	if counter != nil {
		counter.Fired()
	}
	switch {
	case x.IsCut():
		discard(response)
		return nil, errCut
	case x.record.Code == http.StatusOK && x.info.Verb == "watch":
		p.relay(x, response)
	}
	return response, err
}

func discard(response *http.Response) {
	if response != nil {
		response.Body.Close()
	}
}
