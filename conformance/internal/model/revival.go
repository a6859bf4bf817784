package model

import (
	"net/http"

	"github.com/seatrial/seatrial/sim/trace"
)

// trackRevival goes by the request, since during a run a change has no author yet.
func (w *World) trackRevival(e *trace.Event) {
	r := e.Request
	if r == nil || e.Actor != trace.ByOperator || e.Cluster != trace.Main || r.Resource != w.Header.Resource.Plural || r.Name != w.Header.Resource.Name {
		return
	}
	if r.Subresource == "" && r.UID != "" && (r.Verb == "create" || r.Code == http.StatusCreated) {
		w.revival = e
	}
}

// revived returns the request with which the operator itself made the present resource; nil if the scenario did.
func (w *World) revived() *trace.Event {
	if w.revival != nil && w.Resource() != nil && w.Resource().GetUID() == w.revival.Request.UID {
		return w.revival
	}
	return nil
}
