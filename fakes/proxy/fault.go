package proxy

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// Effect is what a fault does to the requests that it matches.
type Effect int

const (
	// Outage refuses every request, and breaks every watch.
	Outage Effect = iota
	// Refuse answers with Code.
	Refuse
	// LoseAnswer lets a write land, and then answers with Code.
	LoseAnswer
	// Stall leaves requests unanswered until the fault ends.
	Stall
	// Lag delays watch events.
	Lag
	// CountWrites changes nothing, and fires for each write that lands, before its answer is sent.
	CountWrites
)

// Fault is a disturbance of the operator's requests.
type Fault struct {
	Effect Effect
	// Verb and Resource pick requests; empty matches any. Verb may be "write", and Resource "pods/status".
	Verb, Resource string
	Code           int
	Delay          time.Duration
	// After is how many of the requests that it picks are let through first.
	After int
	// Fired is called in a step each time that the fault takes effect. It may end the fault.
	Fired func()

	ended chan struct{}
}

// Inject starts a fault, and returns the way to end it.
func (p *Proxy) Inject(f Fault) (end func()) {
	f.ended = make(chan struct{})
	p.faults = append(p.faults, &f)
	if f.Effect == Outage {
		p.outages.Add(1)
		for _, w := range p.openWatches() {
			// Each in a step of its own, or their readers would race for the global random source.
			p.options.Engine.Serve(w.lane, func() { w.sever(nil) })
			f.Fired()
		}
	}
	return func() {
		if i := slices.Index(p.faults, &f); i >= 0 {
			p.faults = slices.Delete(p.faults, i, i+1)
			if f.Effect == Outage {
				p.outages.Add(-1)
			}
			close(f.ended)
			for _, w := range p.openWatches() {
				w.deliver()
			}
		}
	}
}

// find returns the oldest fault with that effect that strikes the request, or nil.
// It counts the request towards each After.
func (p *Proxy) find(effect Effect, r *trace.Request) (found *Fault) {
	for _, f := range p.faults {
		verb := f.Verb == "" || f.Verb == r.Verb || f.Verb == "write" && r.Writes()
		resource := f.Resource == "" || f.Resource == r.Resource || f.Resource == r.Resource+"/"+r.Subresource ||
			f.Resource == r.Resource+"."+r.Group
		switch {
		case f.Effect != effect || !verb || !resource:
		case f.After > 0:
			f.After--
		case found == nil:
			found = f
		}
	}
	return found
}
