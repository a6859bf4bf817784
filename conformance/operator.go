// Package conformance puts a Kubernetes operator through scenarios, and says which promise it broke.
//
// Test runs the catalogue from go test, and package ginkgoadapter from Ginkgo.
// Beneath them, a Runner joins a target to a cluster. Run plays a scenario in
// real time; Simulate plays it in virtual time, against an Operator in this process.
package conformance

import (
	"context"
	"net"
	"net/http"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
)

// Operator runs an operator in this process until the context ends. It is
// called again after each crash, and must then share no state with the last call.
type Operator func(context.Context, Env) error

// Env is all that an Operator may use of the world.
type Env struct {
	// Config leads to the API server.
	Config *rest.Config
	// Namespace is the run's.
	Namespace string
	// Getenv gives the target's operator.env, and then the few variables that a process inherits too, such as PATH.
	Getenv func(string) string
	// Logger writes the operator's log. A recovered panic counts only if it is logged here.
	Logger logr.Logger
	// Transport reaches members and remote clusters.
	Transport http.RoundTripper
	// Dial connects to a member, for protocols other than HTTP. It has the form of net.Dialer's DialContext.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}
