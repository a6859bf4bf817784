// Package convergence compares the cluster with what the newest spec asks for. The runner waits until nothing
// differs, and the invariants report what still does when a wait gives up.
package convergence

import (
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Difference is one way in which the cluster is not as asked.
type Difference struct {
	// Reason is a stable code, and Message the sentence for users.
	Reason, Message string
	// Write is the event at fault; nil if the fault is that something never happened.
	Write *trace.Event
}

func differs(reason, format string, args ...any) *Difference {
	return &Difference{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (d *Difference) through(write *trace.Event) *Difference {
	d.Write = write
	return d
}

// Matches reports whether the cluster is as the newest spec asks, and no drain is under way.
func Matches(s *model.State) bool {
	// The cheapest test goes first, since the runner asks after every event.
	if s.Resource.Object != nil && !saysDone(s) {
		return false
	}
	return s.Faults.Drain() == nil && StuckDeletion(s) == nil && Mismatch(s) == nil &&
		Leftover(s) == nil && hasOnePrimary(s)
}

// StuckDeletion finds a deleted resource or machine that is still there.
func StuckDeletion(s *model.State) *Difference {
	stuck := func(obj kube.Object) *Difference {
		return differs("finalizer", "%s was deleted but never went; it still has the finalizers %s.",
			kube.RefOf(obj), strings.Join(obj.GetFinalizers(), ", "))
	}
	if revival := s.Resource.Revival(); revival != nil {
		return differs("revived", "%s was deleted, and the operator made it again.", s.Resource.Ref()).through(revival)
	}
	if s.Resource.Object != nil && s.Resource.Deletion != nil {
		return stuck(s.Resource.Object)
	}
	for _, machine := range s.Objects.Main.OfKind(s.Objects.MachineKind) {
		if which := machine.GetLabels()[model.MachineLabel]; which != "" && which != model.OwnMachine &&
			kube.Terminating(machine) {
			d := stuck(machine)
			d.Reason = "machine-finalizer"
			return d
		}
	}
	return nil
}
