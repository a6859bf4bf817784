package store_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/reports"
	. "github.com/seatrial/seatrial/reports/store"
)

// The archive holds so many earlier reports.
const archive, kept = ".earlier", 3

type rig struct {
	*WithT
	dir string
}

func newRig(t *testing.T) rig { return rig{NewWithT(t), filepath.Join(t.TempDir(), "out [1]")} }

func (r rig) write(names ...string) {
	for _, name := range names {
		r.Expect(atomicfile.Write(filepath.Join(r.dir, name), []byte(name))).To(Succeed())
	}
}

// report writes what a command does.
func (r rig) report(run string) {
	r.write(run+"/trace.jsonl", run+"/operator.log")
	r.Expect(atomicfile.Write(filepath.Join(r.dir, run, "scenario.yaml"), []byte("apiVersion: seatrial.dev/v1\n"))).
		To(Succeed())
	r.Expect((&reports.Report{Cluster: "sim", Runs: []reports.Run{{Verdict: reports.Pass, Dir: run}}}).Save(r.dir)).
		To(Succeed())
}

func (r rig) claim(runs ...string) error {
	return r.claimFor(Due{Run: func(folder string) bool { return slices.Contains(runs, folder) }})
}

func (r rig) claimFor(due Due) error {
	folder, err := Claim(r.dir, due)
	if err == nil {
		folder.Release()
	}
	return err
}

// files lists those that are not in the archive.
func (r rig) files() (names []string) {
	r.Expect(fs.WalkDir(os.DirFS(r.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == archive {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})).To(Succeed())
	return names
}

func TestSetsAsideOnlyItsOwnFiles(t *testing.T) {
	r := newRig(t)
	theirs := []string{"notes.txt", "badge.svg", ".env.1", "runs/a-1/notes.txt", "runs/trial-1/index.html",
		"runs/trial-1/scenario.yaml", "runs/trial-1/trace.jsonl"}
	r.write(theirs...)
	r.report("runs/a-1")
	r.report("cells/x/runs/b-2")
	r.write(".report.json.123", "runs/a-1/.trace.jsonl.456", ".search-789/1/trace.jsonl")
	r.Expect(r.claim()).To(Succeed())
	r.Expect(r.files()).To(ConsistOf(theirs))
	r.Expect(filepath.Join(r.dir, "cells")).NotTo(BeAnExistingFile())
	r.Expect(rig{r.WithT, filepath.Join(r.dir, archive, "1")}.files()).
		To(ContainElements("report.json", "junit.xml", "runs/a-1/trace.jsonl", "cells/x/runs/b-2/operator.log"))
}

func TestSetsACertificateAside(t *testing.T) {
	r := newRig(t)
	r.report("runs/a-1")
	r.Expect((&reports.Certificate{Format: reports.CertificateFormat, Score: reports.Success}).Save(r.dir)).To(Succeed())
	r.Expect(r.claim()).To(Succeed())
	r.Expect(r.files()).To(BeEmpty())

	r.runAgain(kept + 2)
	r.Expect(Archived(r.dir)).To(Equal([]int{1, 4, 5, 6}))
	r.Expect(reports.LoadCertificate(filepath.Join(r.dir, archive, "1"))).To(HaveField("Score", reports.Success))
	r.Expect(filepath.Join(r.dir, archive, "1/runs/a-1/trace.jsonl")).To(BeARegularFile())
}

func (r rig) runAgain(times int) {
	for range times {
		r.report("runs/a-1")
		r.Expect(r.claim("runs/a-1")).To(Succeed())
	}
}

func TestNeverDeletesAFileThatMayHaveBeenEdited(t *testing.T) {
	for name, lost := range map[string]string{"operator.log": "", "trace.jsonl": "", "scenario.yaml": "SHA256SUMS"} {
		r := newRig(t)
		r.report("runs/a-1")
		file, edited := filepath.Join("runs/a-1", name), []byte("apiVersion: seatrial.dev/v1 # mine\n")
		r.Expect(os.WriteFile(filepath.Join(r.dir, file), edited, 0o600)).To(Succeed())
		r.Expect(os.Chtimes(filepath.Join(r.dir, file), time.Time{}, time.Now().Add(time.Minute))).To(Succeed())
		if lost != "" {
			r.Expect(os.Remove(filepath.Join(r.dir, lost))).To(Succeed())
		}
		r.Expect(r.claim("runs/a-1")).To(Succeed())
		r.runAgain(kept + 1)
		r.Expect(os.ReadFile(filepath.Join(r.dir, archive, "1", file))).To(Equal(edited))
	}
}

func TestRefusesOnlyARunThatCouldOverwriteAFile(t *testing.T) {
	r := newRig(t)
	r.write("runs/a-1/scenario.yaml")
	r.Expect(r.claim("runs/a-1")).To(MatchError(ContainSubstring("runs/a-1/scenario.yaml is not as seatrial wrote it")))
	r.Expect(r.claim("runs/a-2")).To(Succeed())
	r.Expect(r.files()).To(ConsistOf("runs/a-1/scenario.yaml"))
}

func TestKnowsItsOwnRunWithSomeFilesGone(t *testing.T) {
	for _, gone := range []string{"scenario.yaml", "trace.jsonl"} {
		r := newRig(t)
		r.report("runs/a-1")
		r.Expect(os.Remove(filepath.Join(r.dir, "runs/a-1", gone))).To(Succeed())
		r.Expect(r.claim("runs/a-1")).To(Succeed())
		r.Expect(r.files()).To(BeEmpty())
	}
}

func TestKeepsTheLastFewAndWhatWasAddedToThem(t *testing.T) {
	r := newRig(t)
	for i := range kept + 2 {
		r.report("runs/a-1")
		r.Expect(r.claim()).To(Succeed())
		if i == 0 {
			r.write(archive + "/1/runs/a-1/notes.txt")
		}
	}
	r.Expect(Archived(r.dir)).To(Equal([]int{1, 3, 4, 5}))
	r.Expect(rig{r.WithT, filepath.Join(r.dir, archive, "1")}.files()).To(ConsistOf("runs/a-1/notes.txt"))
}

func TestLeavesAReportInsideItsFolder(t *testing.T) {
	r := newRig(t)
	rig{r.WithT, filepath.Join(r.dir, "cells", "sim")}.report("runs/a-1")
	before := r.files()
	r.Expect(r.claim()).To(Succeed())
	r.Expect(r.files()).To(Equal(before))
}

func TestFollowsNoLink(t *testing.T) {
	r, elsewhere := newRig(t), newRig(t)
	elsewhere.report("runs/a-1")
	before := elsewhere.files()
	r.write("notes.txt")
	r.Expect(os.Symlink(filepath.Join(elsewhere.dir, "runs"), filepath.Join(r.dir, "runs"))).To(Succeed())
	r.Expect(r.claim()).To(Succeed())
	r.Expect(elsewhere.files()).To(Equal(before))
}

func TestRefusesToOverwriteSomebodysWork(t *testing.T) {
	for name, cause := range map[string]string{
		"index.html": "is not from seatrial", "report.json": "is not from seatrial", "badge.svg": "is not from seatrial",
		"runs/a-1/scenario.yaml": "was changed after",
	} {
		r := newRig(t)
		if filepath.Dir(name) != "." {
			r.report("runs/a-1")
		}
		r.Expect(atomicfile.Write(filepath.Join(r.dir, name), []byte(`{"format": 1, "about": "seatrial.dev/v1"}`))).
			To(Succeed())
		before := r.files()
		r.Expect(r.claimFor(Due{Certificate: true})).To(MatchError(ContainSubstring(name + " " + cause)))
		r.Expect(r.files()).To(Equal(before))
	}
}

func TestOneCommandAtATime(t *testing.T) {
	r := newRig(t)
	first, err := Claim(r.dir, Due{})
	r.Expect(err).NotTo(HaveOccurred())
	r.report("runs/a-1")
	r.Expect(r.claim()).To(MatchError(ContainSubstring("another seatrial is writing")))
	r.Expect(r.files()).To(ContainElement("report.json"))
	first.Release()
	r.Expect(r.claim()).To(Succeed())
}
