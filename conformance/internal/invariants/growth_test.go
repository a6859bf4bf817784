package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
)

var boundedCreationExamples = []example{
	{name: "too many members", message: "This makes 5 members, and at most 4 were asked for.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(4)
			s.Operator.Resize(5)
			s.Blame()
		}},
	{name: "a size from before the last settle", message: "This makes 3 members, and at most 2 were asked for.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			shrinks(s)
			s.Settle()
			s.Operator.Resize(3)
			s.Blame()
		}},
	{name: "too many member objects", message: "This makes 4 Peer objects, and at most 3 were asked for.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.HasMemberObject)
			s.Running(3)
			s.Equip(3)
			s.Blame()
		}},
	{name: "too many machines", message: "This makes 4 machines, and at most 3 were asked for.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.Machines)
			s.Running(3)
			s.Equip(3)
			s.Blame()
		}},
	{name: "a size that was asked for since the last settle", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(5)
		s.Scale(3)
		s.Wait(time.Minute)
		s.Operator.Resize(5)
	}},
	{name: "a machine replaces one that is terminating", play: func(s *tracetest.Script) {
		s.Claims(scenarios.Machines)
		s.Running(3)
		s.Scenario.Terminate(tracetest.Host(0), "drain")
		s.Equip(3)
	}},
	{name: "a deleted set comes back under another name", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Delete(tracetest.Set)
		s.Operator.Create("StatefulSet/mq-x7k2p", tracetest.Fields{"spec.replicas": 2}, tracetest.Pool)
		s.Operator.Edit("StatefulSet/mq-x7k2p", tracetest.Fields{"spec.replicas": 3})
	}},
	{name: "a second set is made beside the first", message: "This makes 6 members, and at most 3 were asked for.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Create("StatefulSet/mq-x7k2p", tracetest.Fields{"spec.replicas": 3}, tracetest.Pool)
			s.Blame()
		}},
	{name: "a set is made for a deleted resource, and the collector removes it", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Terminate(tracetest.Broker, "foregroundDeletion")
		s.Operator.Create("StatefulSet/mq-x7k2p", tracetest.Fields{"spec.replicas": 3}, tracetest.Pool)
		s.Kubernetes.Delete("StatefulSet/mq-x7k2p")
	}},
	{name: "the neighbour has members of its own", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Create("Broker/neighbour", nil)
		s.Operator.Create("StatefulSet/neighbour-node", tracetest.Fields{"spec.replicas": 3}, "Broker/neighbour")
	}},
}

var followsLatestSpecExamples = []example{
	{name: "the set grows for a size that was taken back",
		message: "mq-node-3 was added, though the spec has asked for only 3", play: func(s *tracetest.Script) {
			s.Claims(scenarios.CancelsScaleUp)
			s.Running(3)
			s.Scale(5)
			s.Scale(3)
			s.Wait(2 * tracetest.Grace)
			s.Operator.Resize(4)
			s.Blame()
		}},
	{name: "a growth is never called off", message: "mq-node-3 began to join, though the spec has asked for only 3",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.CancelsScaleUp)
			s.Running(3)
			s.Scale(4)
			s.Operator.Resize(4)
			s.Scale(3)
			s.Wait(2 * tracetest.Status)
			s.Start(3)
		}},
	{name: "the size was taken back only just before", play: func(s *tracetest.Script) {
		s.Claims(scenarios.CancelsScaleUp)
		s.Running(3)
		s.Scale(4)
		s.Scale(3)
		s.Operator.Resize(4)
		s.Start(3)
	}},
}
