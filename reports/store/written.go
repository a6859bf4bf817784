package store

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/checksums"
)

// certificateFiles are what certify adds to a report. The last vouches for the first.
var certificateFiles = []string{Badge, Certificate}

var (
	reportFiles = []string{JUnit, Summary, Page, checksums.File, Report}
	runFiles    = []string{"cluster/events.log", "cluster/pods.log", "cluster/kubelet.log", Page, Log,
		Origin, Trace, Scenario}

	runName = regexp.MustCompile(`.-\d+$`)
	// These match what a killed command leaves: half a file, and a search's trials.
	halfFile = regexp.MustCompile(`^\.(.+)\.\d+$`)
	trials   = regexp.MustCompile(`^\.search-\d+$`)
)

// written lists the files in a folder that seatrial wrote. A name alone proves nothing, and no link is followed.
func written(dir string) []string {
	var names []string
	for _, run := range runFolders(dir) {
		names = append(names, filesOfRun(run)...)
	}
	sums, _ := checksums.Load(dir) // with no list, no file is known by its hash
	// The list also vouches for what is left of a run whose scenario has been moved away.
	for name := range sums {
		if folder := path.Dir(name); path.Base(name) == Trace && strings.HasPrefix(folder, "runs/") &&
			!exists(filepath.Join(dir, folder, Scenario)) {
			names = append(names, filesOfRun(folder)...)
		}
	}
	if hasKey(filepath.Join(dir, Certificate), "score") {
		names = append(names, certificateFiles...)
	}
	for _, folder := range []string{"confirm", "."} {
		if hasKey(filepath.Join(dir, folder, Report), "cluster") {
			for _, name := range reportFiles {
				names = append(names, path.Join(folder, name))
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isPlain(dir, name) })
}

// hasKey tells a JSON file of seatrial's, which has a format and that key, from another program's of the same name.
func hasKey(file, key string) bool {
	var keys map[string]json.RawMessage
	return ReadJSON(file, "report", math.MaxInt, &keys) == nil && len(keys[key]) > len(`""`)
}

func filesOfRun(folder string) (names []string) {
	for _, name := range runFiles {
		names = append(names, path.Join(folder, name))
	}
	return names
}

// possibleRuns lists the folders that have the place and the name of a run's, whoever made them.
func possibleRuns(dir string) (folders []string) {
	for _, pattern := range []string{"runs/*", "confirm/runs/*", "cells/*/runs/*"} {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		folders = append(folders, matches...)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !runName.MatchString(folder) })
}

func runFolders(dir string) []string {
	sums, _ := checksums.Load(dir) // with no list, no file is known by its hash
	return slices.DeleteFunc(possibleRuns(dir), func(folder string) bool {
		// A cell with a report of its own was another command's folder.
		apart := strings.HasPrefix(folder, "cells/") && exists(filepath.Join(dir, folder, "../..", Report))
		return apart || !isRun(dir, folder, sums)
	})
}

func isRun(dir, folder string, sums checksums.List) bool {
	name := path.Join(folder, Scenario)
	if !isPlain(dir, name) {
		return false
	}
	scenario, _ := os.ReadFile(filepath.Join(dir, name)) // what cannot be read is left alone
	hasCompany := isPlain(dir, path.Join(folder, Trace)) || isPlain(dir, path.Join(folder, Origin))
	return hasCompany && bytes.Contains(scenario, []byte("seatrial.dev/")) || sums[name] == checksums.Of(scenario)
}

// isPlain reports whether a name leads through folders alone to a regular file.
func isPlain(dir, name string) bool {
	for part := name; part != "."; part = path.Dir(part) {
		info, err := os.Lstat(filepath.Join(dir, part))
		if err != nil || part == name && !info.Mode().IsRegular() || part != name && !info.IsDir() {
			return false
		}
	}
	return true
}

// sweep removes what a killed command had half written. What it cannot remove is hidden, and harms nothing.
func sweep(dir string) {
	known := slices.Concat(reportFiles, certificateFiles, runFiles)
	for _, folder := range append(runFolders(dir), ".") {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			half := halfFile.FindStringSubmatch(entry.Name())
			if entry.IsDir() && folder == "." && trials.MatchString(entry.Name()) || entry.Type().IsRegular() && half != nil &&
				slices.Contains(known, half[1]) {
				os.RemoveAll(filepath.Join(dir, folder, entry.Name()))
			}
		}
	}
}
