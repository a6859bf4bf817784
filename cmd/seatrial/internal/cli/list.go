package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/reference/bugs"
	"github.com/seatrial/seatrial/scenarios"
)

func listCommand() *cobra.Command {
	var asJSON bool
	choices := []string{"scenarios", "invariants", "bugs", "features"}
	cmd := &cobra.Command{
		Use:   "list " + strings.Join(choices, "|"),
		Short: "List the catalog, the invariants, the seeded bugs or the features",
		Example: `  seatrial list scenarios
  seatrial list bugs --json`,
		ValidArgs: choices,
		RunE: func(cmd *cobra.Command, args []string) error {
			w := cmd.OutOrStdout()
			switch what := strings.Join(args, " "); what {
			case "scenarios":
				return listScenarios(w, asJSON)
			case "invariants":
				return list(w, asJSON, conformance.Invariants(), "NAME\tNEEDS\tPROMISE", func(i conformance.Invariant) []string {
					return []string{i.Name, cmp.Or(string(i.Needs), "-"), i.Promise}
				})
			case "bugs":
				return list(w, asJSON, bugs.All(), "NAME\tCAUGHT BY\tMISTAKE", func(b bugs.Bug) []string {
					return []string{b.Name, b.CaughtBy, b.Mistake}
				})
			case "features":
				return listFeatures(w, asJSON)
			default:
				return suggest.Unknown("list", what, choices)
			}
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print an array of objects")
	return cmd
}

func listScenarios(w io.Writer, asJSON bool) error {
	type entry struct {
		Name  string              `json:"name"`
		About string              `json:"about"`
		Needs []scenarios.Feature `json:"needs"`
	}
	catalog, err := scenarios.Catalog()
	if err != nil {
		return err
	}
	var entries []entry
	for _, s := range catalog {
		entries = append(entries, entry{Name: s.Name, About: s.About, Needs: append([]scenarios.Feature{}, s.Needs...)})
	}
	return list(w, asJSON, entries, "NAME\tNEEDS\tABOUT", func(e entry) []string {
		return []string{e.Name, cmp.Or(scenarios.Join(e.Needs), "core"), e.About}
	})
}

func listFeatures(w io.Writer, asJSON bool) error {
	type entry struct {
		Name    scenarios.Feature `json:"name"`
		Promise string            `json:"promise"`
	}
	var entries []entry
	for _, f := range scenarios.Features() {
		entries = append(entries, entry{Name: f, Promise: f.Promise()})
	}
	return list(w, asJSON, entries, "NAME\tPROMISE", func(e entry) []string { return []string{string(e.Name), e.Promise} })
}

func list[T any](w io.Writer, asJSON bool, items []T, heading string, cells func(T) []string) error {
	if asJSON {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(items)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	for _, item := range items {
		fmt.Fprintln(table, strings.Join(cells(item), "\t"))
	}
	return table.Flush()
}
