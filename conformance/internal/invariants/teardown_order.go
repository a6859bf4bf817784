package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// TeardownOrder applies from the moment that the resource is deleted.
func TeardownOrder() Invariant {
	t := teardown{remakes: map[kube.Ref]int{}}
	return Invariant{
		Name:        "teardown-order",
		Promise:     "Teardown keeps the declared order, and recreates no child.",
		EveryChange: true,
		Check:       t.check,
		Exercised:   func(w *model.World, _ *trace.Event) bool { return w.Deletion() != nil && !w.Orphaned() },
	}
}

// maxRemakes allows for one reconcile that was under way, and one more from a cache that trails.
const maxRemakes = 2

type teardown struct {
	// remakes counts the creations of each child since the resource was deleted.
	remakes map[kube.Ref]int
}

// underWay reports whether a creation may be part of a reconcile that began before the delete, and whether the collector will undo it.
// Such a reconcile does not go on making a child, and makes none that the operator has torn down.
func (t teardown) underWay(w *model.World, e *trace.Event) bool {
	obj := e.Change.Object
	recent := e.Change.Sent-w.Deletion().At < w.Timeouts.Settle+w.Timeouts.Slack(target.SettleTimeout)
	return recent && w.Owns(obj) && t.remakes[kube.RefOf(obj)] < maxRemakes
}

func (t teardown) check(w *model.World, e *trace.Event) *Breach {
	if w.Deletion() == nil {
		clear(t.remakes)
		return nil
	}
	if e.Change == nil {
		return nil
	}
	obj, ref := e.Change.Object, kube.RefOf(e.Change.Object)
	if operatorChange(e) && model.Creates(e) && w.OnceOwned(ref) && w.Sight.Knew(w.Deletion().At, e.Change.Sent) && !t.underWay(w, e) {
		return blame(e, "%s was made again while %s was being deleted.", ref, w.ResourceRef())
	}
	if operatorChange(e) && model.Creates(e) {
		t.remakes[ref]++
	} else if operatorChange(e) && w.Deletes(e) {
		t.remakes[ref] = maxRemakes
	}
	if birth := w.Birth(obj); !operatorChange(e) && birth != nil && birth.At > w.Deletion().At {
		// The collector is undoing a creation that came too late.
		return nil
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
