package scenarios

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"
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
	options := slices.Concat(d.memberFaults(aim), d.clusterFaults(), d.operatorFaults(), d.remoteFaults())
	fault := draw(d, slices.DeleteFunc(options, func(o option[Step]) bool { return o.weight == 0 || !d.allows(o.value) })...)
	if !d.add(fault) || !d.chance(50) {
		return
	}
	switch member := ptr.Deref(fault.Traits().Member, 0); {
	case fault.KillPod != nil:
		d.add(awaitMember(fault.KillPod.Member, oneOf(d, "terminating", "pending")))
	case !d.resting || member >= d.size:
	case fault.CrashLoop != nil:
		d.add(awaitMember(member, "crashlooping"))
	case fault.LoseNode != nil:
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

func (d *draft) memberFaults(member int) []option[Step] {
	running := d.exists && member < d.settled
	return []option[Step]{
		{when(d.size > 0, 18), Step{CrashLoop: &MemberFault{Member: member}}},
		{when(running, 8), Step{KillPod: &Member{member}}},
		{when(running, 4), Step{DeleteMemberObject: &Members{Member: &member}}},
		{when(d.size > 0, 3), Step{LoseNode: &MemberFault{Member: member}}},
		{when(d.size > 1, 3), Step{Partition: &MemberFault{Member: member}}},
	}
}

func (d *draft) clusterFaults() []option[Step] {
	running := d.exists && d.settled > 0
	leaves := slices.ContainsFunc(d.stages, func(h Hold) bool { return h.At == "leaving" })
	return []option[Step]{
		{when(d.isBusy(), 8), Step{Pause: &Pause{Controller: "statefulset-controller"}}},
		{when(leaves && !d.lacks(MemberCalls), 10), Step{MemberErrors: &MemberErrors{}}},
		{when(running, 3), Step{DeleteMemberObject: &Members{}}},
		{when(running, 4), Step{DeleteChildren: &Children{Kind: "StatefulSet"}}},
		{when(running, 1), Step{DeleteChildren: &Children{Kind: "Service"}}},
		{4, Step{APIOutage: &Lasting{}}},
	}
}

func (d *draft) isBusy() bool { return d.coming.ChangesSpec() || !d.resting }

func (d *draft) operatorFaults() []option[Step] {
	busy := d.isBusy()
	// Only these are sure to be among what an operator watches.
	kind := oneOf(d, "", "", TheResource, "statefulsets", MemberObjects, TheMachines)
	times := oneOf(d, 0, 1, 1, 3)
	changes := len(slices.DeleteFunc(slices.Clone(d.steps), func(s Step) bool { return !s.ChangesSpec() }))
	return []option[Step]{
		{when(d.resting, 3), Step{DeleteMachine: oneOf(d, machines...)}},
		{2, Step{APIRestart: &struct{}{}}},
		{when(busy, 3), Step{APIError: &APIError{After: d.below(12), Times: times}}},
		{when(busy, 4), Step{APIError: &APIError{Verb: "write", After: d.below(3), Times: times}}},
		{when(busy, 4), Step{APIError: &APIError{Applied: true, After: d.below(3), Times: times}}},
		{when(busy, 10), Step{WatchLag: &WatchLag{Resource: kind, By: oneOf(d, time.Second, 3*time.Second)}}},
		{3, Step{CrashOperator: &CrashOperator{}}},
		{when(busy, 8), Step{CrashOperator: &CrashOperator{AfterWrites: 1 + d.below(3)}}},
		{when(changes > 1, 5), Step{CrashOperator: &CrashOperator{StaleFor: 3 * time.Second}}},
	}
}

// remoteFaults strike when the remote cluster is in use: as the resource comes, and as it goes.
func (d *draft) remoteFaults() []option[Step] {
	comes, goes := when(d.coming.Create != nil, 4), when(d.coming.Delete != "" && d.coming.Delete != "orphan", 16)
	return []option[Step]{
		{comes + goes, Step{Remote: &Remote{Is: "slow"}}},
		{comes + goes, Step{Remote: &Remote{Is: "unreachable"}}},
		{goes, Step{Remote: &Remote{Is: "gone"}}},
	}
}
