package invariants

import (
	"cmp"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/sim/trace"
)

// custom judges one of the target's own invariants over one trace.
type custom struct {
	target.Invariant
	source string
	kinds  []string
	// applied says that the condition had all that it reads at least once.
	applied bool
	// last is the change after which it is still to be evaluated, and broke the one since which it has been false.
	last, broke *trace.Event
}

func newCustom(i target.Invariant) *custom {
	source := cmp.Or(i.Always, i.Settled)
	return &custom{Invariant: i, source: source, kinds: expr.Invariant.Selects(source, "objects")}
}

func (c *custom) invariant() Invariant {
	applied := func(*model.World, *trace.Event) bool { return c.applied }
	if c.Always != "" {
		return Invariant{Name: c.Name, Promise: c.source, EveryChange: true, Check: c.always, Exercised: applied}
	}
	return Invariant{Name: c.Name, Promise: c.source, Check: c.settled, Exercised: applied}
}

func (c *custom) vars(w *model.World) expr.Vars {
	vars := w.AllVars()
	vars["objects"] = func() any { return w.ObjectVars(c.kinds) }
	return vars
}

func (c *custom) decide(w *model.World) (holds, known bool) {
	holds, known, err := expr.Invariant.Decide(c.source, c.vars(w))
	w.Err = cmp.Or(w.Err, err)
	return holds, known
}

func (c *custom) falseParts(w *model.World) string {
	return strings.Join(expr.Invariant.FalseParts(c.source, c.vars(w)), "; ")
}

// always says nothing while a field is missing, as it is before the operator's first write.
func (c *custom) always(w *model.World, e *trace.Event) *Breach {
	if c.last != nil {
		holds, known := true, false
		if w.Resource() != nil && w.Deletion() == nil {
			holds, known = c.decide(w)
		}
		if c.applied = c.applied || known; holds || !known {
			c.broke = nil
		} else {
			c.broke = cmp.Or(c.broke, c.last)
		}
	}
	if c.last = nil; e.Change != nil || e.Member != nil {
		c.last = e
	}
	switch {
	case c.broke == nil:
		return nil
	case c.Within == 0:
		return blame(c.broke, "This became false: %s", c.falseParts(w))
	case w.Sight.OverlookedFor(c.Within, c.broke.At, w.Now):
		return blame(nil, "This was false for more than %s, from %.1fs on: %s", c.Within, c.broke.At.Seconds(), c.falseParts(w))
	}
	return nil
}

func (c *custom) settled(w *model.World, e *trace.Event) *Breach {
	if e.Outcome == nil || e.Outcome.Of != model.Settle || !e.Outcome.Met || w.Resource() == nil {
		return nil
	}
	c.applied = true
	if holds, _ := c.decide(w); holds {
		return nil
	}
	return blame(nil, "The cluster settled, and this was false: %s", c.falseParts(w)).restingOn(target.QuietTimeout)
}
