package cli

import "github.com/spf13/cobra"

func exploreCommands() []*cobra.Command { return nil }
