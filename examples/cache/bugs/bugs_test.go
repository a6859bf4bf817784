package main

import (
	"context"
	"testing"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/examples/cache/operator"
	"github.com/seatrial/seatrial/examples/internal/seeded/seededtest"
)

func suite(decide decisions) conformance.Suite {
	return conformance.Suite{Target: "../target.yaml", Operator: func(ctx context.Context, env conformance.Env) error {
		return operator.Run(ctx, operator.Options{
			Config: env.Config, Namespace: env.Namespace, Logger: env.Logger, Dial: env.Dial, Decide: decide,
		})
	}}
}

func TestWithNoBugTheCatalogPasses(t *testing.T) { conformance.Test(t, suite(operator.Sound())) }

func TestEachBugIsCaughtAsTheMatrixSays(t *testing.T) {
	seededtest.Matrix(t, "the cache", bugs(), operator.Sound(), suite)
}
