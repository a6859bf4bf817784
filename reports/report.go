// Package reports holds the results of runs, and writes them as text, JSON, JUnit, Markdown and HTML.
package reports

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reports/store"
)

// Format is the version of report.json.
const Format = 2

// Rules numbers the rules by which runs are judged. Raise it in a release that can judge a stored trace differently,
// so that verify does not take the difference for an edit.
const Rules = 2

// Report is the results of some runs against one target.
type Report struct {
	Format int `json:"format"`
	// Score is that of the certificate beside the report, if there is one.
	Score Score `json:"score,omitempty"`
	// Release is the version of seatrial that made the runs; a merged report may list several. Format 1 has none.
	Release    string `json:"release,omitempty"`
	Target     string `json:"target"`
	Cluster    string `json:"cluster"`
	Kubernetes string `json:"kubernetes,omitempty"`
	// Controllers is "real" on envtest with kube-controller-manager.
	Controllers string `json:"controllers,omitempty"`
	// Clock is that of the runs; a merged report may list both. Format 1 has none.
	Clock Clock `json:"clock,omitempty"`
	// Shard is such as 2/4, if this is one part of the work.
	Shard string `json:"shard,omitempty"`
	Runs  []Run  `json:"runs"`
	// Cells is set in the report of a matrix.
	Cells []Cell `json:"cells,omitempty"`
	// Explored is how many runs a search made; Runs then has only its findings.
	Explored    int          `json:"explored,omitempty"`
	Exploration *Exploration `json:"exploration,omitempty"`
	// Error is what kept the rest of the runs from being made.
	Error string `json:"error,omitempty"`

	// certificate, if set, leads the summary and the overview.
	certificate *Certificate
}

// Verdict sums up a run.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	// Fail means that an invariant was violated.
	Fail Verdict = "fail"
	// Skip means that the target or the cluster lacks what the scenario needs, or that a waiver cut the run short.
	Skip Verdict = "skip"
	// Inconclusive means that a fault never took effect, or a trigger never came.
	Inconclusive Verdict = "inconclusive"
	// Error means that the harness broke, or that the operator failed its first start.
	Error Verdict = "error"
)

// Run is the result of one scenario with one seed.
type Run struct {
	Scenario string  `json:"scenario"`
	Seed     int64   `json:"seed"`
	Verdict  Verdict `json:"verdict"`
	// Rules is the number of the rules that gave the verdict. Save fills it in for a new run.
	Rules int `json:"rules,omitempty"`
	// Needs are the features that the scenario tests.
	Needs []string `json:"needs,omitempty"`
	// Cell is, in a merged report of several targets, clusters or versions, which one this run had.
	Cell string `json:"cell,omitempty"`
	// Seconds is wall time.
	Seconds float64 `json:"seconds"`
	// Dir is the folder of its files, from the report's folder; empty if it has none.
	Dir        string      `json:"dir"`
	Violations []Violation `json:"violations"`
	// Waived holds the violations that the target waives. They never fail a run.
	Waived []Violation `json:"waived,omitempty"`
	// Waivers says which of the target's waivers had a chance in this run, and which of those were needed.
	Waivers WaiverUse `json:"waivers,omitempty"`
	// Clues are what may have kept the cluster from settling: refused requests, unanswered calls, the end of the log.
	Clues []string `json:"clues,omitempty"`
	// Reason explains a skip, an inconclusive run or an error.
	Reason string `json:"reason,omitempty"`
	// Error tells one error from another. It is empty if none cut the run short, and in format 1.
	Error RunError `json:"error,omitzero"`
	// Warnings are what was odd and broke no promise. They change neither the verdict nor the exit status.
	Warnings []Warning `json:"warnings,omitempty"`
	// Judged names the invariants that the run gave a chance to fail.
	Judged []string `json:"judged,omitempty"`
	// NotExercised names the invariants that were checked, and had no chance to fail.
	NotExercised []string `json:"notExercised,omitempty"`
	// NotJudged gives the reason for each invariant that could not be checked.
	NotJudged map[string]string `json:"notJudged,omitempty"`
}

// CutShort reports whether a violation that the target waives kept the run from playing all its steps.
func (r Run) CutShort() bool { return r.Verdict == Skip && len(r.Waived) > 0 }

// Headline is the Reason on one line, without the end of the operator's log.
func (r Run) Headline() string { return firstLine(cmp.Or(r.Error.Message, r.Reason)) }

// Violates reports whether the run violated an invariant, with no waiver.
func (r Run) Violates(invariant string) bool { return slices.Contains(violatedIn(&r), invariant) }

// RunError is the first error of a run.
type RunError struct {
	Code ErrorCode `json:"code"`
	// Message leaves out the end of the operator's log, which the run's Reason may quote.
	Message string `json:"message"`
}

// ErrorCode says what kind of error ended a run.
type ErrorCode string

// The codes.
const (
	// StepRefused means that the API server or a webhook turned down one of the scenario's own writes.
	StepRefused ErrorCode = "step-refused"
	// NotSimulated means that a request asked for what a real API server has, and the simulated one lacks.
	NotSimulated ErrorCode = "not-simulated"
	// Hung means that a goroutine kept virtual time from passing.
	Hung ErrorCode = "hung"
	// OtherError is any other.
	OtherError ErrorCode = "other"
)

// Violation is a broken promise.
type Violation struct {
	Invariant string `json:"invariant"`
	Message   string `json:"message"`
	// Reason is a stable code for the way in which the invariant was broken, such as "scaled-away".
	Reason string `json:"reason,omitempty"`
	// Cause is the operator's write at fault; empty if the fault is that something never happened.
	Cause Cause `json:"cause,omitzero"`
	// After has the kinds of the changes and faults that came before it, such as "grow".
	After []string `json:"after,omitempty"`
	// Waiver is the reason that the target gives for waiving it.
	Waiver string `json:"waiver,omitempty"`
	// Story is the events that led up to it.
	Story []Line `json:"story,omitempty"`
}

// Cause is a sort of request, such as an update of a StatefulSet.
type Cause struct {
	// Verb is the API's, or the method of a call to a member, or "crash".
	Verb string `json:"verb"`
	// Kind is that of the object, or else the resource or the path that was asked for, or what the crash printed.
	Kind string `json:"kind"`
}

// Line is one event of a story.
type Line struct {
	// Seconds counts from the start of the run, on the run's own clock.
	Seconds float64 `json:"seconds"`
	Who     string  `json:"who"`
	What    string  `json:"what"`
	// AtFault marks the write at fault or, where there is none, the moment at which something had not happened.
	AtFault bool `json:"atFault,omitempty"`
}

// Count is how many runs have that verdict.
func (r *Report) Count(verdict Verdict) (n int) {
	for i := range r.Runs {
		if r.Runs[i].Verdict == verdict {
			n++
		}
	}
	return n
}

// AddError notes something that kept runs from being made or saved. err may be nil.
func (r *Report) AddError(err error) {
	if err != nil {
		r.Error = strings.TrimSpace(r.Error + "\n" + err.Error())
	}
}

// ExitStatus is 1 for a violation, else 2 for an error, else 3 if a run was inconclusive or none was made, else 0.
// A search exits 3 only if none of its runs was conclusive or none had a fault, and a matrix goes by its cells.
func (r *Report) ExitStatus() int {
	switch {
	case len(r.Cells) > 0:
		return r.cellsStatus()
	case r.Count(Fail) > 0:
		return 1
	case r.Count(Error) > 0 || r.Error != "":
		return 2
	case r.Exploration != nil:
		if r.Exploration.Inconclusive >= r.Explored || r.Exploration.injectedNothing() {
			return 3
		}
	case r.Count(Inconclusive) > 0 || r.Count(Pass) == 0:
		return 3
	}
	return 0
}

// Save writes report.json, junit.xml, summary.md and index.html into a folder, each whole or not at all.
// Last comes the list of their checksums, and of those of the files that a verdict rests on.
func (r *Report) Save(dir string) error {
	// Readers may loop over these lists without a test for null.
	saved := *r
	saved.Format, saved.Runs = Format, append([]Run{}, r.Runs...)
	names := []string{store.Report, store.JUnit, store.Summary, store.Page}
	for i, run := range saved.Runs {
		saved.Runs[i].Rules, saved.Runs[i].Violations = cmp.Or(run.Rules, Rules), append([]Violation{}, run.Violations...)
		if run.Dir != "" {
			names = append(names, path.Join(run.Dir, store.Trace), path.Join(run.Dir, store.Scenario))
		}
	}
	if r.certificate != nil {
		names = append(names, store.Certificate, store.Badge)
	}
	if err := store.WriteJSON(filepath.Join(dir, store.Report), saved); err != nil {
		return err
	}
	junit, junitErr := r.junit()
	page, pageErr := r.overview()
	if err := cmp.Or(junitErr, pageErr); err != nil {
		return err
	}
	if err := store.Write(dir,
		map[string][]byte{store.JUnit: junit, store.Summary: r.markdown(), store.Page: page}); err != nil {
		return err
	}
	return checksums.List{}.Save(dir, names...)
}

// Load reads the report.json in a folder.
func Load(dir string) (*Report, error) {
	var r Report
	file := filepath.Join(dir, store.Report)
	if err := store.ReadJSON(file, "report", Format, &r); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: this is not the folder of a report, such as reports/out: it has no %s", dir, store.Report)
	} else if err != nil {
		return nil, err
	}
	// An unknown verdict would count as nothing, and could leave the exit status 0.
	verdicts := []Verdict{Pass, Fail, Skip, Inconclusive, Error}
	for i, run := range r.Runs {
		if !slices.Contains(verdicts, run.Verdict) {
			return nil, fmt.Errorf("%s: run %d: %w", file, i+1, suggest.Unknown("verdict", run.Verdict, verdicts))
		}
		if r.Format == 1 {
			r.Runs[i].Rules = 1
		}
	}
	return &r, nil
}
