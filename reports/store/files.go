// Package store owns the folder of a report: the names of its files, and who may write there.
//
// It serves seatrial's own commands, and is not a stable API.
// docs/reference/reports.md describes the folder, which is stable.
package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/checksums"
)

// The files of a report. A run's folder has a Page too.
const (
	// Report is written first and taken away last, since it vouches for the files beside it.
	Report      = "report.json"
	JUnit       = "junit.xml"
	Summary     = "summary.md"
	Page        = "index.html"
	Certificate = "certificate.json"
	Badge       = "badge.svg"
)

// The files of a run.
const (
	Scenario = "scenario.yaml"
	Trace    = "trace.jsonl"
	Log      = "operator.log"
	Origin   = "run.json"
)

// RunDir is the folder of a run, from that of its report.
func RunDir(scenario string, seed int64) string { return fmt.Sprintf("runs/%s-%d", scenario, seed) }

// Write writes files into a folder, each whole or not at all.
func Write(dir string, files map[string][]byte) (err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err = cmp.Or(err, atomicfile.Write(filepath.Join(dir, name), files[name]))
	}
	return err
}

// WriteJSON writes a value as indented JSON, whole or not at all.
func WriteJSON(file string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return atomicfile.Write(file, text.Bytes())
}

// ReadJSON reads a file whose format must be from 1 to latest. Errors call its content by the noun.
func ReadJSON(file, noun string, latest int, value any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var head struct{ Format int }
	_ = json.Unmarshal(data, &head) // decoding the value meets the same error
	// A later format may have changed the other fields, so its number is judged first.
	switch err := json.Unmarshal(data, value); {
	case head.Format > latest:
		return fmt.Errorf("%s: the %s has format %d, and this release reads up to %d", file, noun, head.Format, latest)
	case err != nil:
		return fmt.Errorf("%s: %w", file, err)
	case head.Format < 1:
		return fmt.Errorf("%s: this is not a %s: it has no format", file, noun)
	}
	return nil
}

// CheckSums returns an error if a folder has no list of checksums, or a listed file is missing or has changed.
func CheckSums(dir string) error {
	sums, err := checksums.Load(dir)
	return errors.Join(append(sums.Check(dir), err)...)
}

// CopyRun copies a run's files over those of an earlier run of the same name.
func CopyRun(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		name, err := filepath.Rel(from, path)
		if err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(to, name), data)
	})
}
