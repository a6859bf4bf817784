package cli

import (
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/doctor"
	"github.com/seatrial/seatrial/internal/release"
)

func versionLine() string {
	return fmt.Sprintf("seatrial %s, built with %s for %s/%s", release.Version(), runtime.Version(),
		runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print seatrial's version",
		Example: "  seatrial version",
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), versionLine()) },
	}
}

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what this machine can run, and how to get the rest",
		Long: `Say what this machine can run, and how to get the rest. Nothing is started or downloaded.

Exit status: 0 if the simulator can run, which is all that a start needs; otherwise 2.`,
		Example: `  seatrial doctor
  seatrial doctor --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings := doctor.Examine(cmd.Context())
			if !asJSON {
				showFindings(cmd.OutOrStdout(), findings)
			} else if err := list(cmd.OutOrStdout(), true, findings, "", nil); err != nil {
				return err
			}
			if !findings[0].Ready {
				return exitStatus(badInput)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of objects")
	return cmd
}

func showFindings(w io.Writer, findings []doctor.Finding) {
	fmt.Fprintln(w, versionLine())
	width := 0
	for _, f := range findings {
		width = max(width, len(f.Name))
	}
	for _, f := range findings {
		if f.Ready {
			fmt.Fprintf(w, "%s  %-*s  %s\n", console.Paint(w, console.Green, "ok"), width, f.Name, f.Detail)
		} else {
			fmt.Fprintf(w, "%s  %-*s  %s\n%*smend: %s\n", console.Paint(w, console.Yellow, "no"), width, f.Name, f.Detail,
				width+6, "", f.Fix)
		}
	}
}
