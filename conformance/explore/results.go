package explore

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/codecover"
	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

const (
	// maxErrors is how many runs that ended in different errors are reported.
	maxErrors = 5
	// maxShrinks is how many failures with one symptom are shrunk, in search of a shorter or a surer example.
	maxShrinks = 3
)

// results is what the runs so far come to.
type results struct {
	explored, inconclusive, errors int
	// injected counts the runs in which a fault took effect, and excused those that failed only as a waiver allows.
	injected, excused int
	waived            []waived
	code              codecover.Total
	broken            []*trial
	counterexamples   []*counterexample
	warnings          reports.Warnings
	waiverUse         reports.WaiverUse
	// failures counts them by their first symptom, and shrinks those that were shrunk.
	shrinks, failures map[finding.Symptom]int
}

// hopeless reports whether every run has ended in an error, as they do if the operator cannot start.
func (t *results) hopeless() bool { return t.errors >= maxErrors && t.errors == t.explored }

// unwaived returns those of a trial's violations that no waiver covers.
func (t *results) unwaived(of *trial) []reports.Violation {
	return slices.DeleteFunc(slices.Clone(of.run.Violations), func(v reports.Violation) bool {
		// The target's waivers say themselves which of the named scenarios they cover.
		return of.kind != undisturbedKind &&
			slices.ContainsFunc(t.waived, func(w waived) bool { return w.covers(v, of.scenario.Steps) })
	})
}

func (s *Search) judge(ctx context.Context, t *trial, shrunk chan<- *counterexample) {
	for i := 0; t.kind == undisturbedKind && i < len(t.run.Waived); i++ {
		s.waived = append(s.waived, waived{finding.SymptomOf(t.run.Waived[i]), finding.Trigger(t.scenario.Steps)})
	}
	if t.run.Verdict == "" || t.borrowed || s.enough {
		discard(t)
		if !t.borrowed {
			s.unfinished[t.kind]++
		}
		return
	}
	s.explored++
	// The list of fields says which changes were refused.
	remarks := t.run
	remarks.Warnings = slices.DeleteFunc(slices.Clone(remarks.Warnings), func(w reports.Warning) bool {
		return t.kind != undisturbedKind && w.Kind == invariants.RefusedChange
	})
	s.warnings.Add(remarks)
	s.waiverUse.Join(t.run.Waivers)
	s.tried[t.kind]++
	s.progress.explored.Add(1)
	switch verdict, violations := t.run.Verdict, s.unwaived(t); {
	case len(violations) > 0:
		s.progress.failures.Add(1)
		s.triage(ctx, t, violations, shrunk)
	case verdict == reports.Fail, verdict == reports.Pass && len(t.run.Waived) > 0, t.run.CutShort():
		s.excused++
		discard(t)
	case verdict == reports.Pass:
	// A change that the search thought up may be one that the resource's schema or webhook forbids, or that leads the
	// operator to something which is not simulated.
	case verdict != reports.Error,
		t.kind != undisturbedKind && (t.run.Error.Code == reports.StepRefused || t.run.Error.Code == reports.NotSimulated):
		s.inconclusive++
		discard(t)
	default:
		s.errors++
		if len(s.broken) < maxErrors &&
			!slices.ContainsFunc(s.broken, func(b *trial) bool { return errorOf(b) == errorOf(t) }) {
			s.broken = append(s.broken, t)
		} else {
			discard(t)
		}
	}
}

func errorOf(t *trial) string { return probe.Unnumbered(t.run.Headline()) }

// triage shrinks a failure for each of its symptoms that is new, or that it may show better.
func (s *Search) triage(ctx context.Context, t *trial, violations []reports.Violation, shrunk chan<- *counterexample) {
	var pursued []reports.Violation
	for _, v := range violations {
		symptom := finding.SymptomOf(v)
		best, known := s.bestFor(symptom), s.shrinks[symptom]
		if best == nil && known == 0 || best != nil && known < maxShrinks && s.virtual &&
			(!best.sure || len(t.scenario.Steps) < len(best.scenario.Steps)) {
			if best == nil && s.Found != nil {
				s.Found(t.run, v.Invariant, s.explored)
			}
			s.shrinks[symptom]++
			pursued = append(pursued, v)
		}
	}
	s.failures[finding.SymptomOf(violations[0])]++
	if len(pursued) == 0 {
		discard(t)
		return
	}
	s.progress.shrinking.Add(int64(len(pursued)))
	found := s.explored
	go func() {
		var last *counterexample
		for _, v := range pursued {
			// Violations that come together often shrink together.
			if last == nil || !last.shows(finding.SymptomOf(v)) {
				last = s.shrink(ctx, t, v)
				last.example.FoundAfter, last.example.Seconds = found, time.Since(s.start).Seconds()
			}
			w := *last
			w.symptom = finding.SymptomOf(v)
			shrunk <- &w
		}
	}()
}

// bestFor returns the best counterexample that shows a symptom, or was shrunk from a failure that did; or nil.
func (s *Search) bestFor(symptom finding.Symptom) *counterexample {
	var best *counterexample
	for _, w := range s.counterexamples {
		if w.shows(symptom) && (best == nil || w.beats(best)) {
			best = w
		}
	}
	return best
}

// finish moves the files of the findings into place, and fills in the report.
func (s *Search) finish(report *reports.Report) error {
	s.learn(0)
	cases := make([]finding.Case, len(s.counterexamples))
	for i, w := range s.counterexamples {
		cases[i] = finding.Case{Run: w.run, Steps: w.scenario.Steps, Example: w.example, Folder: w.folder, Symptom: w.symptom}
	}
	for symptom, n := range s.failures {
		if i := slices.Index(s.counterexamples, s.bestFor(symptom)); i >= 0 {
			cases[i].Failures += n
		}
	}
	findings, kept := finding.Group(cases)
	for _, t := range s.broken {
		kept = append(kept, finding.Case{Run: t.run, Folder: t.folder})
	}
	var err error
	for _, c := range kept {
		report.Runs = append(report.Runs, c.Run)
		if c.Run.Dir != "" {
			err = errors.Join(err, store.CopyRun(filepath.Join(c.Folder, c.Run.Dir), filepath.Join(s.Out, c.Run.Dir)))
		}
	}
	report.Explored = s.explored
	report.Exploration = &reports.Exploration{
		Seed: s.Seed, Seconds: time.Since(s.start).Seconds(), Inconclusive: s.inconclusive, Errors: s.errors,
		Repeated: int(s.progress.extra.Load()), States: len(s.states), Coverage: s.coverage(), Findings: findings,
		Warnings: s.warnings, Injected: &s.injected, Waived: s.excused, Code: s.code.Packages(),
		Fields: s.fieldSearch.tried, Waivers: s.waiverUse,
	}
	return err
}

func (s *Search) coverage() []reports.Coverage {
	names := []string{undisturbedKind}
	for _, k := range kinds {
		names = append(names, k.name)
	}
	var coverage []reports.Coverage
	left := s.systematic.left()
	left[fieldKind] = len(s.fieldSearch.untried) + len(s.fieldSearch.further)
	for _, name := range append(names, pairKind, fieldKind, randomKind) {
		c := reports.Coverage{Kind: name, Tried: s.tried[name], Left: left[name] + s.unfinished[name],
			Equivalent: s.systematic.equivalent[name]}
		if name == randomKind {
			c.Left = 0
		}
		if c != (reports.Coverage{Kind: name}) {
			coverage = append(coverage, c)
		}
	}
	return coverage
}
