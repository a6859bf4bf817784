package supervisor

import (
	"fmt"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
)

// Release is one version of the operator.
type Release struct {
	Spec   target.Operator
	Driver operator.Driver
}

// Deploy gives the next starts a release's program, roles and webhooks. The operator must be down.
// It comes after the fixtures, which the operator is not yet there to admit.
func (s *Supervisor) Deploy(release Release) (err error) {
	var policy *proxy.Policy
	if roles := release.Spec.Manifests.RBAC; len(roles) > 0 {
		if policy, err = proxy.NewPolicy(roles); err != nil {
			return fmt.Errorf("operator.rbac: %w", err)
		}
	}
	s.driver = release.Driver
	s.Proxy.SetPolicy(policy)
	return s.installWebhooks(release.Spec.Manifests.Webhooks)
}

// Upgrade kills the operator, calls install while it is down, and starts another release.
func (s *Supervisor) Upgrade(release Release, install func() error) error {
	l := s.loop
	s.upgrading = true
	defer func() { s.upgrading = false }()
	if s.running != nil {
		s.end(trace.Killed, "")
	}
	if err := l.Engine.Aside(func() error { return s.RemoveWebhooks(l.Ctx) }); err != nil {
		return err
	}
	if err := install(); err != nil {
		return err
	}
	if err := s.Deploy(release); err != nil {
		return err
	}
	l.Engine.After(minPause, func() { s.launch(nil) })
	return nil
}
