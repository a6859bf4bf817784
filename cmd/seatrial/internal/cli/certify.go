package cli

import "github.com/spf13/cobra"

func certifyCommands() []*cobra.Command { return nil }
