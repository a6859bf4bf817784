package model

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Cause is the kind of thing that keeps a cluster from settling.
type Cause int

// When several apply, the first names the failure.
const (
	None Cause = iota
	StuckDeletion
	Leftover
	Restless
	Mismatch
)

// Matches reports whether the cluster is as the newest spec asks.
func (w *World) Matches() bool {
	// The cheapest test goes first, since the runner asks after every event.
	if w.Resource() != nil && !w.saysDone() {
		return false
	}
	return w.stuckDeletion() == "" && w.mismatch() == "" && w.leftover() == ""
}

// Unsettled says why a settle that began then has not ended, and blames a write if one is at fault.
func (w *World) Unsettled(since time.Duration) (Cause, string, *trace.Event) {
	if what := w.stuckDeletion(); what != "" {
		return StuckDeletion, what, w.revived()
	}
	if what := w.leftover(); what != "" {
		return Leftover, what, nil
	}
	mismatch := w.mismatch()
	if w.resource.overwrite != nil && mismatch != "" {
		return Mismatch, mismatch, w.resource.overwrite
	}
	writes := &w.Writes
	// A write without effect holds up no settle, but one that is repeated in vain may be why the cluster does not match.
	if last := w.Attempts.Last; mismatch != "" && last != nil && last.Request.Subresource != "status" {
		writes = &w.Attempts
	}
	if last := writes.Last; last != nil {
		times := slices.DeleteFunc(slices.Clone(writes.Like(last.Request)), func(at time.Duration) bool { return at < since })
		// While the cluster does not match, one late write may be slow progress; only a repeat is restlessness.
		const repeats = 10
		if recent := w.Now-last.At < w.Timeouts.Quiet; recent && (mismatch == "" || len(times) >= repeats+2*w.MostWanted()) {
			what := fmt.Sprintf("The operator keeps writing: %d times to %s while the scenario waited.", len(times), Subject(last.Request))
			if objects := writes.objectsLike(last.Request, since); objects > len(times) {
				what = fmt.Sprintf("The operator keeps writing: to %d different %s while the scenario waited.", objects, last.Request.Resource)
			}
			return Restless, strings.TrimSpace(what + " " + mismatch), last
		}
	}
	if mismatch == "" && w.Now-w.changedAt >= w.Timeouts.Quiet {
		return None, "", nil
	}
	if mismatch == "" {
		mismatch = fmt.Sprintf("The cluster matched the spec at times, but never for %s on end.", w.Timeouts.Quiet)
	}
	if w.resource.retraction != nil && w.UnreadyMember() == "" {
		return Mismatch, mismatch, w.resource.retraction
	}
	return Mismatch, mismatch, nil
}

// Subject names what a request is about.
func Subject(r *trace.Request) string {
	subject := strings.TrimSpace(r.Resource + " " + r.Name)
	if r.Subresource != "" {
		subject += "/" + r.Subresource
	}
	return subject
}

func (w *World) stuckDeletion() string {
	stuck := func(obj kube.Object) string {
		return fmt.Sprintf("%s was deleted but never went; it still has the finalizers %s.", kube.RefOf(obj), strings.Join(obj.GetFinalizers(), ", "))
	}
	if w.revived() != nil {
		return fmt.Sprintf("%s was deleted, and the operator made it again.", w.ResourceRef())
	}
	if w.Resource() != nil && w.Deletion() != nil {
		return stuck(w.Resource())
	}
	for _, machine := range w.Main.OfKind(w.MachineKind()) {
		if which := machine.GetLabels()[MachineLabel]; which != "" && which != OwnMachine && kube.Terminating(machine) {
			return stuck(machine)
		}
	}
	return ""
}
