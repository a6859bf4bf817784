package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance/certify"
	"github.com/seatrial/seatrial/internal/inert"
)

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify OUT_DIR",
		Short: "Judge saved traces again, and compare with the report and the certificate",
		Long: `Judge saved traces again with no cluster, and compare with the report and the certificate.
A folder from another release is checked against the scenarios in it and the invariants that it lists.
Where this release judges it differently, verify says so, and the folder is still verified.

Exit status: 0 the files agree, whatever their verdicts; 1 a file was changed or is missing;
2 the folder has no report that can be read.`,
		Example: "  seatrial verify reports/out",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			v, err := certify.Verify(args[0])
			if err != nil {
				return err
			}
			if len(v.Problems) > 0 {
				fmt.Fprintf(cmd.ErrOrStderr(), "%v\nnot verified\n", errors.Join(v.Problems...))
				return exitStatus(1)
			}
			w := cmd.OutOrStdout()
			fmt.Fprintf(w, "verified: %s; traces judged again: %d\n", v.Report.Summary(), v.Judged)
			fmt.Fprintf(w, "made by %s\n", inert.Text(v.MadeBy()))
			if len(v.Differences) > 0 {
				fmt.Fprintln(w, "The files match their hashes. This release has corrected rules, and differs:")
				fmt.Fprintf(w, "  %s\n", inert.Text(strings.Join(v.Differences, "\n  ")))
			}
			if v.Report.Error != "" {
				fmt.Fprintf(w, "not all runs were made: %q\n", v.Report.Error)
			}
			if v.Unrecorded > 0 {
				fmt.Fprintf(w, "runs that kept no trace, and could not be checked: %d\n", v.Unrecorded)
			}
			fmt.Fprint(w, v.Report.Warnings())
			if v.Certificate != nil {
				fmt.Fprint(w, v.Certificate)
			}
			return nil
		},
	}
}
