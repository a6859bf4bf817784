package supervisor

import (
	"fmt"
	"net"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/webhook"
)

// InstallWebhooks comes after the fixtures, which the operator is not yet there to admit.
func (s *Supervisor) InstallWebhooks(cluster clusters.Traits) (err error) {
	l, configurations := s.loop, s.loop.Target.Operator.Manifests.Webhooks
	if len(configurations) == 0 {
		return nil
	}
	if !cluster.Webhooks {
		return fmt.Errorf("the cluster %s cannot call the operator's webhooks; "+
			"use --cluster sim or envtest, or leave operator.webhooks out to run without them", cluster.Name)
	}
	server, transport := l.Session.Server()
	s.Webhooks, err = webhook.Open(webhook.Options{
		Namespace: l.Session.Namespace(), API: l.Session.API(), Server: server, Transport: transport,
		InMemory: cluster.InMemory, Virtual: l.Engine.IsVirtual(),
	})
	if err != nil {
		return err
	}
	return l.Engine.Aside(func() error { return s.Webhooks.Install(l.Ctx, configurations) })
}

func (s *Supervisor) leadWebhooksTo(dial func() (net.Conn, error)) {
	if s.Webhooks != nil {
		s.Webhooks.LeadTo(dial)
	}
}
