package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model/script"
	"github.com/seatrial/seatrial/scenarios"
)

var boundedCreationExamples = []example{
	{name: "too many members", message: "This makes 5 members, and at most 4 were asked for.", play: func(s *script.Script) {
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(5)
		s.Blame()
	}},
	{name: "a size from before the last settle", message: "This makes 3 members, and at most 2 were asked for.", play: func(s *script.Script) {
		s.Running(3)
		shrinks(s)
		s.Settle()
		s.Operator.Resize(3)
		s.Blame()
	}},
	{name: "too many member objects", message: "This makes 4 Peer objects, and at most 3 were asked for.", play: func(s *script.Script) {
		s.Claims(scenarios.HasMemberObject)
		s.Running(3)
		s.Equip(3)
		s.Blame()
	}},
	{name: "too many machines", message: "This makes 4 machines, and at most 3 were asked for.", play: func(s *script.Script) {
		s.Claims(scenarios.Machines)
		s.Running(3)
		s.Equip(3)
		s.Blame()
	}},
	{name: "a size that was asked for since the last settle", play: func(s *script.Script) {
		s.Running(3)
		s.Scale(5)
		s.Scale(3)
		s.Wait(time.Minute)
		s.Operator.Resize(5)
	}},
	{name: "a machine replaces one that is terminating", play: func(s *script.Script) {
		s.Claims(scenarios.Machines)
		s.Running(3)
		s.Scenario.Terminate(script.Host(0), "drain")
		s.Equip(3)
	}},
	{name: "a deleted set comes back under another name", play: func(s *script.Script) {
		s.Running(3)
		s.Scenario.Delete(script.Set)
		s.Operator.Create("StatefulSet/mq-x7k2p", script.Fields{"spec.replicas": 2}, script.Pool)
		s.Operator.Edit("StatefulSet/mq-x7k2p", script.Fields{"spec.replicas": 3})
	}},
	{name: "a second set is made beside the first", message: "This makes 6 members, and at most 3 were asked for.", play: func(s *script.Script) {
		s.Running(3)
		s.Operator.Create("StatefulSet/mq-x7k2p", script.Fields{"spec.replicas": 3}, script.Pool)
		s.Blame()
	}},
	{name: "the neighbour has members of its own", play: func(s *script.Script) {
		s.Running(3)
		s.Scenario.Create("Broker/neighbour", nil)
		s.Operator.Create("StatefulSet/neighbour-node", script.Fields{"spec.replicas": 3}, "Broker/neighbour")
	}},
}

var followsLatestSpecExamples = []example{
	{name: "the set grows for a size that was taken back", message: "mq-node-3 was added, though the spec has asked for only 3", play: func(s *script.Script) {
		s.Claims(scenarios.CancelsScaleUp)
		s.Running(3)
		s.Scale(5)
		s.Scale(3)
		s.Wait(2 * script.Grace)
		s.Operator.Resize(4)
		s.Blame()
	}},
	{name: "a growth is never called off", message: "mq-node-3 began to join, though the spec has asked for only 3", play: func(s *script.Script) {
		s.Claims(scenarios.CancelsScaleUp)
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Scale(3)
		s.Wait(2 * script.Status)
		s.Start(3)
	}},
	{name: "the size was taken back only just before", play: func(s *script.Script) {
		s.Claims(scenarios.CancelsScaleUp)
		s.Running(3)
		s.Scale(4)
		s.Scale(3)
		s.Operator.Resize(4)
		s.Start(3)
	}},
}
