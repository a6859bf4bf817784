package scenarios

import (
	"slices"

	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/sim/trace"
)

// Class is the sort of thing that a step does.
type Class int

// The empty step has no class.
const (
	// SpecChange creates, changes or deletes the resource.
	SpecChange Class = iota + 1
	// Wait blocks until something has happened.
	Wait
	// Timing only chooses the moment at which other steps strike: a hold, or a heal.
	Timing
	// Disturbance is a fault, or a change to another object.
	Disturbance
)

// GrowVolume is the change that makes a target's volumes larger.
const GrowVolume = "grow-volume"

// Traits describe a step to lint, skipping, the generator, shrinking, the runner and the judge.
// Their pointers lead into the step.
type Traits struct {
	Class Class
	// Features are those without which the step asks for what is not owed.
	Features []Feature
	// Capability is what it needs of the cluster.
	Capability fault.Capability
	// Size is the number of members that it asks for, and Member the index that it names. Both are within Group.
	Size, Member *int
	Group        string
	// Growth is how many more members it asks of Group than before, or fewer, where it gives no Size.
	Growth int
	// Resource is the plural by which it picks requests.
	Resource string
	// Condition is its CEL expression.
	Condition string
	// Lasting is nil unless it starts a fault that only a heal or its own time ends.
	Lasting *Lasting

	// Subkind tells a search apart steps of one name that do different things. With none, Variant does.
	Subkind string
	// After is how many requests or calls a fault lets through first. Shrinking tries it with none.
	After *int
	// Exercises names the invariant that only steps like this one give a chance to fail.
	Exercises string
	// DeletesChildren says that the step takes away objects of the operator's. FailsRequests says that the operator
	// cannot go quiet while the fault lasts, and OnlySlows that its work goes on in spite of the fault.
	DeletesChildren, FailsRequests, OnlySlows bool

	// Fault, Variant and Counted go into the trace with a fault.
	Fault   trace.FaultTraits
	Variant string
	Counted bool
	// Disturbs is what the cluster does to the member. The fault has taken effect once the member is in the
	// state ShowsAs, or with none, has a pod.
	Disturbs fault.Member
	ShowsAs  string
}

// Traits is the one definition of each step.
func (s Step) Traits() Traits {
	t := s.traits()
	namesRole := t.Member != nil && *t.Member <= Primary ||
		s.Await != nil && (s.Await.Is == string(trace.Primary) || s.Await.Is == string(trace.Replica))
	return t.needing(HasPrimary, namesRole && !slices.Contains(t.Features, HasPrimary))
}

func (s Step) traits() Traits {
	switch {
	case s.Create != nil:
		return Traits{Class: SpecChange, Size: s.Create}
	case s.Scale != nil:
		return Traits{Class: SpecChange, Size: &s.Scale.To, Group: s.Scale.Group}
	case s.Resizes():
		return s.groupTraits()
	case s.Upgrade != "":
		return upgradeTraits(s)
	case s.Change != "", s.Patch != nil, s.Delete != "":
		return Traits{Class: SpecChange, Subkind: s.Change + s.Delete}
	case s.Set != nil, s.Unset != "":
		return Traits{Class: SpecChange, Subkind: s.Field(), Exercises: "history-independent"}

	case s.Apply != nil:
		return Traits{Class: Disturbance}
	case s.DeleteObject != nil:
		return hindrance(Traits{Subkind: s.DeleteObject.Kind, DeletesChildren: true})
	case s.CreateNeighbour != nil:
		return Traits{Class: Disturbance, Size: s.CreateNeighbour}
	case s.DeleteMemberObject != nil:
		return hindrance(Traits{Member: s.DeleteMemberObject.Member, Group: s.DeleteMemberObject.Group,
			DeletesChildren: true}).needing(HasMemberObject, true)
	case s.DeleteChildren != nil:
		return hindrance(Traits{Subkind: s.DeleteChildren.Kind, DeletesChildren: true}).needing(RepairsChildren, true)
	case s.DeleteMachine != "":
		return Traits{Class: Disturbance, Subkind: s.DeleteMachine}.needing(SelfProtection, true)
	case s.UpgradeOperator != nil:
		return Traits{Class: Disturbance}.needing(OperatorUpgrade, true)

	case s.Settle != nil, s.Wait != "":
		return Traits{Class: Wait, Exercises: when(s.Settle != nil && s.Settle.Of != "", "no-starvation")}
	case s.Expect != "":
		return Traits{Class: Wait, Condition: s.Expect, Exercises: "expectation"}
	case s.Await != nil:
		return Traits{Class: Wait, Member: s.Await.Member, Group: s.Await.Group, Condition: s.Await.Condition,
			Subkind: s.Await.Is + s.Await.Remote}.
			needing(Decommission, s.Await.Is == "leaving" || s.Await.Is == "left").
			needing(RemoteTeardown, s.Await.Remote != "")

	case s.Heal != nil:
		return Traits{Class: Timing, Member: s.Heal.Member, Group: s.Heal.Group}
	case s.Hold != nil:
		at, capability := s.Hold.At, fault.HoldMembers
		if at == "pending" {
			capability = fault.HoldPods
		}
		return Traits{
			Class: Timing, Capability: capability, Member: &s.Hold.Member, Group: s.Hold.Group, Lasting: &s.Hold.Lasting,
			Fault: trace.FaultTraits{BlocksStart: at == "pending"}, Variant: at, ShowsAs: at,
			Disturbs: fault.Member{
				HoldPending: at == "pending", HoldJoining: at == "joining",
				HoldLeaving: at == "leaving", HoldTerminating: at == "terminating",
			},
		}.needing(Decommission, at == "leaving")
	case s.SlowDependent != nil:
		return Traits{Class: Timing, Lasting: s.SlowDependent}
	case s.NoRoom != nil:
		return Traits{
			Class: Timing, Capability: fault.HoldPods, Member: &s.NoRoom.From, Group: s.NoRoom.Group,
			Lasting: &s.NoRoom.Lasting,
			Fault:   trace.FaultTraits{BlocksStart: true, AndAbove: true}, Disturbs: fault.Member{HoldPending: true},
			ShowsAs: "pending",
		}

	case s.CrashLoop != nil:
		t := s.CrashLoop.traits(fault.CrashMembers, fault.Member{CrashLoop: true}, trace.FaultTraits{BlocksStart: true})
		t.ShowsAs = "crashlooping"
		return t
	case s.LoseNode != nil:
		return s.LoseNode.traits(fault.LoseNodes, fault.Member{NodeLost: true},
			trace.FaultTraits{DeletesPod: true, CutsOff: true})
	case s.Partition != nil:
		return s.Partition.traits(fault.Partition, fault.Member{Partitioned: true}, trace.FaultTraits{CutsOff: true})
	case s.Lag != nil:
		return s.Lag.traits(fault.LagReplicas, fault.Member{Lags: true}, trace.FaultTraits{}).needing(HasPrimary, true)
	case s.Drain != nil:
		return s.Drain.traits()
	case s.KillPod != nil:
		return Traits{Class: Disturbance, Member: &s.KillPod.Member, Group: s.KillPod.Group,
			Fault: trace.FaultTraits{DeletesPod: true}}

	case s.MemberErrors != nil:
		e := s.MemberErrors
		return hindrance(Traits{Member: e.Member, Group: e.Group, Lasting: &e.Lasting, Counted: e.Times > 0,
			After: &e.After, OnlySlows: true})
	case s.APIOutage != nil:
		return hindrance(Traits{Lasting: s.APIOutage, FailsRequests: true}).stalingView(true)
	case s.APIRestart != nil:
		return hindrance(Traits{Capability: fault.RestartAPI}).stalingView(true)
	case s.APIError != nil:
		e := s.APIError
		return hindrance(Traits{
			Resource: e.Resource, Lasting: &e.Lasting, Counted: e.Times > 0, After: &e.After, FailsRequests: true,
			Subkind: when(e.Applied, "applied"),
		}).needing(RemoteTeardown, e.Cluster == trace.Remote).stalingView(e.Cluster != trace.Remote)
	case s.WatchLag != nil:
		return hindrance(Traits{Resource: s.WatchLag.Resource, Lasting: &s.WatchLag.Lasting, OnlySlows: true}).
			stalingView(true)
	case s.CrashOperator != nil:
		stale := s.CrashOperator.StaleFor > 0
		return hindrance(Traits{Counted: true, Subkind: when(stale, "stale")}).stalingView(stale)
	case s.Pause != nil:
		return hindrance(Traits{Capability: fault.PauseController, Lasting: &s.Pause.Lasting})
	case s.Remote != nil:
		effect := trace.FaultTraits{RemoteOnly: true, Permanent: s.Remote.Is == "gone"}
		return hindrance(Traits{Lasting: &s.Remote.Lasting, Variant: s.Remote.Is, Fault: effect}).needing(RemoteTeardown,
			true)
	}
	return Traits{}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (t Traits) needing(feature Feature, needed bool) Traits {
	if needed {
		t.Features = append(t.Features, feature)
	}
	return t
}

func (t Traits) stalingView(stales bool) Traits {
	t.Fault.StalesView = stales
	return t
}

// hindrance completes the traits of a fault that gets in the way of the operator's own work.
func hindrance(t Traits) Traits {
	t.Class, t.Fault.HindersOperator = Disturbance, true
	if t.Counted {
		t.Lasting = nil
	}
	return t.needing(HasMemberObject, t.Resource == MemberObjects).needing(Machines, t.Resource == TheMachines)
}

func (f *MemberFault) traits(needs fault.Capability, disturbs fault.Member, effect trace.FaultTraits) Traits {
	return Traits{Class: Disturbance, Capability: needs, Member: &f.Member, Group: f.Group, Lasting: &f.Lasting,
		Disturbs: disturbs, Fault: effect}
}

// UpgradesOperator reports whether the scenario starts on the operator's previous release.
func (s *Scenario) UpgradesOperator() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.UpgradeOperator != nil })
}

// MaxSize is the most members that the scenario asks of the first group.
func (s *Scenario) MaxSize() (size int) {
	for _, step := range s.Steps {
		if t := step.Traits(); t.Class == SpecChange && t.Size != nil && t.Group == "" {
			size = max(size, *t.Size)
		}
	}
	return size
}

// LostMembers returns the indexes of the members whose nodes the scenario loses, each once.
func (s *Scenario) LostMembers() (indexes []int) {
	for _, step := range s.Steps {
		if t := step.Traits(); t.Disturbs.NodeLost && !slices.Contains(indexes, *t.Member) {
			indexes = append(indexes, *t.Member)
		}
	}
	return indexes
}

// Capabilities returns what the scenario needs of a cluster, in the order of its steps.
func (s *Scenario) Capabilities() (all []fault.Capability) {
	for _, step := range s.Steps {
		switch t := step.Traits(); {
		case t.Disturbs.NodeLost && len(s.LostMembers()) > 1:
			all = append(all, fault.LoseSeveralNodes)
		case t.Capability != "":
			all = append(all, t.Capability)
		}
	}
	return all
}
