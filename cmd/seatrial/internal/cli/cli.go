// Package cli is seatrial's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/internal/referenceop"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/internal/inert"
	"github.com/seatrial/seatrial/internal/release"
)

// exitStatus ends a command that has already said what there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// badInput is the exit status for bad input, and for a failure of the harness.
const badInput = 2

// Main runs a command line, and returns its exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	// After the first signal all is being stopped, and a second must not cut that short.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	stdout, stderr = console.Open(stdout, stderr)
	root := rootCommand(stdout, stderr)
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(stderr, inert.Text(err.Error()))
	return badInput
}

func rootCommand(stdout, stderr io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "seatrial",
		Short: "Put a Kubernetes operator through the events that lose data in production",
		Long: `seatrial puts a Kubernetes operator through the events that lose data in production,
and says which promise it broke, with which write, and how to see it again.

Exit status: 0 passed; 1 an invariant was violated; 2 bad input or a failure of the
harness; 3 nothing was violated but something was inconclusive, or nothing ran.`,
		Example: `  # Test the built-in reference operator, and then see a seeded bug caught
  seatrial run
  seatrial run reverse-scale-down --bug keep-decommissioned-member

  # Test your own, from its checkout: init writes seatrial.yaml, the default target there
  seatrial init .
  seatrial run`,
		Version:       release.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetVersionTemplate(versionLine() + "\n")
	root.SetHelpCommand(helpCommand())
	cobra.EnableCommandSorting = false
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Start here:", []*cobra.Command{runCommand(), initCommand(), buildCommand(), listCommand(), lintCommand()}},
		{"Find and repeat failures:", []*cobra.Command{replayCommand(), exploreCommand(), waiveCommand(), mergeCommand()}},
		{"Certify:", []*cobra.Command{certifyCommand(), verifyCommand()}},
		{"Clusters on this machine:", []*cobra.Command{doctorCommand(), setupCommand(), serveCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	operator := referenceop.Command()
	operator.Hidden = true
	root.AddCommand(schemaCommand(), versionCommand(), workerCommand(), annotateCommand(), operator)
	addCompletion(root)
	explainMistakes(root)
	return root
}
