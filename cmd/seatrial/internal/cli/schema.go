package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/schemas"
)

func schemaCommand() *cobra.Command {
	choices := []string{"scenario", "target"}
	return &cobra.Command{
		Use:   "schema " + strings.Join(choices, "|"),
		Short: "Print the JSON Schema of scenario or target files, for an editor",
		Long: `Print the JSON Schema of scenario or target files. An editor that uses yaml-language-server
completes and checks a file that starts with a line such as:

  # yaml-language-server: $schema=scenario.schema.json`,
		Example:   "  seatrial schema scenario > scenario.schema.json",
		ValidArgs: choices,
		RunE: func(cmd *cobra.Command, args []string) error {
			kind := strings.Join(args, " ")
			if !slices.Contains(choices, kind) {
				return suggest.Unknown("schema", kind, choices)
			}
			data, err := schemas.Files.ReadFile(kind + ".json")
			if err == nil {
				_, err = cmd.OutOrStdout().Write(data)
			}
			return err
		},
	}
}
