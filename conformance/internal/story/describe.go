package story

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Describe words any event. It is routine if it neither belongs in a story nor steers the run.
func Describe(s *model.State, e model.Transition, atFault bool) (who, what string, routine bool) {
	if who, what = narrate(s, e, atFault); what != "" {
		return who, what, false
	}
	who = cmp.Or(e.Actor, "kubernetes")
	switch {
	case e.Outcome != nil:
		return trace.ByScenario, strings.TrimSpace(met[e.Outcome.Of] + " " + e.Outcome.Condition), false
	case e.Fault != nil:
		return "fault", faultStates[e.Fault.State] + " " + e.Fault.Text, false
	case e.Replication != nil, e.Ack != nil:
		what, _ = replication(s, e.Event)
		return who, what, true
	case e.Gap != nil:
		return "seatrial", fmt.Sprintf("lost changes to %s objects", e.Gap.Kind), false
	case e.Call != nil:
		return trace.ByOperator, fmt.Sprintf("%s %.100s to %s: %d", e.Call.Method, e.Call.Path, e.Call.Pod, e.Call.Code), true
	case e.Request != nil && e.Request.Broke:
		return who, "lost its watch of " + e.Request.Subject() + where(e), true
	case e.Request != nil:
		return who, fmt.Sprintf("request to %s %s%s: %d", e.Request.Verb, e.Request.Subject(), where(e), e.Request.Code), true
	case e.Change != nil && (e.Actor == trace.ByScenario || e.Before() == nil || e.Deletes()):
		return who, write(e), e.Actor != trace.ByScenario
	case e.Change != nil:
		// Most events are these, and comparing objects is what costs.
		return who, "change " + kube.RefOf(e.Change.Object).String() + where(e), true
	}
	return who, "", true
}

var (
	met = map[string]string{model.Settle: "settled", model.Neighbour: "the neighbour settled", model.Await: "met",
		model.Expect: "met"}
	faultStates = map[trace.FaultState]string{trace.Armed: "armed", trace.Fired: "took effect:", trace.Ended: "ended"}
)
