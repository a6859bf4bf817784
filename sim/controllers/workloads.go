package controllers

import (
	"context"
	"time"

	"github.com/seatrial/seatrial/sim/internal/budget"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/deployment"
	"github.com/seatrial/seatrial/sim/internal/endpoints"
	"github.com/seatrial/seatrial/sim/internal/job"
)

// How long a Job runs.
const (
	virtualJob = 10 * time.Second
	realJob    = 100 * time.Millisecond
)

// workloads are the controllers of what operators make beside their StatefulSets.
type workloads struct{ endpoints *endpoints.Controller }

func startWorkloads(ctx context.Context, env control.Env, broken func(image string) bool) *workloads {
	work := realJob
	if env.Engine.IsVirtual() {
		work = virtualJob
	}
	w := startEndpoints(ctx, env)
	job.Start(ctx, env, work, broken)
	deployment.Start(ctx, env)
	budget.Start(ctx, env)
	return w
}

// startEndpoints is all that runs beside kube-controller-manager, which can make no slices for pods on loopback.
func startEndpoints(ctx context.Context, env control.Env) *workloads {
	return &workloads{endpoints: endpoints.New(ctx, env)}
}

// PublishEndpoints gives Services their EndpointSlices from now on. Until then there are none, since they
// cost a write for each change of a pod and few operators read them.
func (c *Controllers) PublishEndpoints() {
	if c.workloads != nil {
		c.workloads.endpoints.Enable()
	}
}
