package certify

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

type trial struct {
	profile  string
	promises contract.Contract
	// spoil changes runs that all passed.
	spoil func([]evidence) []evidence
}

func (c trial) issue(t *testing.T) (*reports.Certificate, error) {
	t.Helper()
	g := NewWithT(t)
	plan, err := NewPlan(c.profile, &c.promises)
	g.Expect(err).NotTo(HaveOccurred())
	promises, err := json.Marshal(c.promises)
	g.Expect(err).NotTo(HaveOccurred())
	var runs []evidence
	for _, s := range plan.Scenarios {
		runs = append(runs, evidence{
			Run: reports.Run{
				Scenario: s.Name, Verdict: reports.Pass,
				NotJudged: map[string]string{"one-cluster": "the target does not claim join-marker"},
			},
			header: &trace.Header{Scenario: s.Name, Cluster: "envtest", Promises: promises},
			ready:  reports.Readiness{SeenFalse: true, SeenTrue: true},
		})
	}
	if c.spoil != nil {
		runs = c.spoil(runs)
	}
	return issue(Claim{Profile: c.profile, Suite: plan.Suite()}, runs)
}

func claims(features ...scenarios.Feature) contract.Contract {
	return contract.Contract{Features: features}
}

func first(change func(*evidence)) func([]evidence) []evidence {
	return func(runs []evidence) []evidence {
		change(&runs[0])
		return runs
	}
}

func each(change func(*evidence)) func([]evidence) []evidence {
	return func(runs []evidence) []evidence {
		for i := range runs {
			change(&runs[i])
		}
		return runs
	}
}

func verdict(v reports.Verdict) func(*evidence) { return func(e *evidence) { e.Verdict = v } }

func idle(invariants ...string) func([]evidence) []evidence {
	return each(func(e *evidence) { e.NotExercised = invariants })
}

func waives(scenario string) contract.Contract {
	return contract.Contract{Waivers: []contract.Waiver{{Invariant: "converges", Scenarios: []string{scenario}}}}
}

func TestACertificateShowsWhatLoosensACheck(t *testing.T) {
	loose := contract.Contract{
		Features: []scenarios.Feature{scenarios.RollingUpdate}, Budget: 99, StatusResync: true,
		Timeouts:      contract.Timeouts{Settle: time.Hour, Promised: []string{"settle"}},
		Volumes:       contract.Volumes{Scaled: contract.Retain, Deleted: contract.Delete},
		RefusesShrink: &contract.Refusal{By: contract.ByAdmission},
		Members:       member.Spec{Selector: map[string]string{"tier": "db", "app": "orders"}},
		Invariants:    []contract.Invariant{{Name: "mine", Always: "true", Within: time.Minute}},
	}
	g := NewWithT(t)
	c, err := trial{Standard, loose, idle("disruption-budget")}.issue(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c).To(And(
		HaveField("Budget", HaveValue(Equal(99))), HaveField("PromisedTimeouts", ConsistOf("settle")),
		HaveField("NotExercised", ConsistOf("disruption-budget")),
	))
	g.Expect(c.Settings).To(Equal(map[string]string{
		"features": "[rolling-update]", "statusResync": "true", "volumes": "{scaled: retain, deleted: delete}",
		"refusesShrink": "admission", "members.selector": "{app: orders, tier: db}",
		"invariants": "[{name: mine, always: true, within: 1m0s}]",
	}))
	g.Expect(c.Sections).To(ContainElements(
		And(HaveField("Name", Core), HaveField("Score", reports.Success)),
		And(HaveField("Name", "rolling-update"), HaveField("Score", reports.Partial)),
	))
}

func TestEveryOccasionIsOfAnInvariant(t *testing.T) {
	for name := range occasions {
		NewWithT(t).Expect(conformance.Invariants()).To(ContainElement(HaveField("Name", name)))
	}
}

func TestTheScore(t *testing.T) {
	none, rolls := claims(), claims(scenarios.RollingUpdate)
	own := contract.Contract{Invariants: []contract.Invariant{{Name: "my-own"}}}
	for _, c := range []struct {
		trial
		score     reports.Score
		shortfall string
	}{
		{trial{Standard, none, nil}, reports.Success, ""},
		{trial{Core, none, nil}, reports.Success, ""},
		{trial{Core, claims(scenarios.ScaleIn, scenarios.JoinMarker), nil}, reports.Success, ""},
		{trial{Core, rolls, idle("disruption-budget")}, reports.Success, ""},
		{trial{Standard, claims(scenarios.ScaleIn, scenarios.Decommission), idle("no-resurrection")}, reports.Success, ""},
		{trial{Core, own, idle("my-own")}, reports.Success, ""},
		{trial{Core, waives("rollback"), nil}, reports.Success, ""},
		{trial{Standard, none, idle("expectation", "disruption-budget")}, reports.Success, ""},
		{trial{Standard, none, func(runs []evidence) []evidence {
			runs = idle("truthful-status")(runs)
			runs[0].NotExercised, runs[0].Judged = nil, []string{"truthful-status"}
			return runs
		}}, reports.Success, ""},
		{trial{Extended, claims(scenarios.ScaleIn), nil}, reports.Success, ""},
		{trial{Standard, contract.Contract{RefusesShrink: &contract.Refusal{By: contract.InStatus}}, nil},
			reports.Success, ""},
		{trial{Standard, none, first(func(e *evidence) { e.ready = reports.Readiness{} })}, reports.Success, ""},

		{trial{Standard, rolls, idle("disruption-budget")}, reports.Partial, "disruption-budget was not exercised"},
		{trial{Core, none, idle("truthful-status")}, reports.Partial, "truthful-status was not exercised"},
		{trial{Standard, own, idle("my-own")}, reports.Partial, "my-own was not exercised"},
		{trial{Standard, none, idle("no-starvation")}, reports.Partial, "no-starvation was not"},
		{trial{Core, waives("scale-up"), nil}, reports.Partial, "converges is waived"},
		{trial{Standard, none, first(func(e *evidence) {
			e.Verdict, e.Waived = reports.Skip, []reports.Violation{{Invariant: "converges"}}
		})}, reports.Partial, "Cut short by a waiver: api-errors."},
		{
			trial{Standard, claims(scenarios.Decommission), nil}, reports.Partial,
			"no scenario of the standard profile: decommission",
		},
		{trial{Standard, claims(scenarios.JoinMarker), nil}, reports.Partial, "one-cluster was not judged"},
		{trial{Standard, none, first(func(e *evidence) { e.NotJudged["bounded-creation"] = "a gap" })}, reports.Partial,
			"bounded-creation was not judged"},
		{trial{Standard, none, first(func(e *evidence) { e.NotJudged["my-own"] = "a gap" })}, reports.Partial,
			"my-own was not judged"},
		{trial{Standard, contract.Contract{Waivers: []contract.Waiver{{Invariant: "goes-quiet", Reason: "it polls"}}}, nil},
			reports.Partial, "goes-quiet is waived: it polls"},
		{trial{Standard, none, each(func(e *evidence) { e.ready.SeenFalse = false })}, reports.Partial, "never seen false"},
		{trial{Standard, none, each(func(e *evidence) { e.ready.SeenTrue = false })}, reports.Partial, "never seen true"},
		{trial{Standard, none, first(verdict(reports.Skip))}, reports.Partial, "Skipped: api-errors."},
		{trial{Standard, none, first(verdict(reports.Inconclusive))}, reports.Partial, "Inconclusive: api-errors."},
		{trial{Standard, none, first(verdict(reports.Error))}, reports.Partial, "Ended in an error: api-errors."},

		{trial{Standard, none, first(verdict(reports.Fail))}, reports.Failure, "Failed: api-errors."},
		{trial{Standard, none, each(verdict(reports.Error))}, reports.Failure, "Ended in an error"},
	} {
		t.Run(string(c.score)+" "+c.shortfall, func(t *testing.T) {
			g := NewWithT(t)
			certificate, err := c.issue(t)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(certificate.Score).To(Equal(c.score))
			if c.shortfall == "" {
				g.Expect(certificate.Shortfalls).To(BeEmpty())
				g.Expect(certificate.Sections).To(HaveEach(HaveField("Score", reports.Success)))
			} else {
				g.Expect(certificate.Shortfalls).To(ConsistOf(ContainSubstring(c.shortfall)))
			}
		})
	}
}

func TestAFailureCountsOnlyAgainstItsSection(t *testing.T) {
	certificate, err := trial{Standard, claims(scenarios.ScaleIn, scenarios.RollingUpdate), each(func(e *evidence) {
		if e.Scenario == "scale-down" {
			e.Verdict = reports.Fail
		}
	})}.issue(t)
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(certificate.Sections).To(HaveExactElements(
		Equal(reports.Section{Name: Core, Score: reports.Success, Scenarios: 12, Passed: 12}),
		And(HaveField("Name", "scale-in"), HaveField("Score", reports.Failure)),
		And(HaveField("Name", "rolling-update"), HaveField("Score", reports.Success)),
	))
	g.Expect(certificate.Skipped).To(And(
		HaveKeyWithValue("rollback", "the target does not claim rollback"),
		HaveKeyWithValue("lost-node", "it is not in the standard profile"),
	))
}

func TestWhatGetsNoCertificate(t *testing.T) {
	for want, spoil := range map[string]func([]evidence) []evidence{
		"a simulator run never certifies":  first(func(e *evidence) { e.header.Cluster = "sim" }),
		"the same target on the same":      first(func(e *evidence) { e.header.Kubernetes = "1.30.0" }),
		"no run began":                     each(func(e *evidence) { e.header = nil }),
		"api-errors has no trace":          first(func(e *evidence) { e.header = nil }),
		"the run of api-errors is missing": func(runs []evidence) []evidence { return runs[1:] },
		"run 13, of api-errors":            func(runs []evidence) []evidence { return append(runs, runs[0]) },
	} {
		NewWithT(t).Expect(trial{Standard, claims(), spoil}.issue(t)).Error().To(MatchError(ContainSubstring(want)))
	}
}

func TestEveryScenarioIsInSomeProfile(t *testing.T) {
	g, all := NewWithT(t), claims(scenarios.Features()...)
	g.Expect(NewPlan(Extended, &all)).To(WithTransform(func(p *Plan) map[string]string { return p.leftOut }, BeEmpty()))

	plan, err := NewPlan(Core, &all)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(plan.Scenarios).To(HaveLen(len(core)))
	g.Expect(slices.ContainsFunc(plan.Scenarios, func(s *scenarios.Scenario) bool { return len(s.Features()) > 0 })).
		To(BeFalse())
}

func TestAProgramNeedNotBeWrittenInGo(t *testing.T) {
	g, script := NewWithT(t), filepath.Join(t.TempDir(), "operator")
	g.Expect(os.WriteFile(script, []byte("abc"), 0o700)).To(Succeed())
	g.Expect(Identify("orders", script, "")).To(Equal(reports.Build{
		Name: "orders", Version: "unknown", Program: "operator",
		Digest: "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
	}))
	g.Expect(Identify("orders", script, "v2")).To(HaveField("Version", "v2"))
	g.Expect(Identify("orders", script+"-absent", "")).Error().To(MatchError(ContainSubstring("is it built?")))
}
