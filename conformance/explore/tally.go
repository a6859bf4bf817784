package explore

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/reports"
)

const (
	// mostErrors is how many runs that ended in different errors are reported.
	mostErrors = 5
	// mostShrinks is how many failures with one symptom are shrunk, in search of a shorter or a surer example.
	mostShrinks = 3
)

// tally is what the results so far come to.
type tally struct {
	explored, inconclusive, errors int
	broken                         []*trial
	witnesses                      []*witness
	warnings                       reports.Warnings
	// failures counts them by their first symptom, and shrinks those that were shrunk.
	shrinks, failures map[string]int
}

// hopeless reports whether every run has ended in an error, as they do if the operator cannot start.
func (t *tally) hopeless() bool { return t.errors >= mostErrors && t.errors == t.explored }

func (s *Search) judge(ctx context.Context, t *trial, shrunk chan<- *witness) {
	if t.run.Verdict == "" || t.borrowed || s.enough {
		t.discard()
		s.cut(t)
		return
	}
	s.explored++
	s.warnings.Add(t.run)
	s.tried[t.kind]++
	s.progress.explored.Add(1)
	switch verdict := t.run.Verdict; {
	case verdict == reports.Pass:
	case verdict == reports.Fail:
		s.progress.failures.Add(1)
		s.triage(ctx, t, shrunk)
	// A change that the search thought up may be one that the resource's schema or webhook forbids.
	case verdict != reports.Error, t.kind != undisturbedKind && strings.Contains(t.run.Reason, "the API server refused"):
		s.inconclusive++
		t.discard()
	default:
		s.errors++
		if len(s.broken) < mostErrors && !slices.ContainsFunc(s.broken, func(b *trial) bool { return errorOf(b) == errorOf(t) }) {
			s.broken = append(s.broken, t)
		} else {
			t.discard()
		}
	}
}

// cut notes a trial of this shard's that was begun and has no result.
func (s *Search) cut(t *trial) {
	if !t.borrowed {
		s.unfinished[t.kind]++
	}
}

func errorOf(t *trial) string {
	line, _, _ := strings.Cut(t.run.Reason, "\n")
	line, _, _ = strings.Cut(line, "; its log")
	return unnumbered(line)
}

// triage shrinks a failure for each of its symptoms that is new, or that it may show better.
func (s *Search) triage(ctx context.Context, t *trial, shrunk chan<- *witness) {
	var pursued []reports.Violation
	for _, v := range t.run.Violations {
		symptom := symptomOf(v)
		best, known := s.bestFor(symptom), s.shrinks[symptom]
		if best == nil && known == 0 || best != nil && known < mostShrinks && s.Virtual && (!best.sure || len(t.scenario.Steps) < len(best.scenario.Steps)) {
			if best == nil && s.Found != nil {
				s.Found(t.run, v.Invariant, s.explored)
			}
			s.shrinks[symptom]++
			pursued = append(pursued, v)
		}
	}
	s.failures[symptomOf(t.run.Violations[0])]++
	if len(pursued) == 0 {
		t.discard()
		return
	}
	s.progress.shrinking.Add(int64(len(pursued)))
	found := s.explored
	go func() {
		var last *witness
		for _, v := range pursued {
			// Violations that come together often shrink together.
			if last == nil || !last.shows(symptomOf(v)) {
				last = s.shrink(ctx, t, v)
				last.example.FoundAfter, last.example.Seconds = found, time.Since(s.start).Seconds()
			}
			w := *last
			w.symptom = symptomOf(v)
			shrunk <- &w
		}
	}()
}

// bestFor returns the best witness that shows a symptom, or was shrunk from a failure that did; or nil.
func (s *Search) bestFor(symptom string) *witness {
	var best *witness
	for _, w := range s.witnesses {
		if w.shows(symptom) && (best == nil || w.beats(best)) {
			best = w
		}
	}
	return best
}

// conclude moves the files of the findings into place, and fills in the report.
func (s *Search) conclude(report *reports.Report) error {
	s.learn(0)
	cases := make([]Case, len(s.witnesses))
	for i, w := range s.witnesses {
		cases[i] = Case{Run: w.run, Steps: w.scenario.Steps, Example: w.example, Folder: w.folder, Symptom: w.symptom}
	}
	for symptom, n := range s.failures {
		if i := slices.Index(s.witnesses, s.bestFor(symptom)); i >= 0 {
			cases[i].Failures += n
		}
	}
	findings, kept := Group(cases)
	for _, t := range s.broken {
		kept = append(kept, Case{Run: t.run, Folder: t.folder})
	}
	var err error
	for _, c := range kept {
		report.Runs = append(report.Runs, c.Run)
		if c.Run.Dir != "" {
			err = errors.Join(err, CopyFolder(filepath.Join(c.Folder, c.Run.Dir), filepath.Join(s.Out, c.Run.Dir)))
		}
	}
	report.Explored = s.explored
	report.Exploration = &reports.Exploration{
		Seed: s.Seed, Seconds: time.Since(s.start).Seconds(), Inconclusive: s.inconclusive, Errors: s.errors,
		Repeated: int(s.progress.extra.Load()), States: len(s.states), Coverage: s.coverage(), Findings: findings,
		Warnings: s.warnings,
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
	for _, name := range append(names, pairKind, randomKind) {
		c := reports.Coverage{Kind: name, Tried: s.tried[name], Left: left[name] + s.unfinished[name], Equivalent: s.systematic.equivalent[name]}
		if name == randomKind {
			c.Left = 0
		}
		if c != (reports.Coverage{Kind: name}) {
			coverage = append(coverage, c)
		}
	}
	return coverage
}
