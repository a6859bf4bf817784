package lockstep_test

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/internal/atomicfile"
	"github.com/seatrial/seatrial/internal/lockstep"
	"github.com/seatrial/seatrial/internal/lockstep/overlay"
)

func TestTheBinaryStartsOnlyForSeatrial(t *testing.T) {
	run := func(env ...string) (string, error) {
		cmd := exec.Command(habits(t), "random")
		cmd.Env = append([]string{"TZ=UTC"}, env...)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	for _, env := range [][]string{nil, {overlay.Variable + "="}, {overlay.Variable + "=1"}} {
		if output, err := run(env...); err == nil || !strings.Contains(output, "only seatrial may start it") {
			t.Errorf("with %q: %v, %s", env, err, output)
		}
	}
	first, firstErr := run(lockstep.RealTime)
	second, secondErr := run(lockstep.RealTime)
	if err := errors.Join(firstErr, secondErr); err != nil || first == second {
		t.Errorf("in real time it drew %q and %q: %v", first, second, err)
	}
}

func TestIsBinary(t *testing.T) {
	self, _ := os.Executable()
	for path, want := range map[string]bool{habits(t): true, self: false, "testdata/habits/go.mod": false} {
		if got, err := lockstep.IsBinary(path); got != want || err != nil {
			t.Errorf("%s: %t, %v", path, got, err)
		}
	}
	// The file is read a mebibyte at a time.
	marker, path := append(overlay.MarkerPrefix(), "999\x00"...), filepath.Join(t.TempDir(), "newer")
	for offset := 1<<20 - len(marker) - 8; offset <= 1<<20; offset += 3 {
		write(t, path, string(make([]byte, offset))+string(marker))
		_, err := lockstep.IsBinary(path)
		if mismatch, ok := errors.AsType[*lockstep.VersionError](err); !ok || mismatch.Version != 999 {
			t.Errorf("at %d: %v", offset, err)
		}
	}
}

func TestCoverageCanBeFetched(t *testing.T) {
	covered, err := buildAs("covered", "-ldflags=-s -w")
	if err != nil {
		t.Fatal(err)
	}
	fetch := func(program, habit string) (coverage lockstep.Coverage, err error) {
		(&rig{program: program, during: func(p *lockstep.Process) {
			time.Sleep(time.Minute)
			coverage, err = p.KillWithCoverage(true)
		}}).run(t, habit)
		return coverage, err
	}
	ticking, tickingErr := fetch(covered, "tick")
	waiting, waitingErr := fetch(covered, "signal")
	if err := errors.Join(tickingErr, waitingErr); err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(ticking.Meta, []byte("spinForEver")) || !bytes.Equal(ticking.Meta, waiting.Meta) ||
		bytes.Equal(ticking.Counters, waiting.Counters) {
		t.Errorf("two habits gave\n%q\n%q", ticking, waiting)
	}
	if _, err := fetch(habits(t), "tick"); err == nil || !strings.Contains(err.Error(), "-cover") {
		t.Errorf("with -cover=false: %v", err)
	}
}

func TestBuildTakesVendoredModulesAndReusesTheCache(t *testing.T) {
	habits(t)
	// With -trimpath, Go's cache would have the program from an earlier test.
	dir, unique := t.TempDir(), "// "+rand.Text()+"\n"
	for name, content := range map[string]string{
		"go.mod":                        "module vendored\ngo 1.24\nrequire library.test v1.0.0\n",
		"main.go":                       "package main\nimport _ \"library.test\"\nfunc main() {}\n" + unique,
		"vendor/modules.txt":            "# library.test v1.0.0\n## explicit\nlibrary.test\n",
		"vendor/library.test/client.go": "package library\nimport _ \"net/http\"\n",
	} {
		write(t, filepath.Join(dir, name), content)
	}
	var compiled []string
	var output strings.Builder
	err := lockstep.Build(t.Context(), lockstep.BuildOptions{
		Dir: dir, Args: []string{"-ldflags=-s -w"}, Env: toolchain(), Stderr: &output,
		Compiling: func(pkg string) { compiled = append(compiled, pkg) },
	})
	if err != nil || output.Len() > 0 ||
		!slices.Contains(compiled, "vendored") || slices.Contains(compiled, "runtime") {
		t.Fatalf("%v after compiling %v\n%s", err, compiled, &output)
	}
	if ok, err := lockstep.IsBinary(filepath.Join(dir, "vendored")); !ok {
		t.Errorf("the result is not marked: %v", err)
	}
}

func TestBuildRefusesAGoThatTheOverlayDoesNotFit(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	write(t, filepath.Join(dir, "src/runtime/proc.go"), "package runtime\n")
	for version, reason := range map[string]string{
		"go1.23.4":            "does not know its runtime",
		"go1.99rc1":           "does not know its runtime",
		"go1.26.1 X:vendored": `runtime/proc.go has "randinit()" 0 times`,
	} {
		script := "#!/bin/sh\n" + fmt.Sprintf(`echo '{"GOROOT": %q, "GOVERSION": %q, "GOOS": "linux"}'`, dir, version)
		if err := os.WriteFile(filepath.Join(dir, "go"), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
		err := lockstep.Build(t.Context(), lockstep.BuildOptions{})
		if _, ok := errors.AsType[*lockstep.UnsupportedGoError](err); !ok ||
			!strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), "GOTOOLCHAIN=go1.") {
			t.Errorf("%s: %v", version, err)
		}
	}
}

func TestBuildRefusesASecondOverlay(t *testing.T) {
	for _, o := range []lockstep.BuildOptions{
		{Args: []string{"--overlay", "o.json"}}, {Env: []string{"GOFLAGS=-overlay=o.json"}},
	} {
		if err := lockstep.Build(t.Context(), o); err == nil || !strings.Contains(err.Error(), "one overlay") {
			t.Errorf("%+v: %v", o, err)
		}
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := atomicfile.Write(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
}
