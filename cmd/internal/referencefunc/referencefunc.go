// Package referencefunc makes a function of the reference operator, to run in the harness's process.
package referencefunc

import (
	"context"

	"github.com/seatrial/seatrial/cmd/internal/referenceop"
	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/reference"
)

// New returns the reference operator with a seeded bug, or with none if the name is empty.
func New(bug string) (conformance.Operator, error) {
	replace, err := referenceop.Decisions(bug)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, env conformance.Env) error {
		return reference.Run(ctx, reference.Options{
			Config: env.Config, Namespace: env.Getenv("WATCH_NAMESPACE"), Getenv: env.Getenv,
			Logger: env.Logger, Transport: env.Transport, Replace: replace,
		})
	}, nil
}
