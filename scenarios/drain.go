package scenarios

import (
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/sim/trace"
)

// The versions that "upgrade" can ask for, with which no pod is ever ready.
const (
	// Broken is the version whose pods crash.
	Broken = "broken"
	// Unschedulable is the same version, on a cluster where no node fits its pods.
	Unschedulable = "unschedulable"
)

// Breaks reports whether the step asks for a version on which the cluster can never settle.
func (s Step) Breaks() bool { return s.Upgrade == Broken || s.Upgrade == Unschedulable }

// Drain empties the node of one member, those of a group, or those of all members.
type Drain struct {
	// Nodes is "all", or empty if Members names a member or a group.
	Nodes string `json:"nodes,omitempty" file:"shorthand,oneof=all"`
	Members
}

// DrainAll is the step that tries every member's node at once.
func DrainAll() Step { return Step{Drain: &Drain{Nodes: "all"}} }

// traits make a drain counted, since it ends by itself and a settle may wait for that.
func (d *Drain) traits() Traits {
	return Traits{
		Class: Disturbance, Features: []Feature{Drains}, Capability: fault.DrainNodes, Member: d.Member, Group: d.Group,
		Subkind: d.Nodes, Exercises: "drain-finishes", Counted: true, Fault: trace.FaultTraits{Evicts: true},
	}
}

func (d *Drain) check(at yamlfile.Node) {
	if at.Sound() && (d.Nodes != "") == (d.Members != Members{}) {
		at.Errorf("drain needs one of all, {member: N} and {group: NAME}")
	}
}

func upgradeTraits(s Step) Traits {
	t := Traits{Class: SpecChange, Subkind: s.Upgrade}.needing(RollingUpdate, true).needing(Rollback, s.Breaks())
	if s.Upgrade == Unschedulable {
		t.Capability = fault.RefuseVersion
	}
	return t
}
