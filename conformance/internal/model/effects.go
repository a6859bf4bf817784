package model

import (
	"net/http"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// effect is what came of one of the operator's writes.
type effect int

const (
	// mayChange is a write that changed its object, or that failed and must be tried again.
	mayChange effect = iota
	// noEffect is a write that left its object as it was.
	noEffect
	// hotLoop is such a write that recurs too fast to be a poll.
	hotLoop
)

// So many writes without effect, to one object in so short a time, are a hot loop.
const (
	hotWrites = 18
	hotWithin = 2 * time.Second
)

// effects tells the writes that change nothing from the others.
type effects struct {
	// firstSeen is when each version of each object was first known to exist.
	firstSeen map[version]time.Duration
	// recent holds, for each object, the times of the latest writes without effect.
	recent map[trace.Request][]time.Duration
	// last and lastEffect give the same answer for a write before and after it is applied.
	last       *trace.Request
	lastEffect effect
}

type version struct{ cluster, resourceVersion string }

func (f *effects) observe(e *trace.Event) {
	switch {
	case e.Change != nil:
		f.see(e, e.Change.Object.GetResourceVersion())
	case isWrite(e):
		f.of(e)
	}
}

func (f *effects) see(e *trace.Event, resourceVersion string) {
	if f.firstSeen == nil {
		f.firstSeen, f.recent = map[version]time.Duration{}, map[trace.Request][]time.Duration{}
	}
	if _, seen := f.firstSeen[version{e.Cluster, resourceVersion}]; !seen && resourceVersion != "" {
		f.firstSeen[version{e.Cluster, resourceVersion}] = e.At
	}
}

func (f *effects) of(e *trace.Event) effect {
	if f.last == e.Request {
		return f.lastEffect
	}
	f.last, f.lastEffect = e.Request, mayChange
	unchanged := f.leftUnchanged(e)
	if f.see(e, e.Request.ResourceVersion); unchanged {
		object := targetOf(e.Request)
		times := append(f.recent[object], e.At)
		times = times[max(0, len(times)-hotWrites):]
		f.recent[object], f.lastEffect = times, noEffect
		if len(times) == hotWrites && e.At-times[0] <= hotWithin {
			f.lastEffect = hotLoop
		}
	}
	return f.lastEffect
}

func (f *effects) leftUnchanged(e *trace.Event) bool {
	switch r := e.Request; {
	case r.Injected:
		return false
	case r.Denied, r.Verb == "create" && r.Code == http.StatusConflict, r.Verb == "delete" && r.Code == http.StatusNotFound:
		return true
	case r.Verb == "deletecollection":
		// The answer does not say what went. If anything did, the change shows by itself.
		return r.Code == http.StatusOK
	default:
		at, seen := f.firstSeen[version{e.Cluster, r.ResourceVersion}]
		return r.Code == http.StatusOK && seen && at < r.Sent
	}
}
