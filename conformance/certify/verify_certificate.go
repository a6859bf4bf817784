package certify

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/internal/release"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// recordedKeys are those of a certificate that only repeat its report and its traces, in every format.
var recordedKeys = []string{"cluster", "kubernetes", "simulated", "timeouts", "waivers", "notJudged", "runs"}

func (v *Verification) checkCertificate(runs []evidence) error {
	c := v.Certificate
	if badge, err := os.ReadFile(filepath.Join(v.dir, store.Badge)); err != nil {
		v.note(err)
	} else if !bytes.Equal(badge, c.Badge()) {
		v.problem(store.Badge, "this is not the badge of the certificate")
	}
	if v.Report.Format > 1 && v.Report.Score != c.Score {
		v.problem(store.Report, "its score is not the certificate's")
	}
	header, plan, err := planOf(c.Profile, runs)
	if err != nil {
		return err
	}
	claim := Claim{Issued: c.Issued, Operator: c.Operator, Suite: c.Suite, Profile: c.Profile, OwnRBAC: c.OwnRBAC}
	otherScenarios := c.Suite.Digest != plan.digest() && c.Suite.Version != release.Version()
	if c.Format == reports.CertificateFormat && !otherScenarios && !slices.ContainsFunc(runs, evidence.hasOtherRules) {
		return v.issueAgain(claim, plan, runs)
	}

	stored, err := v.storedPlan(plan, runs)
	if err != nil {
		return err
	}
	recorded := certify(claim, header, stored, runs)
	v.compareKeys(recorded, recordedKeys)
	if c.Ready.Condition != recorded.Ready.Condition {
		v.problem(store.Certificate, `"ready" is not what the report and the traces give`)
	}
	if c.Format > 1 {
		v.compareKeys(recorded, []string{"promisedTimeouts", "budget", "settings", "notExercised", "warnings"})
	}
	if !scoreFits(c) {
		v.problem(store.Certificate, "the score is %s, which no release gives for its runs and shortfalls", c.Score)
	}
	judgedToday := slices.Clone(runs)
	for i := range judgedToday {
		judgedToday[i].Run = runs[i].today
	}
	if today := certify(claim, header, stored, judgedToday); today.Score != c.Score {
		v.differs("the certificate's score is %s, and this release would give these runs %s", c.Score, today.Score)
	}
	if c.Suite.Digest != plan.digest() {
		v.differs("this release's %s profile has other scenarios", c.Profile)
	}
	return nil
}

// issueAgain is for a certificate that this release would make in the same way.
func (v *Verification) issueAgain(claim Claim, plan *Plan, runs []evidence) error {
	again, err := issue(claim, runs)
	if err != nil {
		return err
	}
	if again.Score != v.Certificate.Score {
		v.problem(store.Certificate, "the score is %s, and the traces give %s", v.Certificate.Score, again.Score)
	}
	keys := keysOf(v.Certificate)
	maps.Copy(keys, keysOf(again))
	delete(keys, "score")
	v.compareKeys(again, slices.Sorted(maps.Keys(keys)))
	for i, run := range runs {
		if run.Dir != "" && !bytes.Equal(run.scenarioFile, plan.Scenarios[i].YAML()) {
			v.problem(path.Join(run.Dir, store.Scenario), "this is not the catalog's %s", run.Scenario)
		}
	}
	return nil
}

// storedPlan returns the plan of the scenarios in the folder, and checks them against the certificate's digest.
func (v *Verification) storedPlan(today *Plan, runs []evidence) (*Plan, error) {
	plan := &Plan{Profile: today.Profile, promises: today.promises}
	var files []byte
	whole := true
	for _, run := range runs {
		s := run.scenario
		// A skipped run stores no scenario, and then the digest cannot be made again.
		if s == nil {
			s, whole = &scenarios.Scenario{Name: run.Scenario}, false
			for _, feature := range run.Needs {
				s.Needs = append(s.Needs, scenarios.Feature(feature))
			}
		}
		plan.Scenarios, files = append(plan.Scenarios, s), append(files, run.scenarioFile...)
	}
	if whole && checksums.Of(files) != v.Certificate.Suite.Digest {
		return nil, fmt.Errorf("the digest of its scenarios is not that of the %s files in the folder", store.Scenario)
	}
	return plan, checkComplete(plan, runs)
}

// scoreFits holds a certificate to what has been true of the score in every release.
func scoreFits(c *reports.Certificate) bool {
	counts := map[reports.Verdict]int{}
	for _, run := range c.Runs {
		counts[run.Verdict]++
	}
	switch {
	case counts[reports.Fail] > 0 || counts[reports.Pass] == 0:
		return c.Score == reports.Failure
	case len(c.Shortfalls) > 0:
		return c.Score == reports.Partial
	}
	return c.Score == reports.Success && counts[reports.Pass] == len(c.Runs) && c.Ready.SeenFalse && c.Ready.SeenTrue &&
		!slices.ContainsFunc(c.Sections, func(s reports.Section) bool { return s.Score != reports.Success })
}

func (v *Verification) compareKeys(again *reports.Certificate, keys []string) {
	stated, derived := keysOf(v.Certificate), keysOf(again)
	for _, key := range keys {
		if !bytes.Equal(stated[key], derived[key]) {
			v.problem(store.Certificate, "%q is not what the report and the traces give", key)
		}
	}
}

func keysOf(c *reports.Certificate) map[string]json.RawMessage {
	keys := map[string]json.RawMessage{}
	data, _ := json.Marshal(c) // it holds only what JSON gave, or can take
	_ = json.Unmarshal(data, &keys)
	return keys
}
