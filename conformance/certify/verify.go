package certify

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/internal/release"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
	"github.com/seatrial/seatrial/scenarios"
)

// Verification is what was found in a report's folder.
type Verification struct {
	Report *reports.Report
	// Certificate is nil if the folder has none.
	Certificate *reports.Certificate
	// Judged counts the traces that were judged again, and Unrecorded the verdicts that have none behind them.
	Judged, Unrecorded int
	// Problems are the ways in which the files disagree.
	Problems []error
	// Differences are the ways in which this release judges the runs of another differently. They are no problems.
	Differences []string

	dir  string
	sums checksums.List
}

// Verify checks the files in a folder against their hashes, and each verdict and the score against the traces.
// The error is for a folder that holds no report that it can read.
func Verify(dir string) (*Verification, error) {
	report, err := reports.Load(dir)
	if err != nil {
		return nil, err
	}
	v := &Verification{Report: report, dir: dir}
	v.sums, err = checksums.Load(dir)
	v.note(err)
	v.Problems = append(v.Problems, v.sums.Check(dir)...)
	v.wantListed(store.Report)
	if v.sums[store.JUnit] != "" {
		v.note(report.CheckJUnit(dir))
	}

	runs, readable := make([]evidence, len(report.Runs)), true
	for i, run := range report.Runs {
		runs[i], err = v.checkRun(run)
		v.note(err)
		readable = readable && err == nil
	}
	if v.Certificate, err = reports.LoadCertificate(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.note(err)
	}
	if v.Certificate != nil && v.wantListed(store.Certificate) && readable {
		if err := v.checkCertificate(runs); err != nil {
			v.problem(store.Certificate, "%v", err)
		}
	}
	return v, nil
}

func (v *Verification) note(err error) {
	// Check has named each listed file that is missing.
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		if name, err := filepath.Rel(v.dir, missing.Path); err == nil && v.sums[filepath.ToSlash(name)] != "" {
			return
		}
	}
	if err != nil {
		v.Problems = append(v.Problems, err)
	}
}

func (v *Verification) problem(name, format string, args ...any) {
	v.note(fmt.Errorf("%s: %s", filepath.Join(v.dir, name), fmt.Sprintf(format, args...)))
}

func (v *Verification) differs(format string, args ...any) {
	v.Differences = append(v.Differences, fmt.Sprintf(format, args...))
}

// MadeBy names the release that made the folder.
func (v *Verification) MadeBy() string {
	switch {
	case v.Report.Release != "":
		return "seatrial " + v.Report.Release
	case v.Certificate != nil && v.Certificate.Suite.Version != release.Unknown:
		return "seatrial " + v.Certificate.Suite.Version
	}
	return "seatrial " + release.Unnamed
}

func (v *Verification) wantListed(name string) bool {
	listed := v.sums == nil || v.sums[name] != ""
	if !listed {
		v.problem(name, "%s does not list the file: it is from another report, or the list was changed", checksums.File)
	}
	return listed
}

// checkRun returns an error only if the run's files cannot be read.
func (v *Verification) checkRun(run reports.Run) (evidence, error) {
	e, t, err := examine(v.dir, run)
	if err != nil {
		return e, err
	}
	if run.Dir == "" {
		if run.Verdict != reports.Skip {
			v.Unrecorded++
		}
		return e, nil
	}
	name := path.Join(run.Dir, store.Trace)
	v.wantListed(name)
	v.wantListed(path.Join(run.Dir, store.Scenario))
	file := filepath.Join(v.dir, run.Dir, store.Scenario)
	if e.scenarioFile, err = os.ReadFile(file); err == nil {
		e.scenario, err = scenarios.Parse(file, e.scenarioFile)
	}
	switch {
	case err != nil:
		return e, err
	case t != nil:
		v.Judged++
		v.checkTrace(name, &e, t)
	case run.Verdict == reports.Error:
		v.Unrecorded++
	default:
		v.problem(name, "the file is empty, and the report says %s", run.Verdict)
	}
	return e, nil
}
