// Package conformance puts a Kubernetes operator through scenarios, and says which promise it broke.
//
// Test runs the catalog from go test, and package ginkgoadapter from Ginkgo.
// Beneath them, a Runner joins a target to a cluster. Run plays a scenario in
// real time; Simulate plays it in virtual time, against an Operator in this process or a binary from Build.
// An Executor makes many runs side by side, for a report, for package explore or for package certify.
package conformance

import (
	"context"

	"github.com/seatrial/seatrial/conformance/internal/operator"
)

// Operator runs an operator in this process until the context ends. It is
// called again after each crash, and must then share no state with the last call.
type Operator func(context.Context, Env) error

// Env is all that an Operator may use of the world: Config, Namespace, Getenv, Logger, Transport and Dial.
// docs/guides/go.md says what each is for.
type Env = operator.Env
