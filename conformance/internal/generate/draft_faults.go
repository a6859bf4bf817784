package generate

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/scenarios"
)

var machines = []string{"own", "namesake", "master", "worker"}

// disturb adds a fault that is likely to take effect, and sometimes waits until it has.
func (d *draft) disturb() {
	if d.faults--; d.faults < 0 {
		return
	}
	// It aims as often at the member that is on the move as at any other.
	aim := d.below(max(d.size, 1))
	if len(d.stages) > 0 && d.chance(50) {
		aim = d.stages[0].Member
	}
	options := slices.Concat(d.memberFaults(aim), d.roleFaults(aim), d.clusterFaults(),
		d.operatorFaults(), d.remoteFaults())
	fault := draw(d, slices.DeleteFunc(options, func(o option[scenarios.Step]) bool {
		return o.weight == 0 || !d.allows(o.value)
	})...)
	if d.strainFailover(fault); !d.add(fault) || !d.chance(50) {
		return
	}
	switch member := ptr.Deref(fault.Traits().Member, 0); {
	case fault.KillPod != nil:
		d.add(awaitMember(fault.KillPod.Member, oneOf(d, "terminating", "pending")))
	case !d.resting || member >= d.size:
	case fault.Traits().ShowsAs != "":
		d.add(awaitMember(member, fault.Traits().ShowsAs))
	case fault.Traits().Fault.DeletesPod:
		d.add(awaitMember(member, "terminating"))
	}
}

// when is a weight that holds only on a condition.
func when(condition bool, weight int) int {
	if condition {
		return weight
	}
	return 0
}

func (d *draft) memberFaults(member int) []option[scenarios.Step] {
	running := d.exists && member < d.settled
	return []option[scenarios.Step]{
		{when(d.size > 0, 18), scenarios.Step{CrashLoop: &scenarios.MemberFault{Member: member}}},
		{when(running, 8), scenarios.Step{KillPod: &scenarios.Member{Member: member}}},
		{when(running, 4), scenarios.Step{DeleteMemberObject: &scenarios.Members{Member: &member}}},
		{when(running, 3), scenarios.Step{Drain: &scenarios.Drain{Members: scenarios.Members{Member: &member}}}},
		{when(d.size > 0, 3), scenarios.Step{LoseNode: &scenarios.MemberFault{Member: member}}},
		{when(d.size > 1, 3), scenarios.Step{Partition: &scenarios.MemberFault{Member: member}}},
	}
}

func (d *draft) clusterFaults() []option[scenarios.Step] {
	running := d.exists && d.settled > 0
	leaves := slices.ContainsFunc(d.stages, func(h scenarios.Hold) bool { return h.At == "leaving" })
	return []option[scenarios.Step]{
		{when(d.isBusy(), 8), scenarios.Step{Pause: &scenarios.Pause{Controller: "statefulset-controller"}}},
		{when(leaves && !d.lacks(scenarios.MemberCalls), 10), scenarios.Step{MemberErrors: &scenarios.MemberErrors{}}},
		{when(running, 3), scenarios.Step{DeleteMemberObject: &scenarios.Members{}}},
		{when(running, 4), scenarios.Step{DeleteChildren: &scenarios.Children{Kind: "StatefulSet"}}},
		{when(running, 1), scenarios.Step{DeleteChildren: &scenarios.Children{Kind: "Service"}}},
		{when(running, 6), scenarios.DrainAll()},
		{4, scenarios.Step{APIOutage: &scenarios.Lasting{}}},
	}
}

func (d *draft) isBusy() bool { return d.coming.ChangesSpec() || !d.resting }

func (d *draft) operatorFaults() []option[scenarios.Step] {
	busy := d.isBusy()
	// Only these are sure to be among what an operator watches.
	kind := oneOf(d, "", "", scenarios.TheResource, "statefulsets", scenarios.MemberObjects, scenarios.TheMachines)
	times := oneOf(d, 0, 1, 1, 3)
	changes := len(slices.DeleteFunc(slices.Clone(d.steps), func(s scenarios.Step) bool { return !s.ChangesSpec() }))
	return []option[scenarios.Step]{
		{when(d.resting, 3), scenarios.Step{DeleteMachine: oneOf(d, machines...)}},
		{2, scenarios.Step{APIRestart: &struct{}{}}},
		{when(busy, 3), scenarios.Step{APIError: &scenarios.APIError{After: d.below(12), Times: times}}},
		{when(busy, 4), scenarios.Step{APIError: &scenarios.APIError{Verb: "write", After: d.below(3), Times: times}}},
		{when(busy, 4), scenarios.Step{APIError: &scenarios.APIError{Applied: true, After: d.below(3), Times: times}}},
		{
			when(busy, 10), scenarios.Step{
				WatchLag: &scenarios.WatchLag{Resource: kind, By: oneOf(d, time.Second, 3*time.Second)},
			},
		},
		{3, scenarios.Step{CrashOperator: &scenarios.CrashOperator{}}},
		{when(busy, 8), scenarios.Step{CrashOperator: &scenarios.CrashOperator{AfterWrites: 1 + d.below(3)}}},
		{when(changes > 1, 5), scenarios.Step{CrashOperator: &scenarios.CrashOperator{StaleFor: 3 * time.Second}}},
	}
}

// remoteFaults strike when the remote cluster is in use: as the resource comes, and as it goes.
func (d *draft) remoteFaults() []option[scenarios.Step] {
	comes, goes := when(d.coming.Create != nil, 4), when(d.coming.Delete != "" && d.coming.Delete != "orphan", 16)
	return []option[scenarios.Step]{
		{comes + goes, scenarios.Step{Remote: &scenarios.Remote{Is: "slow"}}},
		{comes + goes, scenarios.Step{Remote: &scenarios.Remote{Is: "unreachable"}}},
		{goes, scenarios.Step{Remote: &scenarios.Remote{Is: "gone"}}},
	}
}
