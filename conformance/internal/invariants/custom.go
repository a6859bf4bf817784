package invariants

import (
	"cmp"
	"strings"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/sim/trace"
)

// custom checks one of the target's own invariants.
type custom struct {
	contract.Invariant
	source string
	kinds  []string
	// applied says that the condition had all that it reads at least once.
	applied bool
	// last is the change after which the condition is still to be evaluated, and broke the one since which it is false.
	last, broke *trace.Event
}

func customInvariant(i contract.Invariant) Invariant {
	source := cmp.Or(i.Always, i.Settled)
	return Invariant{
		Name: i.Name, Promise: source, EveryChange: i.Always != "",
		New: func() Checker {
			return &custom{Invariant: i, source: source, kinds: expr.Invariant.Selects(source, "objects")}
		},
	}
}

func (c *custom) Exercises(*model.State, Event) bool { return c.applied }

func (c *custom) Check(s *model.State, e Event) *Violation {
	if c.Always != "" {
		return c.always(s, e)
	}
	if !e.Settles() || s.Resource.Object == nil {
		return nil
	}
	c.applied = true
	if holds, _ := c.decide(s); holds {
		return nil
	}
	return blame(nil, "false-at-settle", "The cluster settled, and this was false: %s",
		c.falseParts(s)).restingOn(contract.QuietTimeout)
}

// always says nothing while a field is missing, as it is before the operator's first write.
func (c *custom) always(s *model.State, e Event) *Violation {
	if c.last != nil {
		holds, known := true, false
		if s.Resource.Lives() {
			holds, known = c.decide(s)
		}
		if c.applied = c.applied || known; holds || !known {
			c.broke = nil
		} else {
			c.broke = cmp.Or(c.broke, c.last)
		}
	}
	if c.last = nil; e.Change != nil || e.Member != nil {
		c.last = e.Event
	}
	switch {
	case c.broke == nil:
	case c.Within == 0:
		return blame(c.broke, "became-false", "This became false: %s", c.falseParts(s))
	case s.Visibility.ReactionDeadlinePassed(c.Within, c.broke.At, s.Now):
		return blame(nil, "stayed-false", "This was false for more than %s, from %.1fs on: %s", c.Within,
			c.broke.At.Seconds(), c.falseParts(s))
	}
	return nil
}

func (c *custom) decide(s *model.State) (holds, known bool) {
	holds, known, err := expr.Invariant.Decide(c.source, s.VarsWith(c.kinds))
	return s.Holds(holds, err), known
}

func (c *custom) falseParts(s *model.State) string {
	return strings.Join(expr.Invariant.FalseParts(c.source, s.VarsWith(c.kinds)), "; ")
}
