package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// NoResurrection blames the write that gave the ordinal to a new member.
var NoResurrection = Invariant{
	Name:           "no-resurrection",
	Promise:        "A new member never starts on the volume of one that has left, or on one that should have been deleted.",
	InsideDatabase: true,
	EveryChange:    true,
	Check:          noResurrection,
	Exercised: func(w *model.World, e *trace.Event) bool {
		return e.Member != nil && e.Member.Act == trace.Booted && w.HasSpentVolume()
	},
}

func noResurrection(w *model.World, e *trace.Event) *Breach {
	if e.Member == nil || e.Member.Act != trace.Booted {
		return nil
	}
	m, life := w.MemberIn(e.Member.Pod), w.LifeOf(e.Member.ID)
	if m == nil || life == nil || m.Added == nil || !m.InRange() || m.Pod() == nil || w.Released(m.Pod()) {
		return nil
	}
	switch {
	case life.Act == trace.Left && life.ScaledAway != nil:
		return blame(m.Added, "The new %s started on the volume of a member that had left the database.", m.Name)
	case life.Overdue:
		return blame(m.Added, "The new %s started on an old member's volume, which should have been deleted.", m.Name)
	}
	return nil
}
