package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
)

var disruptionBudgetExamples = []example{
	{name: "a second pod is deleted while the first is terminating",
		message: "mq-node-1 was taken down while mq-node-2 was terminating; the budget is 1.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Upgrade("v2")
			s.Operator.Terminate(tracetest.Pod(2))
			s.Operator.Terminate(tracetest.Pod(1))
			s.Blame()
		}},
	{name: "the controller rolls on past a member that was known to be down",
		message: "mq-node-2 was taken down while mq-node-0 was unready; the budget is 1.", play: func(s *tracetest.Script) {
			s.Running(3)
			fails(s, 0)
			s.Wait(time.Minute)
			s.Upgrade("v2")
			s.Operator.RollOut("v2")
			s.Blame()
			s.Wait(time.Minute)
			s.Kubernetes.Terminate(tracetest.Pod(2))
		}},
	{name: "the budget is zero", message: "mq-node-2 was taken down, and the budget is 0.",
		play: func(s *tracetest.Script) {
			s.Promises.Budget = 0
			s.Running(3)
			s.Upgrade("v2")
			s.Operator.Terminate(tracetest.Pod(2))
			s.Blame()
		}},
	{name: "the budget is two", play: func(s *tracetest.Script) {
		s.Promises.Budget = 2
		s.Running(3)
		s.Upgrade("v2")
		s.Operator.Terminate(tracetest.Pod(2))
		s.Operator.Terminate(tracetest.Pod(1))
	}},
	{name: "the controller waits for the member that was down", play: func(s *tracetest.Script) {
		s.Running(3)
		fails(s, 0)
		s.Wait(time.Minute)
		s.Upgrade("v2")
		s.Operator.RollOut("v2")
		s.Ready(0, true)
		s.Kubernetes.Terminate(tracetest.Pod(2))
	}},
	{name: "a member fails after the template was written", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Upgrade("v2")
		s.Operator.RollOut("v2")
		fails(s, 0)
		s.Wait(time.Minute)
		s.Kubernetes.Terminate(tracetest.Pod(2))
	}},
	{name: "the other member has never been ready", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Schedule(3)
		s.Upgrade("v2")
		s.Wait(time.Minute)
		s.Operator.Terminate(tracetest.Pod(2))
	}},
	{name: "the other member is being removed", play: func(s *tracetest.Script) {
		dismisses(s)
		s.Upgrade("v2")
		s.Ready(2, false)
		s.Wait(time.Minute)
		s.Operator.Terminate(tracetest.Pod(1))
	}},
	{name: "a fault, which has no actor, kills a pod during a rollout", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Upgrade("v2")
		s.Operator.RollOut("v2")
		s.Kubernetes.Terminate(tracetest.Pod(2))
		s.Strike("kill-pod", 0)
		s.Kubernetes.Terminate(tracetest.Pod(0))
	}},
	{name: "going to zero", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(0)
		s.Operator.Delete(tracetest.Pod(2), tracetest.Pod(1), tracetest.Pod(0))
	}},
	{name: "the resource is deleted", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Terminate(tracetest.Broker, "drain")
		s.Operator.Delete(tracetest.Pod(2), tracetest.Pod(1), tracetest.Pod(0))
	}},
}
