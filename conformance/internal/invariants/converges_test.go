package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var convergesExamples = []example{
	{name: "no StatefulSet is made", message: "Broker mq never got a StatefulSet or a pod.",
		play: func(s *tracetest.Script) {
			s.CreateBroker(3)
			neverSettles(s)
		}},
	{name: "the new size is ignored", message: "StatefulSet mq-node still has 3 replicas, and the spec asks for 4.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(4)
			neverSettles(s)
		}},
	{name: "a member never starts", message: "mq-node-3 never became ready; it is pending.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(4)
			s.Operator.Resize(4)
			s.Schedule(3)
			neverSettles(s)
		}},
	{name: "the new version is ignored", message: "The new version never reached the pod template of StatefulSet mq-node.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Upgrade("v2")
			s.SaysReady(true)
			neverSettles(s)
		}},
	{name: "a rollout stops half way", message: "mq-node-0 still runs an old revision.", play: func(s *tracetest.Script) {
		s.Running(2)
		s.Upgrade("v2")
		s.Operator.RollOut("v2")
		s.Kubernetes.Delete(tracetest.Pod(1))
		s.Start(1)
		neverSettles(s)
	}},
	{name: "a member is left half removed",
		message: "mq-node-2 has left the database, but it is wanted and was never replaced.",
		play: func(s *tracetest.Script) {
			dismisses(s)
			s.Scale(3)
			s.Member(2, trace.Leaving, trace.Left)
			neverSettles(s)
		}},
	{name: "a deleted child stays away", message: "Service mq was deleted and never came back.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.RepairsChildren)
			s.Running(3)
			s.Operator.Create("Service/mq", nil, tracetest.Broker)
			s.Scenario.Delete("Service/mq")
			neverSettles(s)
		}},
	{name: "a deleted child stays away, and no repair is promised", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Operator.Create("Service/mq", nil, tracetest.Broker)
		s.Scenario.Delete("Service/mq")
		s.Settle()
	}},
	{name: "a claim does not grow", message: "The claim log-mq-node-1 never grew; it still asks for 1Gi.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.VolumeResize)
			s.Running(2)
			s.Step("change: grow-volume")
			s.Operator.Edit(tracetest.Claim(0), tracetest.Fields{"spec.resources.requests.storage": "2Gi"})
			neverSettles(s)
		}},
	{name: "the status never follows", message: "The members match the spec, but Broker mq never said so",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scenario.Edit(tracetest.Broker, tracetest.Fields{"spec.note": "new"})
			neverSettles(s)
		}},
	{name: "the status is taken back", message: "Broker mq said so, but the operator took that back",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.SaysReady(false)
			s.Blame()
			neverSettles(s)
		}},
	{name: "the operator writes the old size back",
		message: "The scenario asked for 4 members, and the operator wrote 3 into spec.pools[0].size.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(4)
			s.Operator.Edit(tracetest.Broker, tracetest.Fields{s.Promises.Replicas: 3})
			s.Blame()
			neverSettles(s)
		}},
	{name: "the controller rolls the new version out", play: func(s *tracetest.Script) {
		s.Running(2)
		s.Upgrade("v2")
		s.Operator.RollOut("v2")
		s.Kubernetes.Delete(tracetest.Pod(1))
		s.Start(1)
		s.Kubernetes.Delete(tracetest.Pod(0))
		s.Start(0)
		s.SaysReady(true)
		s.Settle()
	}},
	{name: "the deleted Service of a removed member stays away", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Operator.Create("Service/mq-node-2", nil, tracetest.Broker)
		s.Scenario.Delete("Service/mq-node-2")
		shrinks(s)
		s.Settle()
	}},
	{name: "a pod that is named after the set is no member", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Operator.Create("Pod/mq-node-setup", nil, tracetest.Broker)
		s.Settle()
	}},
	{name: "a negative size means none", play: func(s *tracetest.Script) {
		s.CreateBroker(-1)
		s.SaysReady(true)
		s.Settle()
	}},
}
