package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// standIn puts a shell script on PATH under a program's name.
func standIn(t *testing.T, name, script string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// writesReport leaves its arguments as the report, beside a file that takes several lines.
const writesReport = `for out; do :; done; echo "$@" >"$out/report.json"; mkdir "$out/runs"; head -c 9000 /dev/urandom >"$out/runs/trace"; `

func TestStatus(t *testing.T) {
	for _, test := range []struct {
		name, index, seatrial string
		want                  int
	}{
		{"a finding", "0", writesReport + "exit 1", 0},
		{"an error that is in the report", "0", writesReport + "exit 2", 0},
		{"a refusal", "0", "exit 2", badInput},
		{"a kill after a first report", "0", writesReport + "kill -KILL $$", broken},
		{"a Job that is not Indexed", "", writesReport, badInput},
	} {
		t.Run(test.name, func(t *testing.T) {
			standIn(t, "seatrial", test.seatrial)
			t.Setenv("JOB_COMPLETION_INDEX", test.index)
			t.Setenv("SHARDS", "2")
			var log bytes.Buffer
			status, err := run(nil, &log)
			if printed := strings.Contains(log.String(), prefix); status != test.want || printed != (status == 0) ||
				printed != (err == nil) {
				t.Errorf("got status %d and error %v, and printed a report: %t; want status %d", status, err, printed, test.want)
			}
		})
	}
}

// TestCollection has search.sh read what run printed. Of three shards, the second has no pod, and the third's log was
// rotated.
func TestCollection(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("search.sh needs jq")
	}
	standIn(t, "seatrial", writesReport+"echo found one; exit 1")
	t.Setenv("JOB_COMPLETION_INDEX", "0")
	t.Setenv("SHARDS", "3")
	var log bytes.Buffer
	if _, err := run([]string{"--runs", "9"}, &log); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(file, log.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	standIn(t, "kubectl", `log=$2; shift 4; case "$*" in
		*--dry-run*) echo '{"spec": {"template": {"spec": {"containers": [{}]}}}}' ;;
		create*) jq -c '.spec.template.spec.containers[0].args' >&2; echo job ;;
		"get job"*) echo FailureTarget Failed ;;
		"get pods"*index=0*) echo whole ;;
		"get pods"*index=2*) echo rotated ;;
		"logs whole") cat "$log" ;;
		"logs rotated") tail -n 2 "$log" ;;
	esac`)
	standIn(t, "seatrial", `shift 3; echo "merging $#"; cat "$1/report.json"; wc -c <"$1/runs/trace"; exit 1`)

	search := exec.Command("../search.sh", file, "image", "3", t.TempDir(), "--runs", "9", "a b")
	output, _ := search.CombinedOutput()
	for _, want := range []string{
		`["--runs","9","a b"]`, "shard 2/3 left no report", "shard 3/3 left no report", "merging 1\n",
		"explore --runs 9 --shard 1/3", "9000\n", "kept the Job",
	} {
		if !strings.Contains(string(output), want) {
			t.Errorf("the output lacks %q:\n%s", want, output)
		}
	}
	if status := search.ProcessState.ExitCode(); status != 1 {
		t.Errorf("got status %d, want that of the merge", status)
	}
}
