package certify

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// Claim is the part of a certificate that the traces cannot show.
type Claim struct {
	Issued          time.Time
	Operator, Suite reports.Build
	Profile         string
	OwnRBAC         bool
}

// Issue scores the report that is saved in a folder.
func Issue(dir string, claim Claim) (*reports.Certificate, error) {
	report, err := reports.Load(dir)
	if err != nil {
		return nil, err
	}
	runs := make([]evidence, len(report.Runs))
	for i, run := range report.Runs {
		if runs[i], _, err = examine(dir, run); err != nil {
			return nil, err
		}
	}
	return issue(claim, runs)
}

func issue(claim Claim, runs []evidence) (*reports.Certificate, error) {
	header, plan, err := planOf(claim.Profile, runs)
	if err != nil {
		return nil, err
	}
	if plan.digest() != claim.Suite.Digest {
		return nil, fmt.Errorf("its scenarios are not those of this release's %s profile; it says that seatrial %s made it",
			claim.Profile, claim.Suite.Version)
	}
	if err := checkComplete(plan, runs); err != nil {
		return nil, err
	}
	return certify(claim, header, plan, runs), nil
}

// certify makes the certificate of a plan's runs, which are in its order.
func certify(claim Claim, header *trace.Header, plan *Plan, runs []evidence) *reports.Certificate {
	c := &reports.Certificate{
		Format: reports.CertificateFormat, Issued: claim.Issued, Operator: claim.Operator, Suite: claim.Suite,
		Profile: claim.Profile, OwnRBAC: claim.OwnRBAC, Skipped: map[string]string{}, NotJudged: map[string]string{},
	}
	describe(c, header, plan.promises)
	maps.Copy(c.Skipped, plan.leftOut)
	var all reports.Report
	for _, run := range runs {
		all.Runs = append(all.Runs, run.Run)
		c.Runs = append(c.Runs, reports.CertifiedRun{
			Scenario: run.Scenario, Verdict: run.Verdict, Violated: reports.InvariantsOf(run.Violations),
			Waived: reports.InvariantsOf(run.Waived), Dir: run.Dir, Trace: run.digest,
		})
		c.Ready.SeenFalse, c.Ready.SeenTrue = c.Ready.SeenFalse || run.ready.SeenFalse, c.Ready.SeenTrue || run.ready.SeenTrue
		maps.Copy(c.NotJudged, run.NotJudged)
		if run.Verdict == reports.Skip {
			c.Skipped[run.Scenario] = run.Reason
		}
	}
	c.NotExercised, c.Warnings = all.NotExercised(), all.Warnings()
	score(c, plan, runs)
	return c
}

// planOf returns the conditions of the runs, which must be the same for all, and a profile's plan under them.
func planOf(profile string, runs []evidence) (*trace.Header, *Plan, error) {
	var first *trace.Header
	for _, run := range runs {
		switch h := run.header; {
		case h == nil:
		case h.Virtual || h.Cluster != "envtest" && h.Cluster != "kind":
			return nil, nil, fmt.Errorf("%s ran on %s, and a simulator run never certifies", run.Scenario, h.Cluster)
		case first == nil:
			first = h
		case h.Cluster != first.Cluster || h.Kubernetes != first.Kubernetes || h.Controllers != first.Controllers ||
			h.Members != first.Members ||
			h.Resource != first.Resource || !bytes.Equal(h.Promises, first.Promises):
			return nil, nil, fmt.Errorf("%s and %s did not run with the same target on the same cluster",
				first.Scenario, h.Scenario)
		}
	}
	if first == nil {
		return nil, nil, errors.New("no run began")
	}
	var promises contract.Contract
	if err := json.Unmarshal(first.Promises, &promises); err != nil {
		return nil, nil, fmt.Errorf("the promises in the trace's header: %w", err)
	}
	plan, err := NewPlan(profile, &promises)
	return first, plan, err
}

// checkComplete wants one run for each scenario of the plan, in its order, and a trace behind each verdict.
func checkComplete(plan *Plan, runs []evidence) error {
	for _, s := range plan.Scenarios {
		if !slices.ContainsFunc(runs, func(run evidence) bool { return run.Scenario == s.Name }) {
			return fmt.Errorf("the run of %s is missing", s.Name)
		}
	}
	for i, run := range runs {
		if i >= len(plan.Scenarios) || run.Scenario != plan.Scenarios[i].Name {
			return fmt.Errorf("run %d, of %s, has no place there in the %s profile", i+1, run.Scenario, plan.Profile)
		}
		if run.header == nil && run.Verdict != reports.Skip && run.Verdict != reports.Error {
			return fmt.Errorf("the run of %s has no trace", run.Scenario)
		}
	}
	return nil
}
