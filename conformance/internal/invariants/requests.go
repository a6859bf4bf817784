package invariants

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// request is a change of the scenario's, to the resource or to an object that it applies.
type request struct {
	at      time.Duration
	resizes bool
}

// requests follows what the scenario has asked of the operator since the cluster settled.
type requests struct {
	all  []request
	step trace.Step
}

// observe must be given each event, after the checker has used what came before it.
func (r *requests) observe(s *model.State, e Event) {
	switch {
	case e.Step != nil:
		r.step = *e.Step
	case e.Settles():
		r.all = nil
	case e.Change != nil && e.Cluster == trace.Main && e.Actor == trace.ByScenario &&
		(r.step.Applies || r.step.Resizes || s.Resource.Is(e.Change.Object)):
		r.all = append(r.all, request{at: e.At, resizes: r.step.Resizes})
	}
}

func (r *requests) any(resizes bool) bool {
	return slices.ContainsFunc(r.all, func(asked request) bool { return asked.resizes == resizes })
}
