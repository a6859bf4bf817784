package conformance

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/conformance/internal/gobuild"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
)

// BuildOptions say how Build compiles an operator.
type BuildOptions struct {
	// Clock is that of the runs. The virtual one gets the binary of "seatrial build", and any other the ordinary one.
	Clock reports.Clock
	// Compiling, if set, is told of each package that is not in Go's build cache.
	Compiling func(pkg string)
}

// Build compiles the target's operator.build and operator.previous.build, if they are stale, and returns a target whose
// commands run the results. A target with neither is returned as it is.
func Build(ctx context.Context, t *target.Target, o BuildOptions) (*target.Target, error) {
	if t.Operator.Build != "" {
		command, err := o.build(ctx, t.Operator)
		if err != nil {
			return nil, fmt.Errorf("operator.build: %w", err)
		}
		t = t.WithCommand(command)
	}
	if t.Operator.NeedsBuild() {
		command, err := o.build(ctx, t.Operator.PreviousRelease())
		if err != nil {
			return nil, fmt.Errorf("operator.previous.build: %w", err)
		}
		t = t.WithPreviousCommand(command)
	}
	return t, nil
}

func (o BuildOptions) build(ctx context.Context, release target.Operator) (command []string, _ error) {
	program, err := gobuild.Build(ctx, gobuild.Options{
		Path: release.Build, Virtual: o.Clock == reports.VirtualClock, Compiling: o.Compiling,
	})
	return append([]string{program}, release.Args...), err
}
