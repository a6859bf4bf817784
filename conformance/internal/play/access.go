package play

import (
	"context"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// access is what a run sets up for the operator to reach the cluster, and the cluster the operator.
type access struct{}

func (p *player) openAccess() error {
	upstream, transport := p.space.Server()
	if p.Engine.IsVirtual() {
		transport = newThrottle(transport)
	}
	p.proxy = proxy.New(proxy.Options{
		Engine: p.Engine, Upstream: upstream, Transport: p.withExec(transport), Namespace: p.space.Namespace(), Others: clusters.NamespacePrefix,
		Record: p.recorder.Requests(trace.Main), Fail: p.fail,
	})
	return nil
}

func (p *player) closeAccess(context.Context) error { return nil }

// admitted makes one of the scenario's own writes.
func (p *player) admitted(write func() (kube.Object, error)) (kube.Object, error) { return write() }

// observeAccess is told of each change in the run's namespace.
func (p *player) observeAccess(*trace.Change) {}
