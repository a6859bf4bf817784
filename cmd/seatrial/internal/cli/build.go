package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/internal/lockstep"
)

func buildCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "build -o FILE [go build's flags] PACKAGE",
		Short: "Build a Go operator so that it can run in virtual time",
		Long: `Build a Go operator so that it can run in virtual time. This is "go build", with all its flags,
and changes neither the operator's source nor the installed Go.

The binary is for tests only, and starts only when seatrial starts it. The first build compiles
all dependencies anew, which takes minutes. Later ones use Go's build cache.`,
		Example: `  seatrial build -o bin/manager-seatrial ./cmd`,
		// The flags are the go command's.
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "-h") || slices.Contains(args, "--help") {
				return cmd.Help()
			}
			stderr := cmd.ErrOrStderr()
			var compiled atomic.Int64
			defer console.Follow(stderr, func(time.Duration) string {
				return fmt.Sprintf("building; packages compiled: %d", compiled.Load())
			})()
			err := lockstep.Build(cmd.Context(), lockstep.BuildOptions{
				Args: args, Stdout: cmd.OutOrStdout(), Stderr: stderr,
				Compiling: func(pkg string) {
					if compiled.Add(1); pkg == "runtime" {
						fmt.Fprintln(stderr, "A first build compiles every dependency, which takes minutes.")
					}
				},
			})
			if _, failed := errors.AsType[*exec.ExitError](err); failed {
				return exitStatus(badInput) // the go command has said why
			}
			return err
		},
	}
}
