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

// Build compiles the target's operator.build, if that is stale, and returns a target whose command runs the result.
// A target with no operator.build is returned as it is.
func Build(ctx context.Context, t *target.Target, o BuildOptions) (*target.Target, error) {
	if t.Operator.Build == "" {
		return t, nil
	}
	program, err := gobuild.Build(ctx, gobuild.Options{
		Path: t.Operator.Build, Virtual: o.Clock == reports.VirtualClock, Compiling: o.Compiling,
	})
	if err != nil {
		return nil, fmt.Errorf("operator.build: %w", err)
	}
	return t.WithCommand(append([]string{program}, t.Operator.Args...)), nil
}
