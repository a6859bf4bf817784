package main

import (
	"context"
	"testing"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/examples/internal/seeded/seededtest"
	"github.com/seatrial/seatrial/examples/pools/operator"
)

func suite(decide decisions) conformance.Suite {
	return conformance.Suite{Target: "../target.yaml", Operator: func(ctx context.Context, env conformance.Env) error {
		return operator.Run(ctx, operator.Options{
			Config: env.Config, Namespace: env.Namespace, Logger: env.Logger, Transport: env.Transport, Decide: decide,
		})
	}}
}

func TestWithNoBugTheCatalogPasses(t *testing.T) { conformance.Test(t, suite(operator.Sound())) }

func TestEachBugIsCaughtAsTheMatrixSays(t *testing.T) {
	seededtest.Matrix(t, "the pools", bugs(), operator.Sound(), suite)
}
