package invariants

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/sim/trace"
)

// maxClues bounds the list, since names and paths may be endless.
const maxClues = 5

// failure is a request or a call that went wrong the last time that it was made.
type failure struct {
	what, outcome string
	// call is nil for a request.
	call *trace.Call
}

// isMendedBy reports whether the failure was one to reach a member, which a later call has done.
func (f failure) isMendedBy(c *trace.Call) bool {
	return f.call != nil && f.call.Code == 0 && c != nil && c.Arrived() && !c.Undeclared &&
		(f.call.Pod == c.Pod && (f.call.Port == 0 || f.call.Port == c.Port) || f.call.NoBackend && f.call.Port == c.Port)
}

// clues holds what may be keeping the cluster from settling: the failures since the last settle.
type clues struct{ failures []failure }

func (cs *clues) observe(e Event) {
	var f failure
	switch r, c := e.Request, e.Call; {
	case e.Settles():
		cs.failures = nil
	case c != nil && !c.Injected:
		f.what, f.call = fmt.Sprintf("%s %s to %s", c.Method, c.Path, c.Pod), c
		switch {
		case c.Code == 0:
			f.outcome = "got no answer"
		case c.Method == trace.MethodDial && c.Undeclared:
			f.outcome = "was in a protocol that members do not speak"
		case c.Code >= http.StatusBadRequest:
			f.outcome = fmt.Sprintf("got status %d", c.Code)
		}
	case r != nil && e.Actor == trace.ByOperator && !r.Injected &&
		(r.Code >= http.StatusBadRequest || len(cs.failures) > 0):
		f.what = r.Verb + " " + r.Subject()
		// These are how a controller finds things out.
		routine := []int{http.StatusConflict, http.StatusNotFound, http.StatusGone}
		if r.Code >= http.StatusBadRequest && !slices.Contains(routine, r.Code) {
			f.outcome = strings.TrimSpace(fmt.Sprintf("was refused: %d %.300s", r.Code, r.Message))
		}
	default:
		return
	}
	failures := slices.DeleteFunc(cs.failures, func(earlier failure) bool {
		return earlier.what == f.what || earlier.isMendedBy(f.call)
	})
	if f.outcome != "" {
		failures = append(failures, f)
	}
	cs.failures = failures[max(0, len(failures)-maxClues):]
}

func (cs *clues) list() (clues []string) {
	for _, f := range cs.failures {
		clues = append(clues, f.what+" "+f.outcome)
	}
	return clues
}
