package invariants

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestLateWorkIsAViolationOnlyOnceItIsConfirmed(t *testing.T) {
	for name, c := range map[string]struct {
		edit     func(*tracetest.Script, *trace.Header)
		confirm  bool
		contains string
	}{
		"default timeouts": {edit: func(*tracetest.Script, *trace.Header) {}, confirm: true},
		"a patient run": {edit: func(_ *tracetest.Script, h *trace.Header) { h.Patient = true },
			contains: "though the spec was not"},
		"a prompt operator": {edit: func(_ *tracetest.Script, h *trace.Header) { h.Prompt = true },
			contains: "though the spec was not"},
		"a trace of format 1": {edit: func(_ *tracetest.Script, h *trace.Header) { h.Format = 1 },
			contains: "timeouts.quiet is 2s"},
	} {
		s := tracetest.New()
		s.Promises.Timeouts.Promised = nil
		s.Running(3)
		s.Wait(time.Second)
		s.Operator.RollOut("v2")
		recorded, _ := s.Trace()
		c.edit(s, &recorded.Header)
		j, err := Judge(recorded)
		if err != nil || j.NeedsPatience != c.confirm || len(j.Violations) == 0 != c.confirm ||
			!c.confirm && !strings.Contains(j.Violations[0].Message, c.contains) {
			t.Errorf("%s: got %+v, %v", name, j, err)
		}
	}
}

func TestASuspendedHarnessBlamesNobody(t *testing.T) {
	suspend := func(s *tracetest.Script) {
		recorded, _ := s.Trace()
		s.Wait(40 * time.Second)
		s.Add(trace.Event{Suspension: &trace.Suspension{Since: recorded.Events[len(recorded.Events)-1].At}})
	}
	j, _ := judge(t, func(s *tracetest.Script) {
		s.Running(3)
		s.Ready(1, false)
		suspend(s)
		s.GiveUpAfter(model.Settle, "", func() {})
	})
	if len(j.Violations) > 0 || len(j.Inconclusive) != 1 ||
		!strings.Contains(j.Inconclusive[0], "seatrial was suspended") {
		t.Errorf("got %s and %q", names(j), j.Inconclusive)
	}
	j, _ = judge(t, func(s *tracetest.Script) {
		s.Running(3)
		suspend(s)
		s.Settle()
		s.Operator.Resize(4)
	})
	if !slices.Equal(names(j), []string{BoundedCreation.Name}) {
		t.Errorf("once the cluster had settled again: got %s and %q", names(j), j.Inconclusive)
	}
}

func TestAPodThatRealNodesCannotStartIsInconclusive(t *testing.T) {
	pulling := tracetest.Fields{
		"status.containerStatuses": []any{
			tracetest.Fields{
				"image": "db", "state": tracetest.Fields{"waiting": tracetest.Fields{"reason": "ImagePullBackOff"}},
			},
		},
	}
	for want, status := range map[string]tracetest.Fields{
		"cannot schedule mq-node-3: Insufficient cpu": {"status.conditions": []any{
			tracetest.Fields{"type": "PodScheduled", "status": "False", "reason": "Unschedulable",
				"message": "Insufficient cpu"},
		}},
		"has not started the image db of mq-node-3": pulling,
		"": nil,
	} {
		s := tracetest.New()
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Schedule(3)
		s.Kubernetes.Edit(tracetest.Pod(3), status)
		neverSettles(s)
		recorded, _ := s.Trace()
		recorded.Header.RealNodes = true
		j, err := Judge(recorded)
		if fails := want == ""; err != nil || len(j.Violations) > 0 != fails ||
			!strings.Contains(strings.Join(j.Inconclusive, ""), want) {
			t.Errorf("want %q: got %s and %q, %v", want, names(j), j.Inconclusive, err)
		}
	}
}

func TestAFloodWithNoLoopBehindItIsNoFinding(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		s.Running(3)
		s.GiveUpAfter(model.Flood, "the objects are too large", func() {})
	})
	if len(j.Violations) > 0 || !strings.Contains(j.Refusal, "the objects are too large") {
		t.Errorf("got %s and %q", names(j), j.Refusal)
	}
}
