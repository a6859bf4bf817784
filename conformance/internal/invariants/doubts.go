package invariants

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// doubtAbout explains a wait that failed through no fault of the operator's.
func doubtAbout(w *model.World, e *trace.Event) string {
	switch {
	case missed(e, model.Await):
		return strings.TrimSpace(fmt.Sprintf("This never came: %s\n%s", e.Outcome.Condition, w.Unserved()))
	case missed(e, model.Settle) && w.Excuse() != "":
		return w.Excuse()
	case missed(e, model.Settle):
		if cause, _, _ := w.Unsettled(e.Outcome.Since); cause == model.None {
			return "The runner gave up on a settle, but the trace shows nothing wrong."
		}
	case w.Completes(e) && w.Header.Undisturbed != nil && w.Header.Undisturbed.Failure != "":
		return "The end cannot be compared with that of the same changes without faults: " + w.Header.Undisturbed.Failure
	case missed(e, model.Neighbour) && w.SharedObstacle() != "":
		return fmt.Sprintf("The neighbour could not settle with this in its way; heal first: %s", w.SharedObstacle())
	case missed(e, model.Neighbour), missed(e, model.Expect):
		return w.Unserved()
	}
	return ""
}

// suspension is a time in which the harness did not run, and the time after it until the cluster settled again.
type suspension struct{ from, resumed, to time.Duration }

// suspensionsIn reads the whole trace first, since a suspension is recorded only once it is over.
func suspensionsIn(t *trace.Trace) (all []suspension) {
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.Suspension != nil:
			all = append(all, suspension{from: e.Suspension.Since, resumed: e.At, to: t.Events[len(t.Events)-1].At})
		case e.Outcome != nil && e.Outcome.Of == model.Settle && e.Outcome.Met:
			for i, s := range all {
				if e.Outcome.Since >= s.resumed {
					all[i].to = min(s.to, e.At)
				}
			}
		}
	}
	return all
}

// suspendedAt explains why nobody is blamed for what was found at a time; empty if the harness was running.
func suspendedAt(all []suspension, at time.Duration) string {
	i := slices.IndexFunc(all, func(s suspension) bool { return s.from <= at && at <= s.to })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("seatrial was suspended from %.1fs to %.1fs, so what followed says nothing of the operator.", all[i].from.Seconds(), all[i].resumed.Seconds())
}
