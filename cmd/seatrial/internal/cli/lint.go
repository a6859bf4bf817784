package cli

import (
	"cmp"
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
		Use:     "lint FILE...",
		Short:   "Check scenario and target files, starting nothing",
		Example: "  seatrial lint orders.yaml scenarios/*.yaml",
		Args:    cobra.MinimumNArgs(1),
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
	// With a slip in its key or its value, the loader still reports the rest of the file.
	kinds := []string{"Scenario", "Target"}
	kind := root.Key(cmp.Or(suggest.Nearest("kind", root.Keys()), "kind"))
	switch nearest := suggest.Nearest(kind.Text(), kinds); {
	case kind == root:
		root.Errorf(`the file needs "kind: Scenario" or "kind: Target"`)
	case nearest == "Scenario":
		s, err := scenarios.Parse(file, data)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("scenario %s, %d steps", s.Name, len(s.Steps)), nil
	case nearest == "Target":
		t, err := target.Load(file)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("target %s, %d features", t.Name, len(t.Features)), nil
	default:
		kind.Check(suggest.Unknown("kind", kind.Text(), kinds))
	}
	return "", root.Err()
}
