package faults

import (
	"net/http"

	"github.com/seatrial/seatrial/sim/trace"
)

// polled is more reads than an informer makes before it watches.
const polled = 3

// reading is how the operator has followed each resource so far.
type reading map[string]habit

type habit struct {
	reads   int
	watched bool
}

func (r reading) add(e *trace.Event) {
	if request := e.Request; request != nil && e.Actor == trace.ByOperator && e.Cluster == trace.Main &&
		!request.Writes() && !request.DryRun {
		h := r[request.Resource]
		if request.Verb == "watch" {
			h.watched = true
		} else if request.Code == http.StatusOK {
			h.reads++
		}
		r[request.Resource] = h
	}
}

// onlyPolls reports whether the operator reads a resource again and again, and never watches it. "" stands for all.
// Once the cluster has settled, an informer would have begun its watch, so one read is enough.
func (r reading) onlyPolls(resource string, settled bool) (polls bool) {
	for name, h := range r {
		if resource == "" || resource == name {
			if h.watched {
				return false
			}
			polls = polls || h.reads >= polled || settled && h.reads > 0
		}
	}
	return polls
}
