package invariants

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// OneCluster blames the write that took the join marker away, or the growth that came without one.
var OneCluster = Invariant{
	Name:           "one-cluster",
	Promise:        "A member added to a running cluster joins it, and never founds another.",
	Needs:          scenarios.JoinMarker,
	InsideDatabase: true,
	EveryChange:    true,
	Check:          oneCluster,
	Exercised: func(w *model.World, e *trace.Event) bool {
		return e.Member != nil && e.Member.Act == trace.Joining &&
			slices.ContainsFunc(w.Everyone(), func(m *model.Member) bool { return m.Life.Serves() })
	},
}

func oneCluster(w *model.World, e *trace.Event) *Breach {
	if e.Member == nil || e.Member.Act != trace.Founded || w.Deletion() != nil {
		return nil
	}
	m := w.MemberIn(e.Member.Pod)
	// A member that is being scaled away, or whose volume the scenario took, is no longer the marker's business.
	if m == nil || m.Added == nil || !m.InRange() || m.Removal != nil || m.Life.Serves() || m.WasReady() {
		return nil
	}
	write := m.Added
	if unmarked := w.Unmarked(); unmarked != nil && unmarked.At >= write.At {
		write = unmarked
	}
	for _, other := range w.Everyone() {
		if other != m && other.Pod() != nil && other.Life.Serves() && other.Life.Database != e.Member.Database {
			return blame(write, "%s started with no join marker, and founded a second cluster beside that of %s.", m.Name, other.Name)
		}
	}
	return nil
}
