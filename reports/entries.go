package reports

import (
	"fmt"
	"slices"
	"strings"
)

// An entry of the overview sums up the runs that one cell has of a scenario, a feature or an invariant.

func scenarioEntry(_ string, runs []*Run) entry {
	worst := slices.MinFunc(runs, byGravity)
	e := entry{Class: string(worst.Verdict), Word: string(worst.Verdict), Page: worst.page()}
	notes := violatedIn(worst)
	for _, name := range waivedIn(worst) {
		notes = append(notes, name+" waived")
	}
	if headline := firstLine(worst.Reason); headline != "" {
		notes = append(notes, cut(headline, spanBytes))
	}
	if len(runs) > 1 {
		notes = append(notes, fmt.Sprintf("%d of %d seeds", count(runs, worst.Verdict), len(runs)))
	}
	e.Note = commas(notes)
	return e
}

func featuresOf(run *Run) []string {
	if len(run.Needs) == 0 {
		return []string{"(none needed)"}
	}
	return run.Needs
}

func featureEntry(_ string, runs []*Run) entry {
	worst := slices.MinFunc(runs, byGravity)
	e := entry{Class: string(worst.Verdict), Word: string(worst.Verdict), Note: "not tested"}
	skipped := count(runs, Skip)
	if skipped < len(runs) {
		e.Note = fmt.Sprintf("%d of %d passed", count(runs, Pass), len(runs)-skipped)
		if skipped > 0 {
			e.Note += fmt.Sprintf(", %d skipped", skipped)
		}
	}
	return e
}

func invariantEntry(name string, runs []*Run) entry {
	among := func(names func(*Run) []string) []*Run {
		return where(runs, func(run *Run) bool { return slices.Contains(names(run), name) })
	}
	judged := len(among(func(run *Run) []string { return run.Judged }))
	found := func(class, word string, in []*Run) entry {
		return entry{
			Class: class, Word: word, Page: in[0].page(), Note: fmt.Sprintf("in %d of %d", len(in), max(judged, len(in))),
		}
	}
	switch violated, waived := among(violatedIn), among(waivedIn); {
	case len(violated) > 0:
		return found(string(Fail), "violated", violated)
	case len(waived) > 0:
		return found("waived", "waived", waived)
	case judged == 0 && len(among(func(run *Run) []string { return run.NotExercised })) > 0:
		return entry{Class: string(Skip), Word: "not exercised", Note: "no run gave it a chance to fail"}
	case judged == 0:
		return entry{Class: string(Skip), Word: "not judged", Note: runs[0].NotJudged[name]}
	}
	note := "in " + countRuns(judged)
	if n := len(among(func(run *Run) []string { return run.NotExercised })); n > 0 {
		note += fmt.Sprintf(", not exercised in %d", n)
	}
	if n := len(among(notJudgedIn)); n > 0 {
		note += fmt.Sprintf(", not judged in %d", n)
	}
	return entry{Class: string(Pass), Word: "held", Note: note}
}

func count(runs []*Run, verdict Verdict) int {
	return len(where(runs, func(run *Run) bool { return run.Verdict == verdict }))
}

func commas(names []string) string { return strings.Join(names, ", ") }
