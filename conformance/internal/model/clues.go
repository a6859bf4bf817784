package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/sim/trace"
)

// mostFailures bounds the list, since names and paths may be endless.
const mostFailures = 5

// failure is a request or a call that went wrong the last time that it was made.
type failure struct{ what, outcome string }

func (w *World) trackFailures(e *trace.Event) {
	var f failure
	switch r, c := e.Request, e.Call; {
	case c != nil && !c.Injected:
		f.what = fmt.Sprintf("%s %s to %s", c.Method, c.Path, c.Pod)
		if c.Code == 0 {
			f.outcome = "got no answer"
		} else if c.Code >= http.StatusBadRequest {
			f.outcome = fmt.Sprintf("got status %d", c.Code)
		}
	case r != nil && e.Actor == trace.ByOperator && !r.Injected && (r.Code >= http.StatusBadRequest || len(w.since.failures) > 0):
		f.what = r.Verb + " " + Subject(r)
		// These are how a controller finds things out.
		routine := []int{http.StatusConflict, http.StatusNotFound, http.StatusGone}
		if r.Code >= http.StatusBadRequest && !slices.Contains(routine, r.Code) {
			f.outcome = strings.TrimSpace(fmt.Sprintf("was refused: %d %.300s", r.Code, r.Message))
		}
	default:
		return
	}
	failures := slices.DeleteFunc(w.since.failures, func(earlier failure) bool { return earlier.what == f.what })
	if f.outcome != "" {
		failures = append(failures, f)
	}
	w.since.failures = failures[max(0, len(failures)-mostFailures):]
}

// Clues lists what may be keeping the cluster from settling, beside what Unsettled says.
func (w *World) Clues() []string {
	var clues []string
	for _, f := range w.since.failures {
		clues = append(clues, f.what+" "+f.outcome)
	}
	return clues
}
