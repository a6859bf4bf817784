package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/reference"
	"github.com/seatrial/seatrial/scenarios"
)

func lintCommand() *cobra.Command {
	var named string
	cmd := &cobra.Command{
		Use:   "lint FILE...",
		Short: "Check scenario and target files, starting nothing",
		Long: `Check scenario and target files, starting nothing.

The fields, changes and facts that a scenario names are checked against a target: that of --target,
or else the only one among the files, or else, if they have none, ` + targetFile + ` in this folder.`,
		Example: `  seatrial lint orders.yaml scenarios/*.yaml
  seatrial lint --target orders.yaml mine.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			against, problems := targetForLint(named, files)
			for _, file := range files {
				if summary, err := lint(file, against); err != nil {
					problems = errors.Join(problems, err)
				} else {
					fmt.Fprintf(cmd.OutOrStdout(), "ok  %s  %s\n", file, summary)
				}
			}
			return problems
		},
	}
	cmd.Flags().StringVar(&named, "target", "", `the target to check scenarios against: a file, or "reference"`)
	return cmd
}

// targetForLint returns nil if there is no target, or no single one.
func targetForLint(named string, files []string) (*target.Target, error) {
	if isBuiltIn(named) {
		return target.LoadFS(reference.Files, "target.yaml")
	} else if named != "" {
		return target.Load(named)
	}
	switch targets := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isTarget(file) }); {
	case len(targets) == 1:
		t, _ := target.Load(targets[0]) // its problems are reported in its turn
		return t, nil
	case len(targets) == 0 && hasTargetFile():
		return target.Load(targetFile)
	}
	return nil, nil
}

// isTarget looks only into regular files, since a pipe can be read only once.
func isTarget(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, root, err := readYAML(file)
	return err == nil && root.Key("kind").Text() == "Target"
}

func readYAML(file string) (data []byte, root yamlfile.Node, err error) {
	if data, err = yamlfile.Read(file, func() (fs.File, error) { return os.Open(file) }, yamlfile.MaxFile); err == nil {
		root, err = yamlfile.ParseOne(file, data)
	}
	return data, root, err
}

// lint checks a scenario against the target too, unless that is nil.
func lint(file string, against *target.Target) (summary string, err error) {
	data, root, err := readYAML(file)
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
		return lintScenario(file, data, against)
	case nearest == "Target":
		return lintTarget(file, root)
	default:
		kind.Check(suggest.Unknown("kind", kind.Text(), kinds))
	}
	return "", root.Err()
}

// lintTarget ends its summary with a line for each warning.
func lintTarget(file string, root yamlfile.Node) (summary string, err error) {
	t, err := target.Load(file)
	if err != nil {
		return "", err
	}
	summary = fmt.Sprintf("target %s, %d features", t.Name, len(t.Features))
	for _, doubt := range scaffold.Review(t, root) {
		summary += inert.Text(fmt.Sprintf("\nwarn  %s:%d: %s", file, doubt.Line, doubt.Message))
	}
	return summary, root.Err()
}

func lintScenario(file string, data []byte, against *target.Target) (summary string, err error) {
	parse := scenarios.Parse
	if against != nil {
		parse = against.ParseScenario
	}
	s, err := parse(file, data)
	if err != nil {
		return "", err
	}
	summary = fmt.Sprintf("scenario %s, %s", s.Name, count(len(s.Steps), "step"))
	if against == nil {
		return summary + ", not checked against a target", nil
	}
	if missing := against.Lacks(s); len(missing) > 0 {
		return fmt.Sprintf("%s, skipped by %s, which does not claim %s", summary, against.Name, scenarios.Join(missing)), nil
	}
	return summary + ", for " + against.Name, nil
}
