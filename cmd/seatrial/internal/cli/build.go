package cli

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/console"
	"github.com/seatrial/seatrial/conformance"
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
			compiling, stop := followBuild(stderr)
			defer stop()
			err := lockstep.Build(cmd.Context(), lockstep.BuildOptions{
				Args: args, Stdout: cmd.OutOrStdout(), Stderr: stderr, Compiling: compiling,
			})
			if _, failed := errors.AsType[*exec.ExitError](err); failed {
				return exitStatus(badInput) // the go command has said why
			}
			return err
		},
	}
}

// manyPackages is more than an edit to an operator makes stale.
const manyPackages = 50

// followBuild shows a build's progress until stop. compiling is to be told of each package.
func followBuild(w io.Writer) (compiling func(pkg string), stop func()) {
	var compiled atomic.Int64
	stop = console.Follow(w, func(time.Duration) string {
		return fmt.Sprintf("building the operator; packages compiled: %d", compiled.Load())
	})
	return func(string) {
		if compiled.Add(1) == manyPackages {
			fmt.Fprintln(w, "A first build compiles every dependency, which takes minutes.")
		}
	}, stop
}

// build compiles the target's operator.build for the batch's clock. It does nothing the second time.
func (b *batch) build() error {
	if !b.target.Operator.NeedsBuild() {
		return nil
	}
	compiling, stop := followBuild(b.cmd.ErrOrStderr())
	defer stop()
	built, err := conformance.Build(b.cmd.Context(), b.target,
		conformance.BuildOptions{Clock: b.clock, Compiling: compiling})
	switch {
	case b.cmd.Context().Err() != nil:
		return errors.New("interrupted")
	case err != nil:
		return fmt.Errorf("%s: %w", b.Target, err)
	}
	b.target = built
	return nil
}
