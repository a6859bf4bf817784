package scenarios

import (
	"slices"
	"time"
)

var machines = []string{"own", "namesake", "master", "worker"}

// disturb adds a fault that is likely to take effect, and sometimes waits until it has.
func (d *draft) disturb() {
	options := slices.DeleteFunc(slices.Concat(d.memberFaults(), d.operatorFaults(), d.remoteFaults()), func(o option[Step]) bool { return !d.allows(o.value) })
	fault := draw(d, options...)
	if !d.add(fault) || !d.chance(50) {
		return
	}
	switch member, _ := fault.struck(); {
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

// memberFaults aims as often at the member that is on the move as at any other.
func (d *draft) memberFaults() []option[Step] {
	member := d.random.IntN(max(d.size, 1))
	if len(d.stages) > 0 && d.chance(50) {
		member = d.stages[0].Member
	}
	running := d.exists && member < d.settled
	some := oneOf(d, Members{}, Members{Member: &member})
	leaves := slices.ContainsFunc(d.stages, func(h Hold) bool { return h.At == "leaving" })
	return []option[Step]{
		{when(d.size > 0, 12), Step{CrashLoop: &MemberFault{Member: member}}},
		{when(running, 8), Step{KillPod: &Member{member}}},
		{when(d.size > 0, 3), Step{LoseNode: &MemberFault{Member: member}}},
		{when(d.size > 1, 3), Step{Partition: &MemberFault{Member: member}}},
		{when(leaves && !d.lacks(MemberCalls), 10), Step{MemberErrors: &MemberErrors{Times: oneOf(d, 0, 1)}}},
		{when(running, 6), Step{DeleteMemberObject: &some}},
		{when(running, 5), Step{DeleteChildren: &Children{Kind: oneOf(d, "Service", "StatefulSet", "StatefulSet")}}},
		{when(d.resting, 3), Step{DeleteMachine: oneOf(d, machines...)}},
	}
}

func (d *draft) operatorFaults() []option[Step] {
	busy := d.coming.ChangesSpec() || !d.resting
	// Only these are sure to be among what an operator watches.
	kind := oneOf(d, "", "", TheResource, "statefulsets", MemberObjects, TheMachines)
	times := oneOf(d, 0, 1, 1, 3)
	changes := len(slices.DeleteFunc(slices.Clone(d.steps), func(s Step) bool { return !s.ChangesSpec() }))
	return []option[Step]{
		{4, Step{APIOutage: &Lasting{}}},
		{2, Step{APIRestart: &struct{}{}}},
		{when(busy, 3), Step{APIError: &APIError{After: d.random.IntN(12), Times: times}}},
		{when(busy, 4), Step{APIError: &APIError{Verb: "write", After: d.random.IntN(3), Times: times}}},
		{when(busy, 4), Step{APIError: &APIError{Applied: true, After: d.random.IntN(3), Times: times}}},
		{when(busy, 10), Step{WatchLag: &WatchLag{Resource: kind, By: oneOf(d, time.Second, 3*time.Second)}}},
		{3, Step{CrashOperator: &CrashOperator{}}},
		{when(busy, 8), Step{CrashOperator: &CrashOperator{AfterWrites: 1 + d.random.IntN(3)}}},
		{when(changes > 1, 10), Step{CrashOperator: &CrashOperator{StaleFor: 3 * time.Second}}},
		{when(busy, 6), Step{Pause: &Pause{Controller: "statefulset-controller"}}},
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
