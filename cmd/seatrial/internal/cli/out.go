package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

var defaultOut = filepath.Join("reports", "out")

func checkOut(out string) error {
	if out == "" {
		return errors.New("--out needs a folder")
	}
	return nil
}

// claim takes the folder of --out, for a report and what else is due. Call it once the input is known to be good.
func claim(cmd *cobra.Command, out string, due store.Due) (release func(), err error) {
	folder, err := store.Claim(out, due)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	// A reader that leaves early, as head does, must not cost the report.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if folder.Earlier != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s now in %s\n", describeEarlier(folder.Earlier), folder.Earlier)
	}
	return folder.Release, nil
}

func describeEarlier(dir string) string {
	if _, err := reports.LoadCertificate(dir); err == nil {
		return "the earlier certificate, which seatrial never deletes, is"
	}
	if earlier, err := reports.Load(dir); err == nil && earlier.Count(reports.Fail) > 0 {
		return "the earlier report and its failures are"
	}
	return "the earlier report is"
}

// foldersOf reports whether one of the jobs may write to a run's folder.
func foldersOf(jobs ...conformance.Job) func(folder string) bool {
	folders := map[string]bool{}
	for _, job := range jobs {
		folders[store.RunDir(job.Scenario.Name, job.Seed)] = true
	}
	return func(folder string) bool { return folders[folder] }
}
