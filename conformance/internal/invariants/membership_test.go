package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var leavesBeforeRemovalExamples = []example{
	{name: "a member is scaled away while it is leaving",
		message: "mq-node-2 was scaled away while it was still a member.", play: func(s *tracetest.Script) {
			dismisses(s)
			s.Member(2, trace.Leaving)
			s.Operator.Resize(2)
			s.Blame()
		}},
	{name: "its volume is deleted while it is leaving",
		message: "The volume of mq-node-2 was deleted while it was still a member.", play: func(s *tracetest.Script) {
			s.Claims(scenarios.Decommission)
			s.DeletesVolumes()
			s.Running(3)
			s.Scale(2)
			s.Operator.Dismiss(2)
			s.Operator.Terminate(tracetest.Claim(2))
			s.Blame()
		}},
	{name: "it has left", play: func(s *tracetest.Script) {
		dismisses(s)
		s.Member(2, trace.Leaving, trace.Left)
		s.Operator.Resize(2)
	}},
	{name: "it joined too late for the operator to know", play: func(s *tracetest.Script) {
		s.Claims(scenarios.Decommission)
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Scale(3)
		s.Start(3)
		s.Operator.Resize(3)
	}},
	{name: "going to zero", play: func(s *tracetest.Script) {
		s.Claims(scenarios.Decommission)
		s.Running(3)
		s.Scale(0)
		s.Operator.Resize(0)
	}},
	{name: "the resource is deleted", play: func(s *tracetest.Script) {
		s.Claims(scenarios.Decommission)
		s.Running(3)
		s.Scenario.Terminate(tracetest.Broker, "drain")
		s.Operator.Resize(0)
	}},
}

var noResurrectionExamples = []example{
	{name: "the volume of a member that left is used again",
		message: "The new mq-node-2 started on the volume of a member that had left the database.",
		play: func(s *tracetest.Script) {
			dismisses(s)
			s.Member(2, trace.Leaving, trace.Left)
			s.Operator.Resize(2)
			s.Kubernetes.Delete(tracetest.Pod(2))
			s.Scale(3)
			s.Operator.Resize(3)
			s.Blame()
			s.Start(2)
		}},
	{name: "a deleted resource's volume is used again",
		message: "The new mq-node-0 started on an old member's volume, which should have been deleted.",
		play: func(s *tracetest.Script) {
			recreates(s)
			s.Blame()
			s.Start(0)
		}},
	{name: "a retained volume is used again", play: func(s *tracetest.Script) {
		s.Running(3)
		shrinks(s)
		s.Settle()
		s.Scale(3)
		s.Operator.Resize(3)
		s.Start(2)
	}},
	{name: "a member that has left restarts before it is scaled away", play: func(s *tracetest.Script) {
		dismisses(s)
		s.Member(2, trace.Leaving, trace.Left)
		s.Scenario.Delete(tracetest.Pod(2))
		s.Start(2)
	}},
}

var oneClusterExamples = []example{
	{name: "the set grows with no marker",
		message: "mq-node-3 started with no join marker, and founded a second cluster beside that of mq-node-0.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.JoinMarker)
			s.Running(3)
			s.Scale(4)
			s.Operator.Resize(4)
			s.Blame()
			s.Schedule(3)
			s.Member(3, trace.Booted, trace.Founded)
		}},
	{name: "the marker goes too soon", message: "mq-node-3 started with no join marker", play: func(s *tracetest.Script) {
		s.Claims(scenarios.JoinMarker)
		s.Running(3)
		s.Scale(4)
		s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.growing": true})
		s.Operator.Resize(4)
		s.Schedule(3)
		s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.growing": false})
		s.Blame()
		s.Member(3, trace.Booted, trace.Founded)
	}},
	{name: "the first member founds the cluster", play: func(s *tracetest.Script) {
		s.Claims(scenarios.JoinMarker)
		s.CreateBroker(3)
		s.Operator.Create(tracetest.Pool, nil, tracetest.Broker)
		s.Operator.CreateSet(3)
		s.Schedule(0)
		s.Schedule(1)
		s.Member(0, trace.Booted, trace.Founded)
	}},
	{name: "a member founds one after it was scaled away", play: func(s *tracetest.Script) {
		s.Claims(scenarios.JoinMarker)
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Schedule(3)
		s.Scale(3)
		s.Operator.Resize(3)
		s.Member(3, trace.Booted, trace.Founded)
	}},
}
