package invariants

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/content"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// HistoryIndependent compares the children, at each settle, with the fresh creations in the trace's header.
var HistoryIndependent = Invariant{
	Name:    "history-independent",
	Promise: "The specs of the children depend on the resource's spec, and not on the way there.",
	New:     func() Checker { return &historyIndependent{} },
}

type historyIndependent struct {
	warnings
	// conditions are the resource's at the last settle. Since then, acted says that the operator has changed a child,
	// and complained that it has sent a Warning Event.
	conditions        []string
	acted, complained bool
	// excused says that the children are no longer expected to follow the spec.
	excused  bool
	compared bool
}

func (h *historyIndependent) Exercises(*model.State, Event) bool { return h.compared }

func (h *historyIndependent) Check(s *model.State, e Event) *Violation {
	switch {
	case len(s.Header.Creations) == 0:
	case e.Settles() && s.Resource.Lives():
		return h.compare(s)
	case e.Change == nil || e.Cluster != trace.Main:
	case complains(e):
		h.complained = true
	case !content.IsChild(s, e.Change.Object):
	case e.Actor == trace.ByOperator:
		h.acted = true
	case e.Actor == trace.ByScenario && !s.Contract.Has(scenarios.RepairsChildren):
		h.excused = true
	}
	return nil
}

var listItem = regexp.MustCompile(`\[[^]]*\].*`)

func (h *historyIndependent) compare(s *model.State) *Violation {
	// An operator may turn a change down and stay ready. It then touches no child, and says so.
	conditions := conditionsOf(s.Resource.Object)
	refused := s.Period.Settled && !h.acted && (h.complained || !slices.Equal(conditions, h.conditions))
	h.conditions, h.acted, h.complained = conditions, false, false

	differences, compared := content.Compare(s)
	h.excused = h.excused || refused && len(differences) > 0
	h.compared = h.compared || compared && !h.excused
	for _, d := range differences {
		if d.Excusable || h.excused {
			h.add(HistoryDependent, "%s", d)
			continue
		}
		reason := map[bool]string{true: "missing/", false: "stale/"}[d.Missing] + d.Kind()
		if d.Path != "" {
			reason += "/" + listItem.ReplaceAllString(d.Path, "")
		}
		return blame(nil, reason, "%s", d).restingOn(contract.QuietTimeout)
	}
	return nil
}

// conditionsOf lists the type, the status and the reason of each.
func conditionsOf(resource kube.Object) (all []string) {
	fields, _ := kube.Fields(resource) // it came from JSON
	conditions, _ := fieldpath.Get(fields, "status.conditions").([]any)
	for _, item := range conditions {
		c, _ := item.(map[string]any)
		all = append(all, fmt.Sprint(c["type"], " ", c["status"], " ", c["reason"]))
	}
	slices.Sort(all)
	return all
}
