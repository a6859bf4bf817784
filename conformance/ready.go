package conformance

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// ReadinessIn says which values the target's ready took in a trace. One that never changes says nothing of the operator.
func ReadinessIn(t *trace.Trace) (reports.Readiness, error) {
	w, err := model.New(t.Header)
	if err != nil {
		return reports.Readiness{}, err
	}
	seen := reports.Readiness{Condition: w.Promises.Ready}
	for i := range t.Events {
		w.Apply(&t.Events[i])
		if w.Resource() == nil || w.Deletion() != nil {
			continue
		}
		seen.SeenTrue, seen.SeenFalse = seen.SeenTrue || w.Ready(), seen.SeenFalse || !w.Ready()
		if seen.SeenTrue && seen.SeenFalse {
			break
		}
	}
	return seen, w.Err
}
