package merge

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// joinSearches adds up what was covered, and groups each cell's findings anew, since shards find the same bugs.
func joinSearches(joined *reports.Report, parts []part, several bool) ([]entry, error) {
	sum := &reports.Exploration{Seed: parts[0].Exploration.Seed, Coverage: []reports.Coverage{},
		Findings: []reports.Finding{}}
	joined.Exploration = sum
	cases := map[string][]finding.Case{}
	var broken []entry
	for _, p := range parts {
		if p.Exploration == nil {
			continue
		}
		joined.Explored += p.Explored
		addUp(sum, p.Exploration)
		for _, run := range p.Runs {
			e := p.locate(run, several)
			if run.Verdict != reports.Fail {
				if !slices.ContainsFunc(broken, func(earlier entry) bool { return run.Dir != "" && earlier.run.Dir == e.run.Dir }) {
					broken = append(broken, e)
				}
				continue
			}
			c, err := p.caseOf(run)
			if err != nil {
				return nil, err
			}
			c.Run, c.Folder = e.run, e.from
			cases[e.run.Cell] = append(cases[e.run.Cell], c)
		}
	}
	var entries []entry
	for _, cell := range slices.Sorted(maps.Keys(cases)) {
		findings, kept := finding.Group(cases[cell])
		sum.Findings = append(sum.Findings, findings...)
		for _, c := range kept {
			entries = append(entries, entry{run: c.Run, from: c.Folder})
		}
	}
	return append(entries, broken...), nil
}

func addUp(sum, e *reports.Exploration) {
	sum.Seconds, sum.States = max(sum.Seconds, e.Seconds), max(sum.States, e.States)
	sum.Inconclusive += e.Inconclusive
	sum.Errors += e.Errors
	sum.Repeated += e.Repeated
	sum.Waived += e.Waived
	if e.Injected != nil {
		sum.Injected = new(ptr.Deref(sum.Injected, 0) + *e.Injected)
	}
	for _, field := range e.Fields {
		sum.Fields = reports.AddField(sum.Fields, field)
	}
	for _, c := range e.Code {
		i := slices.IndexFunc(sum.Code, func(have reports.PackageCoverage) bool { return have.Package == c.Package })
		if i < 0 {
			sum.Code = append(sum.Code, c)
		} else if c.Reached > sum.Code[i].Reached {
			sum.Code[i] = c
		}
	}
	sum.Warnings.Join(e.Warnings)
	sum.Waivers.Join(e.Waivers)
	for _, c := range e.Coverage {
		i := slices.IndexFunc(sum.Coverage, func(have reports.Coverage) bool { return have.Kind == c.Kind })
		if i < 0 {
			i, sum.Coverage = len(sum.Coverage), append(sum.Coverage, reports.Coverage{Kind: c.Kind})
		}
		sum.Coverage[i].Tried += c.Tried
		sum.Coverage[i].Left += c.Left
		sum.Coverage[i].Equivalent += c.Equivalent
	}
}

// caseOf gives a finding's failures to its first example, and ties the others to that.
func (p part) caseOf(run reports.Run) (finding.Case, error) {
	scenario, err := scenarios.Load(filepath.Join(p.dir, run.Dir, store.Scenario))
	if err != nil {
		return finding.Case{}, err
	}
	for _, found := range p.Exploration.Findings {
		if i := slices.IndexFunc(found.Examples, func(e reports.Example) bool { return e.Dir == run.Dir }); i >= 0 {
			c := finding.Case{
				Steps: scenario.Steps, Example: found.Examples[i], Symptom: finding.Symptom{Reason: found.Examples[0].Dir},
			}
			if i == 0 {
				c.Failures = found.Failures
			}
			return c, nil
		}
	}
	return finding.Case{}, fmt.Errorf("%s: no finding has the run %s", filepath.Join(p.dir, store.Report),
		cmp.Or(run.Dir, run.Scenario))
}
