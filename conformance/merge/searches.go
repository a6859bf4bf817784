package merge

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/conformance/explore"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// joinSearches adds up what was covered, and groups each cell's findings anew, since shards find the same bugs.
func joinSearches(joined *reports.Report, parts []part, several bool) ([]entry, error) {
	sum := &reports.Exploration{Seed: parts[0].Exploration.Seed, Coverage: []reports.Coverage{}, Findings: []reports.Finding{}}
	joined.Exploration = sum
	cases := map[string][]explore.Case{}
	var broken []entry
	for _, p := range parts {
		if p.Exploration == nil {
			continue
		}
		joined.Explored += p.Explored
		addUp(sum, p.Exploration)
		for _, run := range p.Runs {
			e := p.place(run, several)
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
		findings, kept := explore.Group(cases[cell])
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
	sum.Warnings.Join(e.Warnings)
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
func (p part) caseOf(run reports.Run) (explore.Case, error) {
	scenario, err := scenarios.Load(filepath.Join(p.dir, run.Dir, "scenario.yaml"))
	if err != nil {
		return explore.Case{}, err
	}
	for _, finding := range p.Exploration.Findings {
		if i := slices.IndexFunc(finding.Examples, func(e reports.Example) bool { return e.Dir == run.Dir }); i >= 0 {
			c := explore.Case{Steps: scenario.Steps, Example: finding.Examples[i], Symptom: finding.Examples[0].Dir}
			if i == 0 {
				c.Failures = finding.Failures
			}
			return c, nil
		}
	}
	return explore.Case{}, fmt.Errorf("%s: no finding has the run %s", filepath.Join(p.dir, "report.json"), cmp.Or(run.Dir, run.Scenario))
}
