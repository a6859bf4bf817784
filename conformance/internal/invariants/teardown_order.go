package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// TeardownOrder applies from the moment that the resource is deleted.
var TeardownOrder = Invariant{
	Name:        "teardown-order",
	Promise:     "Teardown keeps the declared order, and recreates no child.",
	EveryChange: true,
	Check:       teardownOrder,
}

func teardownOrder(w *model.World, e *trace.Event) *Breach {
	if w.Deletion() == nil || e.Change == nil {
		return nil
	}
	obj, ref := e.Change.Object, kube.RefOf(e.Change.Object)
	if operatorChange(e) && model.Creates(e) && w.OnceOwned(ref) && w.Sight.Knew(w.Deletion().At, e.Change.Sent) {
		return blame(e, "%s was made again while %s was being deleted.", ref, w.ResourceRef())
	}
	// The collector acts on the operator's word: the owner reference.
	if !w.Deletes(e) || !operatorChange(e) && (e.Actor == trace.ByScenario || !w.Owns(obj)) {
		return nil
	}
	sent := e.At
	if operatorChange(e) {
		sent = e.Change.Sent
	}
	for stage := range w.StageOf(e.Cluster, obj) {
		for _, left := range w.InStage(stage) {
			if birth := w.Birth(left); birth != nil && (birth.Actor == trace.ByOperator || w.Sight.Knew(birth.At, sent)) {
				return blame(e, "%s was deleted while %s, which must go first, was still there.", ref, kube.RefOf(left))
			}
		}
	}
	return nil
}
