package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/reports"
)

// annotateCommand serves action.yml.
func annotateCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "annotate OUT_DIR TARGET_FILE",
		Short:  "Print a report's failures and warnings as annotations for GitHub Actions",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := reports.Load(args[0])
			if err == nil {
				annotate(cmd.OutOrStdout(), report, args[1])
			}
			return err
		},
	}
}

var (
	inMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	inProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// annotate tells each kind of failure once, since GitHub shows only ten annotations of a level.
func annotate(w io.Writer, report *reports.Report, file string) {
	told := map[string]bool{}
	tell := func(level, title, message string) {
		if !told[title] {
			told[title] = true
			fmt.Fprintf(w, "::%s file=%s,title=%s::%s\n", level, inProperty.Replace(inert.Text(file)),
				inProperty.Replace(inert.Text(title)), inMessage.Replace(inert.Text(strings.TrimSpace(message))))
		}
	}
	for _, run := range report.Runs {
		for _, v := range run.Violations {
			alone := reports.Run{Scenario: run.Scenario, Verdict: reports.Fail, Violations: []reports.Violation{v}}
			tell("error", strings.TrimSuffix(v.Invariant+": "+v.Reason, ": "), alone.String())
		}
		if run.Verdict == reports.Error || run.Verdict == reports.Inconclusive {
			tell("error", string(run.Verdict), run.Scenario+": "+run.Headline())
		}
	}
	if report.Error != "" {
		tell("error", "not all runs were made", report.Error)
	}
	for _, g := range report.Warnings() {
		tell("warning", g.Kind, g.Text())
	}
}
