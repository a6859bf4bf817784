package probe

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// Readiness says which values the target's ready took in a trace. One that never changes says nothing of the operator.
func Readiness(t *trace.Trace) (reports.Readiness, error) {
	s, err := model.New(t.Header)
	if err != nil {
		return reports.Readiness{}, err
	}
	seen := reports.Readiness{Condition: s.Contract.Ready}
	for i := range t.Events {
		s.Apply(&t.Events[i])
		if !s.Resource.Lives() {
			continue
		}
		seen.SeenTrue, seen.SeenFalse = seen.SeenTrue || s.Resource.Ready(), seen.SeenFalse || !s.Resource.Ready()
		if seen.SeenTrue && seen.SeenFalse {
			break
		}
	}
	return seen, s.Err
}
