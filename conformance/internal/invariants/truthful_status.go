package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// TruthfulStatus gives the operator timeouts.status to notice, not counting faults of its own work.
var TruthfulStatus = Invariant{
	Name:        "truthful-status",
	Promise:     "The resource does not go on saying ready while a wanted member is missing or unready.",
	EveryChange: true,
	Check:       truthfulStatus,
}

func truthfulStatus(w *model.World, _ *trace.Event) *Breach {
	since, ok := w.UntrueSince()
	if !ok || !w.Sight.Overlooked(since, w.Now) {
		return nil
	}
	return blame(nil, "%s said that it was ready for more than %s, from %.1fs on, while %s.",
		w.ResourceRef(), w.Timeouts.Status, since.Seconds(), w.UnreadyMember())
}
