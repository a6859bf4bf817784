package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/certify"
	"github.com/seatrial/seatrial/internal/controlplane/binaries"
	"github.com/seatrial/seatrial/reference/bugs"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// addCompletion teaches the shell each command's arguments and the values of its flags.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	oneOf := func(names ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
	}
	var bugNames, invariants []string
	for _, bug := range bugs.All() {
		bugNames = append(bugNames, cobra.CompletionWithDesc(bug.Name, bug.Mistake))
	}
	for _, invariant := range conformance.Invariants() {
		invariants = append(invariants, invariant.Name)
	}
	files := cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt)
	folders := cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	arguments := map[string]cobra.CompletionFunc{
		"run": completeScenario, "explore": completeScenario, "lint": files, "init": folders, "replay": folders,
		"verify": folders, "merge": folders,
	}
	flags := map[string]cobra.CompletionFunc{
		"target": files, "bug": oneOf(bugNames...), "first": oneOf(invariants...),
		"cluster": oneOf(onSim, onEnvtest, onKind), "controllers": oneOf(simulatedControllers, realControllers),
		"kubernetes": oneOf(binaries.Series()...), "from": oneOf(binaries.Sources()...),
		"clock":   oneOf(string(reports.VirtualClock), string(reports.RealClock)),
		"profile": oneOf(certify.Core, certify.Standard, certify.Extended),
	}
	for _, cmd := range root.Commands() {
		if complete := arguments[cmd.Name()]; complete != nil {
			cmd.ValidArgsFunction = complete
		}
		for name, complete := range flags {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // it fails where the command has no such flag
		}
		if cmd.Name() == "completion" {
			cmd.Short = "Print a script that completes commands, scenarios and bugs in your shell"
			cmd.Example = `  source <(seatrial completion bash)
  seatrial completion zsh > "${fpath[1]}/_seatrial"
  seatrial completion fish | source`
		}
	}
}

// completeScenario offers the catalog. Where no name fits, the shell offers files.
func completeScenario(_ *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	catalog, _ := scenarios.Catalog() // a shell has no place for an error
	for _, s := range catalog {
		if strings.HasPrefix(s.Name, prefix) && !slices.Contains(args, s.Name) {
			names = append(names, cobra.CompletionWithDesc(s.Name, s.About))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
