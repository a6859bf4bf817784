// Command shard makes one part of a search in a pod of an Indexed Job. It prints the
// report into the pod's log, so that collecting it needs no shared volume.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
)

const (
	// prefix starts each line of the report, which is a tar archive in gzip and base64.
	prefix = "seatrial-report: "
	// lineBytes keeps a line below the size at which container runtimes split it.
	lineBytes = 3000

	// The Job gives up on a shard that exits with badInput, and tries a broken one again.
	broken, badInput = 1, 2
)

func main() {
	status, err := run(os.Args[1:], os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "shard:", err)
	}
	os.Exit(status)
}

// run succeeds if there is a report. A finding is in the report, and is no reason to search again.
func run(args []string, log io.Writer) (status int, err error) {
	index, err := strconv.Atoi(os.Getenv("JOB_COMPLETION_INDEX"))
	if err != nil || os.Getenv("SHARDS") == "" {
		return badInput, errors.New("this runs in an Indexed Job, with its number of completions in SHARDS")
	}
	out, err := os.MkdirTemp("", "shard-")
	if err != nil {
		return broken, err
	}
	defer os.RemoveAll(out)
	part := fmt.Sprintf("%d/%s", index+1, os.Getenv("SHARDS"))
	search := exec.Command("seatrial",
		slices.Concat([]string{"explore"}, args, []string{"--shard", part, "--out", out})...)
	search.Stdout, search.Stderr = log, log
	err = search.Run()
	code := search.ProcessState.ExitCode()
	_, missing := os.Stat(filepath.Join(out, "report.json"))
	switch {
	case missing != nil && code == badInput:
		return badInput, errors.New("seatrial refused the search")
	case missing != nil || code < 0:
		return broken, errors.Join(errors.New("seatrial did not finish its report"), err)
	}
	if err := printReport(log, out); err != nil {
		return broken, err
	}
	return 0, nil
}

func printReport(log io.Writer, dir string) error {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	if err := errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), zipper.Close()); err != nil {
		return err
	}
	for line := range slices.Chunk(packed.Bytes(), lineBytes) {
		if _, err := fmt.Fprintln(log, prefix+base64.StdEncoding.EncodeToString(line)); err != nil {
			return err
		}
	}
	return nil
}
