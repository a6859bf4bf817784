package generate

import "github.com/seatrial/seatrial/scenarios"

// roleFaults strike whichever member is the primary, or keep writes from one that may have to take over.
func (d *draft) roleFaults(member int) []option[scenarios.Step] {
	hasReplicas := d.exists && d.settled > 1 && d.size > 0
	primary := func() *scenarios.MemberFault { return &scenarios.MemberFault{Member: scenarios.Primary} }
	return []option[scenarios.Step]{
		{when(hasReplicas, 20), scenarios.Step{Lag: &scenarios.MemberFault{Member: member}}},
		{when(hasReplicas, 12), scenarios.Step{KillPod: &scenarios.Member{Member: scenarios.Primary}}},
		{when(hasReplicas, 12), scenarios.Step{CrashLoop: primary()}},
		{when(hasReplicas, 6), scenarios.Step{Partition: primary()}},
		{when(hasReplicas, 3), scenarios.Step{LoseNode: primary()}},
	}
}

// strainFailover may put something before a fault of the primary that makes a failover hard: replicas that are behind,
// a primary that is slow to stop, or an operator that cannot see.
func (d *draft) strainFailover(fault scenarios.Step) {
	if member := fault.Traits().Member; member == nil || *member != scenarios.Primary {
		return
	}
	lagging := false
	for member := range min(d.settled, d.size) {
		if d.chance(40) {
			lagging = d.add(scenarios.Step{Lag: &scenarios.MemberFault{Member: member}}) || lagging
		}
	}
	if lagging && d.chance(70) {
		d.add(scenarios.Step{Wait: scenarios.WaitQuiet})
	}
	switch {
	case fault.KillPod != nil && d.chance(30):
		d.add(scenarios.Step{Hold: &scenarios.Hold{Member: scenarios.Primary, At: "terminating"}})
	case d.chance(15):
		d.add(scenarios.Step{APIOutage: &scenarios.Lasting{}})
	}
}
