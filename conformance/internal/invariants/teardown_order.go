package invariants

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// TeardownOrder applies from the moment when the resource is deleted.
var TeardownOrder = Invariant{
	Name:        "teardown-order",
	Promise:     "Teardown keeps the declared order, and recreates no child.",
	EveryChange: true,
	New:         func() Checker { return &teardownOrder{children: sets.New[kube.Ref](), remakes: map[kube.Ref]int{}} },
}

// maxRemakes allows for one reconcile that was under way, and one more from a cache that trails.
const maxRemakes = 2

type teardownOrder struct {
	// children are those that the resource had before it was deleted.
	children sets.Set[kube.Ref]
	// remakes counts the creations of each child since then.
	remakes map[kube.Ref]int
}

func (t *teardownOrder) Check(s *model.State, e Event) *Violation {
	switch {
	case e.Change == nil:
	case s.Resource.Deletion != nil:
		return cmp.Or(t.remade(s, e), outOfOrder(s, e))
	case e.Cluster == trace.Main && s.Objects.Owned(e.Change.Object):
		t.children.Insert(kube.RefOf(e.Change.Object))
		clear(t.remakes)
	}
	return nil
}

func (*teardownOrder) Exercises(s *model.State, _ Event) bool {
	return s.Resource.Deletion != nil && !s.Resource.Orphaned
}

// remade spares a reconcile that began before the delete, if the garbage collector will undo its work.
// Such a reconcile does not go on making a child, and makes none that the operator has torn down.
func (t *teardownOrder) remade(s *model.State, e Event) *Violation {
	ref, deletedAt := kube.RefOf(e.Change.Object), s.Resource.Deletion.At
	if e.isOperatorChange() && e.Deletes() {
		t.remakes[ref] = maxRemakes
	}
	if !e.isOperatorChange() || !e.Creates() {
		return nil
	}
	// A stale view can show the resource as alive. What is made for it then does no harm, unless it replaces an orphan.
	if !s.Faults.StaleSince(e.Change.Sent) || s.Resource.Orphaned || t.remakes[ref] >= maxRemakes {
		t.remakes[ref]++
	}
	underWay := e.Change.Sent-deletedAt < s.Contract.Timeouts.SettleLimit() && t.remakes[ref] <= maxRemakes
	if !t.children.Has(ref) || !s.Visibility.CouldHaveObserved(deletedAt, e.Change.Sent) ||
		underWay && s.Objects.Owned(e.Change.Object) {
		return nil
	}
	return blame(e.Event, "child-remade", "%s was made again while %s was being deleted.", ref, s.Resource.Ref())
}

// outOfOrder also takes the garbage collector's deletes, since it acts on the operator's owner references.
func outOfOrder(s *model.State, e Event) *Violation {
	obj, sent := e.Change.Object, e.At
	switch {
	case !e.Deletes() || e.Actor == trace.ByScenario:
		return nil
	case e.isOperatorChange():
		sent = e.Change.Sent
	case !s.Objects.Owned(obj) || s.Objects.BornAt(obj) > s.Resource.Deletion.At:
		return nil
	}
	for stage := range s.Objects.StageOf(e.Cluster, obj) {
		for _, left := range s.Objects.InStage(stage) {
			birth := s.Objects.Birth(left)
			if birth != nil && (birth.Actor == trace.ByOperator || s.Visibility.CouldHaveObserved(birth.At, sent)) {
				return blame(e.Event, "out-of-order", "%s was deleted while %s, which must go first, was still there.",
					kube.RefOf(obj), kube.RefOf(left))
			}
		}
	}
	return nil
}
