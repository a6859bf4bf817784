package play

import (
	"fmt"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/webhook"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// webhookPoll is the pause between two tries at a write that waits for the operator's webhook server.
const webhookPoll = 50 * time.Millisecond

// installWebhooks comes after the fixtures, which the operator is not yet there to admit.
func (p *player) installWebhooks() (err error) {
	configurations := p.Target.Operator.Manifests.Webhooks
	if len(configurations) == 0 {
		return nil
	}
	if cluster := p.world.Header.Cluster; cluster != "envtest" {
		return fmt.Errorf("the cluster %s cannot call the operator's webhooks; use --cluster envtest, or leave operator.webhooks out to run without them", cluster)
	}
	server, transport := p.space.Server()
	p.access.webhooks, err = webhook.Open(webhook.Options{Namespace: p.space.Namespace(), API: p.space.API(), Server: server, Transport: transport})
	if err != nil {
		return err
	}
	return p.Engine.Aside(func() error { return p.access.webhooks.Install(p.ctx, configurations) })
}

// admitted makes one of the scenario's own writes, once the operator's webhooks can be asked. A denial is the API server's own error.
func (p *player) admitted(write func() (kube.Object, error)) (obj kube.Object, _ error) {
	webhooks, since := p.access.webhooks, p.recorder.Now()
	if webhooks == nil {
		return write()
	}
	for {
		// A webhook may itself read from the API server, which takes steps.
		err := p.Engine.Aside(func() error {
			return webhooks.Admit(p.ctx, func() (err error) { obj, err = write(); return err })
		})
		switch {
		case !webhook.Unanswered(err):
			return obj, err
		case p.recorder.Now() < p.deadline(since):
		case len(p.faults.active) > 0:
			// A fault may be what keeps the operator down.
			return nil, p.conclude(trace.Outcome{Of: model.Await, Condition: "an answer from the operator's webhooks", Since: since})
		default:
			//nolint:errorlint // it must not pass for a denial
			return nil, fmt.Errorf("the operator admitted no write for %s: %v%s", (p.recorder.Now() - since).Round(time.Second), err, p.endOfLog())
		}
		if _, err := p.until(p.recorder.Now()+webhookPoll, never); err != nil {
			return nil, err
		}
	}
}
