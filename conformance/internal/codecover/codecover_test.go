package codecover

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/seatrial/seatrial/reports"
)

// The installed Go writes the data, so a release that changes the format fails here.
func TestWhatGoWritesIsRead(t *testing.T) {
	dir := t.TempDir()
	binary := filepath.Join(dir, "branches")
	build := exec.Command("go", "build", "-cover", "-covermode=atomic", "-o", binary, ".")
	build.Dir = "testdata/branches"
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	run := func(args ...string) (meta, counters []byte) {
		cmd := exec.Command(binary, args...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		meta, _ = os.ReadFile(filepath.Join(dir, "meta"))
		counters, _ = os.ReadFile(filepath.Join(dir, "counters"))
		return meta, counters
	}
	meta, plain := run()
	_, other := run("other")
	program, err := ReadProgram(meta)
	if err != nil {
		t.Fatal(err)
	}
	var total Total
	for i, c := range []struct {
		counters []byte
		reached  int
	}{{plain, 2}, {plain, 2}, {other, 4}} {
		reach := Reach{Packages: program.Packages}
		if err := program.Mark(&reach, c.counters); err != nil {
			t.Fatal(err)
		}
		total.Add(reach)
		want := reports.PackageCoverage{Package: "branches/choice", Statements: 5, Reached: c.reached}
		if diff := cmp.Diff(want, total.Packages()[1]); diff != "" {
			t.Errorf("run %d: %s", i, diff)
		}
	}
	for end := range len(meta) / 2 {
		if _, err := ReadProgram(meta[:end]); err == nil {
			t.Errorf("%d bytes of the layout were taken for the whole", end)
		}
	}
	for end := range len(plain) / 2 {
		if program.Mark(&Reach{}, plain[:end]) == nil {
			t.Errorf("%d bytes of the counters were taken for the whole", end)
		}
	}
}
