package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/outdir"
	"github.com/seatrial/seatrial/reports"
)

// claim takes the folder of --out, for a report and for the other files named. Call it once the input is known to be good.
func claim(cmd *cobra.Command, out string, others ...string) (release func(), err error) {
	folder, err := outdir.Claim(out, others...)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	// A reader that leaves early, as head does, must not cost the report.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if folder.Earlier != "" {
		if earlier, err := reports.Load(folder.Earlier); err == nil && earlier.Count(reports.Fail) > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "the earlier report and its failures are now in %s\n", folder.Earlier)
		}
	}
	return folder.Release, nil
}
