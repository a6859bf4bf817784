package certify

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	reportFile      = "report.json"
	certificateFile = "certificate.json"
	badgeFile       = "badge.svg"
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

	dir  string
	sums checksums.List
}

// Verify checks the files in a folder against their hashes, and each verdict and the score against the traces.
// The error is for a folder that holds no report that it can read.
func Verify(dir string) (*Verification, error) {
	report, err := reports.Load(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: this is not the folder of a report, such as reports/out: it has no %s", dir, reportFile)
	} else if err != nil {
		return nil, err
	}
	v := &Verification{Report: report, dir: dir}
	v.sums, err = checksums.Load(dir)
	v.note(err)
	v.Problems = append(v.Problems, v.sums.Check(dir)...)
	v.wantListed(reportFile)

	runs, readable := make([]evidence, len(report.Runs)), true
	for i, run := range report.Runs {
		runs[i], err = v.checkRun(run)
		v.note(err)
		readable = readable && err == nil
	}
	if v.Certificate, err = reports.LoadCertificate(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.note(err)
	}
	if v.Certificate != nil && v.wantListed(certificateFile) && readable {
		v.checkCertificate(runs)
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
	name := path.Join(run.Dir, traceFile)
	v.wantListed(name)
	v.wantListed(path.Join(run.Dir, scenarioFile))
	scenario, err := scenarios.Load(filepath.Join(v.dir, run.Dir, scenarioFile))
	switch {
	case err != nil:
		return e, err
	case t != nil:
		v.Judged++
		for _, difference := range disagreements(v.Report, run, scenario, t) {
			v.problem(name, "%s", difference)
		}
	case run.Verdict == reports.Error:
		v.Unrecorded++
	default:
		v.problem(name, "the file is empty, and the report says %s", run.Verdict)
	}
	return e, nil
}

func (v *Verification) checkCertificate(runs []evidence) {
	c := v.Certificate
	again, err := issue(Claim{Issued: c.Issued, Operator: c.Operator, Suite: c.Suite, Profile: c.Profile, OwnRBAC: c.OwnRBAC}, runs)
	if err != nil {
		v.problem(certificateFile, "%v", err)
		return
	}
	if again.Score != c.Score {
		v.problem(certificateFile, "the score is %s, and the traces give %s", c.Score, again.Score)
	}
	stated, derived := keysOf(c), keysOf(again)
	all := maps.Clone(stated)
	maps.Copy(all, derived)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if key != "score" && !bytes.Equal(stated[key], derived[key]) {
			v.problem(certificateFile, "%q is not what the report and the traces give", key)
		}
	}
	if badge, err := os.ReadFile(filepath.Join(v.dir, badgeFile)); err != nil {
		v.note(err)
	} else if !bytes.Equal(badge, again.Badge()) {
		v.problem(badgeFile, "this is not the badge of the certificate")
	}
	catalog, err := scenarios.Catalog()
	v.note(err)
	for _, run := range runs {
		i := slices.IndexFunc(catalog, func(s *scenarios.Scenario) bool { return s.Name == run.Scenario })
		name := path.Join(run.Dir, scenarioFile)
		if saved, err := os.ReadFile(filepath.Join(v.dir, name)); run.Dir != "" && i >= 0 && err == nil && !bytes.Equal(saved, catalog[i].YAML()) {
			v.problem(name, "this is not the catalogue's %s", run.Scenario)
		}
	}
}

func keysOf(c *reports.Certificate) map[string]json.RawMessage {
	keys := map[string]json.RawMessage{}
	data, _ := json.Marshal(c) // it holds only what JSON gave, or can take
	_ = json.Unmarshal(data, &keys)
	return keys
}
