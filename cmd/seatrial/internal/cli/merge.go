package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance/merge"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/reports/store"
)

func mergeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "merge OUT_DIR...",
		Short: "Join the reports of shards, or of the cells of a matrix, into one",
		Long: `Join the reports of shards, or of different targets, clusters and versions, into one, with the files of their runs.
The exit status is that of the joined report. A missing shard makes it 2, unless an invariant was violated.`,
		Example: `  seatrial merge shard-1 shard-2 shard-3 --out reports/out
  seatrial merge on-sim on-envtest-1.34 on-envtest-1.37`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOut(out); err != nil {
				return err
			}
			for _, dir := range args {
				if sameFolder(dir, out) {
					return fmt.Errorf("--out %s: that would overwrite one of the reports to be joined; name another folder", out)
				}
			}
			report, err := merge.Folders(args, out, func(due store.Due) (func(), error) { return claim(cmd, out, due) })
			if err != nil {
				return err
			}
			terminal := newTerminal(cmd.OutOrStdout(), out, 1)
			fmt.Fprintf(cmd.OutOrStdout(), "%s on %s: %s\n", report.Target, report.Cluster, count(len(args), "report"))
			if report.Exploration != nil {
				terminal.showSearch(report)
				return exitWith(cmd, report)
			}
			for _, run := range report.Runs {
				if run.Verdict != reports.Pass && run.Verdict != reports.Skip || run.CutShort() {
					terminal.show(run)
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s%s%s\n", remarks(terminal.w, report), report.Summary(), terminal.see())
			return exitWith(cmd, report)
		},
	}
	cmd.Flags().StringVar(&out, "out", defaultOut, "the folder for the joined report")
	return cmd
}
