package play

import (
	"context"
	"errors"
	"fmt"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/webhook"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
)

// access is what a run sets up for the operator to reach the cluster, and the cluster the operator.
type access struct {
	leases leases
	router network.Router
	// webhooks is nil unless the target has some.
	webhooks *webhook.Service
	// lostPorts could not be listened at; unreachable says why, if the target declares one of them.
	lostPorts   []uint16
	unreachable error
}

func (p *player) openAccess() (err error) {
	var policy *proxy.Policy
	if roles := p.Target.Operator.Manifests.RBAC; len(roles) > 0 {
		if policy, err = proxy.NewPolicy(roles); err != nil {
			return fmt.Errorf("operator.rbac: %w", err)
		}
	}
	p.access.router = network.Router{Cache: &p.world.Main, Namespace: p.space.Namespace()}
	upstream, transport := p.space.Server()
	if p.Engine.IsVirtual() {
		transport = newThrottle(transport)
	}
	p.proxy = proxy.New(proxy.Options{
		Engine: p.Engine, Upstream: upstream, Transport: p.withExec(transport), Namespace: p.space.Namespace(), Others: clusters.NamespacePrefix,
		Record: p.access.leases.noting(p.recorder.Requests(trace.Main)), Fail: p.fail, Policy: policy,
	})
	return nil
}

func (p *player) closeAccess(ctx context.Context) (err error) {
	if p.access.webhooks != nil {
		err = p.access.webhooks.Close(ctx)
	}
	if p.access.unreachable != nil && !p.world.AtRest() {
		err = errors.Join(err, p.access.unreachable)
	}
	return err
}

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

// place joins a life that is about to begin to the cluster's network.
func (p *player) place(l *life, site operator.Site) {
	l.site = site
	p.listenFor(l)
	if p.access.webhooks != nil {
		p.access.webhooks.LeadTo(site.Webhooks)
	}
}

// cut undoes that, and fails all that the life still sends.
func (p *player) cut(l *life) {
	l.connection.Cut()
	if l.listeners != nil {
		l.listeners.Keep(nil)
	}
	if p.access.webhooks != nil {
		p.access.webhooks.LeadTo(nil)
	}
}
