package conformance

import (
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/sim/engine"
)

// CanSimulate returns nil if the runner's operator and cluster allow virtual time, and otherwise the reason why not.
func (r *Runner) CanSimulate() error { return r.canSimulate() }

func (r *Runner) checkSimulation() error {
	if !r.options.Cluster.Traits().InMemory {
		return errors.New("virtual time needs the cluster of package memory")
	}
	if !r.driver.NeedsSockets() {
		return nil
	}
	const needs = `virtual time needs an Operator, or a command that was made by "seatrial build"`
	switch ok, err := operator.IsLockstep(r.options.Target.Operator); {
	case err != nil:
		return fmt.Errorf("%s: %w", needs, err)
	case !ok:
		return errors.New(needs)
	}
	return nil
}

// driverFor returns the way in which one run starts the operator.
func (r *Runner) driverFor(e *engine.Engine, seed int64) operator.Driver {
	if e.IsVirtual() && r.driver.NeedsSockets() {
		return operator.NewLockstep(r.options.Target.Operator, e, seed)
	}
	return r.driver
}
