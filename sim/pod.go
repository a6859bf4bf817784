package sim

import (
	"fmt"

	"github.com/seatrial/seatrial/sim/controllers"
)

// Pod is a handle on whichever pod has a name, now or later: a fault may be set before the pod exists, and
// passes to its replacement. Faults add up until Heal. A method returns before the API shows its effect.
type Pod struct {
	cluster         *Cluster
	namespace, name string
}

// Stage is a point in a pod's life at which it can be held.
type Stage string

// The stages.
const (
	// Pending holds a pod that has not started.
	Pending Stage = "pending"
	// Unready holds a pod running but not ready. One that is ready already becomes unready.
	Unready Stage = "unready"
	// Terminating holds a scheduled pod once it is deleted, unless the deletion has no grace period.
	Terminating Stage = "terminating"
)

// Pod returns the handle of that name. After Stop, handles do nothing.
func (c *Cluster) Pod(namespace, name string) Pod { return Pod{c, namespace, name} }

// Crash ends the pod's containers, and crashes each restart, so that they go into CrashLoopBackOff.
func (p Pod) Crash() { p.changeFaults(func(f *controllers.NamedFaults) { f.CrashLoop = true }) }

// Hold stops the pod when it comes to a stage. It panics if that is none of the constants.
func (p Pod) Hold(at Stage) {
	if at != Pending && at != Unready && at != Terminating {
		panic(fmt.Sprintf("sim: a pod can be held at Pending, Unready or Terminating, not at %q", at))
	}
	p.changeFaults(func(f *controllers.NamedFaults) {
		f.HoldPending = f.HoldPending || at == Pending
		f.Unready = f.Unready || at == Unready
		f.HoldTerminating = f.HoldTerminating || at == Terminating
	})
}

// Heal ends the crashes, with their back-off, and all holds. It does not fix a broken image.
func (p Pod) Heal() {
	p.changeFaults(func(f *controllers.NamedFaults) { *f = controllers.NamedFaults{} })
}

func (p Pod) changeFaults(change func(*controllers.NamedFaults)) {
	p.cluster.controllers.ChangeFaults(p.namespace, p.name, change)
}
