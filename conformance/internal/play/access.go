package play

import (
	"context"
	"net"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// access is what a run sets up for the operator to reach the cluster, and the cluster the operator.
type access struct {
	leases leases
	router network.Router
	// protocols serve, by port, the connections to members that do not carry HTTP. Each is called on a goroutine of its
	// own, and the connection is closed when it returns. The map must not change once the operator has started.
	protocols map[int]func(pod string, conn net.Conn)
	// lostPorts could not be listened at; unreachable says why, if the target declares one of them.
	lostPorts   []uint16
	unreachable error
}

func (p *player) openAccess() error {
	p.access.router = network.Router{Cache: &p.world.Main, Namespace: p.space.Namespace()}
	upstream, transport := p.space.Server()
	if p.Engine.IsVirtual() {
		transport = newThrottle(transport)
	}
	p.proxy = proxy.New(proxy.Options{
		Engine: p.Engine, Upstream: upstream, Transport: p.withExec(transport), Namespace: p.space.Namespace(), Others: clusters.NamespacePrefix,
		Record: p.access.leases.noting(p.recorder.Requests(trace.Main)), Fail: p.fail,
	})
	return nil
}

func (p *player) closeAccess(context.Context) error {
	if p.access.unreachable != nil && !p.world.AtRest() {
		return p.access.unreachable
	}
	return nil
}

// admitted makes one of the scenario's own writes.
func (p *player) admitted(write func() (kube.Object, error)) (kube.Object, error) { return write() }

// observeAccess is told of each change in the run's namespace.
func (p *player) observeAccess(change *trace.Change) {
	switch obj := change.Object.(type) {
	case *coordinationv1.Lease:
		p.access.leases.observe(change, obj)
	case *corev1.Pod, *corev1.Service:
		if l := p.operator.life; l != nil {
			p.listenFor(l)
		}
	}
}
