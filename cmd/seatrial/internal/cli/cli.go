// Package cli is seatrial's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/internal/referenceop"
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

	root := &cobra.Command{
		Use:   "seatrial",
		Short: "Put a Kubernetes operator through the events that lose data in production",
		Long: `seatrial puts a Kubernetes operator through the events that lose data in production,
and says which promise it broke, with which write, and how to see it again.

Exit status: 0 passed; 1 an invariant was violated; 2 bad input or a failure of the
harness; 3 nothing was violated but something was inconclusive, or nothing ran.`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	operator := referenceop.Command()
	operator.Hidden = true
	root.AddCommand(runCommand(), replayCommand(), listCommand(), lintCommand(), schemaCommand(), setupCommand(), workerCommand(), operator)
	root.AddCommand(slices.Concat(certifyCommands(), exploreCommands(), serveCommands())...)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if status, ok := errors.AsType[exitStatus](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(stderr, err)
	return badInput
}
