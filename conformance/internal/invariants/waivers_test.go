package invariants

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestANarrowWaiver(t *testing.T) {
	known := contract.Waiver{
		Invariant: NoCrash.Name, Cause: "crashed", Write: "crash index N is out of range", After: []string{"grow"},
		Reason: "known",
	}
	for name, c := range map[string]struct {
		grows            bool
		crashes, waivers []string
		use              reports.WaiverUse
	}{
		"covers its failure each time": {
			true, []string{"index 3 is out of range", "index 4 is out of range"}, []string{"known"},
			reports.WaiverUse{known.Scope(): true},
		},
		"hides no later failure": {
			true, []string{"index 3 is out of range", "nil map", "third"}, []string{"known", ""},
			reports.WaiverUse{known.Scope(): true},
		},
		"covers nothing before its steps": {false, []string{"index 3 is out of range"}, []string{""}, nil},
		"is noted if it is not needed":    {true, nil, nil, reports.WaiverUse{known.Scope(): false}},
	} {
		t.Run(name, func(t *testing.T) {
			j, _ := judge(t, func(s *tracetest.Script) {
				s.Promises.Waivers = []contract.Waiver{known}
				s.Running(3)
				s.Process(trace.Started, "")
				if c.grows {
					s.Step("scale: 5")
				}
				for _, message := range c.crashes {
					s.Process(trace.Panicked, message)
				}
			})
			var waivers []string
			for _, v := range j.Violations {
				waivers = append(waivers, v.Waiver)
			}
			g := NewWithT(t)
			g.Expect(waivers).To(Equal(c.waivers))
			g.Expect(j.Waivers).To(Equal(c.use))
		})
	}
}
