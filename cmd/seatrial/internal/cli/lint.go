package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

func lintCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "lint FILE...",
		Short: "Check scenario and target files, starting nothing",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			var problems error
			for _, file := range files {
				if summary, err := lint(file); err != nil {
					problems = errors.Join(problems, err)
				} else {
					fmt.Fprintf(cmd.OutOrStdout(), "ok  %s  %s\n", file, summary)
				}
			}
			return problems
		},
	}
}

func lint(file string) (summary string, err error) {
	data, err := yamlfile.Read(file, func() (fs.File, error) { return os.Open(file) }, yamlfile.MaxFile)
	if err != nil {
		return "", err
	}
	root, err := yamlfile.ParseOne(file, data)
	if err != nil {
		return "", err
	}
	switch kind := root.Key("kind"); {
	case kind == root:
		root.Errorf(`the file needs "kind: Scenario" or "kind: Target"`)
	case kind.Text() == "Scenario":
		s, err := scenarios.Parse(file, data)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("scenario %s, %d steps", s.Name, len(s.Steps)), nil
	case kind.Text() == "Target":
		t, err := target.Load(file)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("target %s, %d features", t.Name, len(t.Features)), nil
	default:
		kind.Check(suggest.Unknown("kind", kind.Text(), []string{"Scenario", "Target"}))
	}
	return "", root.Err()
}
