package outdir

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/checksums"
	"github.com/seatrial/seatrial/reports"
)

// reportFile is written first and taken away last, since it vouches for the files beside it.
const reportFile = "report.json"

// CertificateFiles are what certify adds to a report. The last vouches for the first.
var CertificateFiles = []string{"badge.svg", "certificate.json"}

var (
	reportFiles = []string{"junit.xml", "summary.md", "index.html", checksums.File, reportFile}
	runFiles    = []string{"cluster/events.log", "cluster/pods.log", "cluster/kubelet.log", "index.html", "operator.log", "run.json", "trace.jsonl", "scenario.yaml"}

	runName = regexp.MustCompile(`.-\d+$`)
	// These match what a killed command leaves: half a file, and a search's trials.
	halfFile = regexp.MustCompile(`^\.(.+)\.\d+$`)
	trials   = regexp.MustCompile(`^\.search-\d+$`)
)

// written lists the files in a folder that seatrial wrote. A name alone proves nothing, and no link is followed.
func written(dir string) []string {
	var names []string
	for _, run := range runFolders(dir) {
		for _, name := range runFiles {
			names = append(names, path.Join(run, name))
		}
	}
	if _, err := reports.LoadCertificate(dir); err == nil {
		names = append(names, CertificateFiles...)
	}
	for _, folder := range []string{"confirm", "."} {
		if report, err := reports.Load(filepath.Join(dir, folder)); err == nil && report.Cluster != "" {
			for _, name := range reportFiles {
				names = append(names, path.Join(folder, name))
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isPlain(dir, name) })
}

func runFolders(dir string) (folders []string) {
	for _, pattern := range []string{"runs/*", "confirm/runs/*", "cells/*/runs/*"} {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		for _, folder := range matches {
			// A cell with a report of its own was another command's folder.
			apart := strings.HasPrefix(folder, "cells/") && exists(filepath.Join(dir, folder, "../..", reportFile))
			if runName.MatchString(folder) && !apart && isRun(dir, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func isRun(dir, folder string) bool {
	name := path.Join(folder, "scenario.yaml")
	if !isPlain(dir, name) || !isPlain(dir, path.Join(folder, "trace.jsonl")) && !isPlain(dir, path.Join(folder, "run.json")) {
		return false
	}
	scenario, _ := os.ReadFile(filepath.Join(dir, name)) // what cannot be read is left alone
	return bytes.Contains(scenario, []byte("seatrial.dev/"))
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
	known := slices.Concat(reportFiles, CertificateFiles, runFiles)
	for _, folder := range append(runFolders(dir), ".") {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		for _, entry := range entries {
			half := halfFile.FindStringSubmatch(entry.Name())
			if entry.IsDir() && folder == "." && trials.MatchString(entry.Name()) || entry.Type().IsRegular() && half != nil && slices.Contains(known, half[1]) {
				os.RemoveAll(filepath.Join(dir, folder, entry.Name()))
			}
		}
	}
}
