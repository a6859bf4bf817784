package invariants

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/podconfig"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// RunsCurrentConfig remembers what each container read at its start.
var RunsCurrentConfig = Invariant{
	Name: "runs-current-config",
	Promise: "At a settle no member runs on a value that it read at its start, " +
		"from a ConfigMap or a Secret that the operator has since changed.",
	EveryChange: true,
	New:         func() Checker { return &runsCurrentConfig{changes: map[kube.Ref]*configChange{}} },
}

type runsCurrentConfig struct {
	warnings
	requests requests
	reads    podconfig.Reads
	// changes has the ConfigMaps and Secrets that have changed since the last settle.
	changes   map[kube.Ref]*configChange
	exercised bool
}

type configChange struct {
	// settled is the object as it was at that settle; nil if it did not exist.
	settled kube.Object
	last    *trace.Event
}

func (c *runsCurrentConfig) Exercises(*model.State, Event) bool { return c.exercised }

func (c *runsCurrentConfig) Check(s *model.State, e Event) *Violation {
	defer c.requests.observe(s, e)
	// A trace of format 1 shows no change to a Secret, and was not held to this.
	if s.Header.Format == 1 || e.Cluster != trace.Main {
		return nil
	}
	if e.Settles() {
		defer clear(c.changes)
		return c.settle(s)
	}
	if e.Change == nil {
		return nil
	}
	switch obj := e.Change.Object.(type) {
	case *corev1.Pod:
		c.reads.Observe(obj, &s.Objects.Main)
	case *corev1.ConfigMap, *corev1.Secret:
		ref := kube.RefOf(obj)
		if c.changes[ref] == nil {
			c.changes[ref] = &configChange{settled: s.Objects.Main.Get(ref)}
		}
		c.changes[ref].last = e.Event
	}
	return nil
}

func (c *runsCurrentConfig) settle(s *model.State) *Violation {
	// A bootstrap or a new size also changes values that only a new member needs, such as a list of peers.
	owed := s.Period.Settled && c.requests.any(false) && !c.requests.any(true)
	for _, m := range s.Members.All() {
		for _, read := range c.reads.Of(m.Pod()) {
			change, now := c.changes[read.Ref], s.Objects.Main.Get(read.Ref)
			if change == nil || change.last.Actor != trace.ByOperator || now == nil ||
				read.Mounted && !s.Contract.Has(scenarios.ConfigRestarts) {
				continue
			}
			c.exercised = c.exercised || owed
			for _, key := range read.Changed(now) {
				const stale = "%s still runs on the value of %q that it read at its start, though %s has another now."
				// A checksum in the pod template cannot tell a value that came and went between two settles.
				if !owed || !podconfig.Differ(change.settled, now, key) {
					c.add(StaleConfig, stale, m.Name, key, read.Ref)
					continue
				}
				return blame(change.last, "stale/"+read.Ref.Kind.Kind, stale, m.Name, key, read.Ref).
					restingOn(contract.QuietTimeout)
			}
		}
	}
	return nil
}
