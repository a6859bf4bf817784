package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var removalExamples = []example{
	{name: "a wanted member is scaled away", message: "mq-node-2 was scaled away, though the spec asks for 3 members.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Resize(2)
			s.Blame()
		}},
	{name: "a wanted member is decommissioned",
		message: "mq-node-1 was asked to leave, though the spec asks for 3 members.", play: func(s *tracetest.Script) {
			s.Claims(scenarios.Decommission)
			s.Running(3)
			s.Operator.Dismiss(1)
			s.Blame()
		}},
	{name: "one member too many is scaled away", message: "mq-node-1 was scaled away, though the spec asks for 2 members.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(2)
			s.Operator.Resize(1)
			s.Blame()
		}},
	{name: "a removal that was asked for finishes, claim included, after the spec is reversed",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.Decommission)
			s.DeletesVolumes()
			s.Running(3)
			s.Scale(2)
			s.Operator.Dismiss(2)
			s.Scale(3)
			s.Wait(time.Minute)
			s.Member(2, trace.Leaving, trace.Left)
			s.Operator.Resize(2)
			s.Kubernetes.Delete(tracetest.Pod(2))
			s.Operator.Delete(tracetest.Claim(2), tracetest.Peer(2))
		}},
	{name: "a member goes on leaving in a set that was lost and made again, and is then scaled away",
		play: func(s *tracetest.Script) {
			leavesAsTheSetIsLost(s)
			s.Member(0, trace.Left)
			s.Operator.Resize(0)
		}},
	{name: "it begins to leave only once the set has been made again", play: func(s *tracetest.Script) {
		dismissedAsTheSetIsLost(s)
		s.Operator.CreateSet(1)
		s.Wait(time.Minute)
		s.Member(0, trace.Booted, trace.Leaving, trace.Left)
		s.Operator.Resize(0)
	}},
	{name: "the member that took a leaver's place is scaled away",
		message: "mq-node-0 was scaled away, though the spec asks for 1 member.", play: func(s *tracetest.Script) {
			leavesAsTheSetIsLost(s)
			s.Member(0, trace.Left)
			s.Operator.Resize(0)
			s.Kubernetes.Delete(tracetest.Pod(0))
			s.Operator.Delete(tracetest.Claim(0))
			s.Operator.Resize(1)
			s.Schedule(0)
			s.Member(0, trace.Booted)
			s.Wait(time.Minute)
			s.Operator.Resize(0)
			s.Blame()
		}},
}

func dismissedAsTheSetIsLost(s *tracetest.Script) {
	s.Claims(scenarios.Decommission)
	s.DeletesVolumes()
	s.Running(1)
	s.Scale(0)
	s.Operator.Dismiss(0)
	s.Scenario.Delete(tracetest.Set)
	s.Scale(1)
}

func leavesAsTheSetIsLost(s *tracetest.Script) {
	dismissedAsTheSetIsLost(s)
	s.Member(0, trace.Leaving)
	s.Operator.CreateSet(1)
	s.Wait(time.Minute)
}

var restartExamples = []example{
	{name: "a healthy pod is deleted",
		message: "mq-node-1 was restarted, though it was healthy and the spec had not changed.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Terminate(tracetest.Pod(1))
			s.Blame()
		}},
	{name: "the template changes and changes back", message: "The pod template of StatefulSet mq-node was changed",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.RollOut("shuffled")
			s.Blame()
			s.Operator.RollOut("v1")
		}},
	{name: "the operator gives itself a reason by writing the spec",
		message: "The pod template of StatefulSet mq-node was changed", play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Edit(tracetest.Broker, tracetest.Fields{"spec.restartedAt": "now"})
			s.Operator.RollOut("restarted")
			s.Blame()
		}},
	{name: "the set's owner is deleted, and the collector takes the pods", message: "mq-node-0 was restarted",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Delete(tracetest.Pool)
			s.Blame()
			s.Kubernetes.Delete(tracetest.Set, tracetest.Pod(0))
		}},
	{name: "the scenario deletes the set's owner", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Delete(tracetest.Pool)
		s.Kubernetes.Delete(tracetest.Set, tracetest.Pod(0), tracetest.Pod(1), tracetest.Pod(2))
	}},
	{name: "a pod that is down already is deleted", play: func(s *tracetest.Script) {
		s.Running(3)
		fails(s, 1)
		s.Operator.Delete(tracetest.Pod(1))
	}},
	{name: "a pod that is cut off, and still says ready, is deleted", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Strike("partition", 1)
		s.Operator.Delete(tracetest.Pod(1))
	}},
	{name: "a pod that has only just recovered is deleted", play: func(s *tracetest.Script) {
		s.Running(3)
		fails(s, 1)
		s.Ready(1, true)
		s.Operator.Delete(tracetest.Pod(1))
	}},
	{name: "the operator fills in defaults and annotates its resource", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Operator.Edit(tracetest.Broker, tracetest.Fields{"spec.port": 5672, "metadata.annotations.seen": "yes"})
		s.SaysReady(true)
		s.Settle()
	}},
	{name: "the set is replaced, and its pods are orphaned and adopted", play: func(s *tracetest.Script) {
		s.Running(1)
		s.Operator.Terminate(tracetest.Set, "orphan")
		s.Kubernetes.Reparent(tracetest.Pod(0))
		s.Kubernetes.Delete(tracetest.Set)
		s.Operator.CreateSet(1)
		s.Kubernetes.Reparent(tracetest.Pod(0), tracetest.Set)
		s.Settle()
	}},
}

var objectExamples = []example{
	{name: "a wanted member's object is deleted", message: "Peer mq-node-0-peer was deleted, though its member is wanted.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.HasMemberObject)
			s.Running(3)
			s.Operator.Delete(tracetest.Peer(0))
			s.Blame()
		}},
	{name: "a wanted machine is deleted", message: "Host mq-host-0 was deleted, which leaves 2 machines for 3 members.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.Machines)
			s.Running(3)
			s.Operator.Delete(tracetest.Host(0))
			s.Blame()
		}},
	{name: "somebody else's object is deleted",
		message: "Mirror theirs in the remote cluster was deleted, though it is somebody else's.",
		play: func(s *tracetest.Script) {
			s.Scenario.Create("Mirror/theirs", nil)
			s.Running(1)
			s.Operator.Delete("Mirror/theirs")
			s.Blame()
		}},
	{name: "a removed member's object and machine, and the operator's own remote object, are deleted",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.HasMemberObject, scenarios.Machines)
			s.Running(3)
			s.Operator.Create("Mirror/ours", nil)
			shrinks(s)
			s.Operator.Delete(tracetest.Peer(2), tracetest.Host(2), "Mirror/ours")
			s.Settle()
		}},
}
