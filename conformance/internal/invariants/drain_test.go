package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
)

// guarded is a running cluster whose budget wants that many healthy pods.
func guarded(s *tracetest.Script, size, healthy int) {
	s.Claims(scenarios.Drains)
	s.Running(size)
	s.Operator.Guard(healthy)
	s.Blame()
	s.Settle()
}

var evictionExamples = []example{
	{name: "a budget lets two members go", play: func(s *tracetest.Script) {
		guarded(s, 3, 1)
		s.Strike("drain")
		s.Evict(0, 1)
	}, message: "mq-node-1 was evicted while mq-node-0 was terminating; the budget is 1, but PodDisruptionBudget mq " +
		"asked for only 1 healthy pods."},
	{name: "a quorum of five stays, and the target sets no budget", play: func(s *tracetest.Script) {
		s.Promises.BudgetIsDefault = true
		guarded(s, 5, 3)
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "the quorum goes too", message: "mq-node-2 was evicted", play: func(s *tracetest.Script) {
		s.Promises.BudgetIsDefault = true
		guarded(s, 5, 2)
		s.Strike("drain")
		s.Evict(0, 1, 2)
	}},
	{name: "the target promises fewer", message: "mq-node-1 was evicted", play: func(s *tracetest.Script) {
		guarded(s, 5, 3)
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "there is no budget", message: "no PodDisruptionBudget selects it", play: func(s *tracetest.Script) {
		s.Running(3)
		fails(s, 2)
		s.Strike("drain", 0)
		s.Evict(0)
		s.Blame()
	}},
	{name: "the budget follows a smaller size at once", message: "mq-node-1 was evicted", play: func(s *tracetest.Script) {
		guarded(s, 4, 3)
		s.Scale(3)
		s.Operator.Guard(2)
		s.Blame()
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "the budget stays as it was after a growth", message: "mq-node-1 was evicted", play: func(s *tracetest.Script) {
		guarded(s, 3, 2)
		growsToFour(s)
		s.Wait(time.Minute)
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "the operator has had no time to follow a growth", play: func(s *tracetest.Script) {
		guarded(s, 3, 2)
		growsToFour(s)
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "one member is evicted", play: func(s *tracetest.Script) {
		guarded(s, 3, 2)
		s.Strike("drain")
		s.Evict(0)
	}},
	{name: "the budget's status had not counted a failure yet", play: func(s *tracetest.Script) {
		guarded(s, 3, 2)
		fails(s, 2)
		s.Strike("drain")
		s.Evict(0)
	}},
	{name: "the second member was down already", play: func(s *tracetest.Script) {
		guarded(s, 3, 1)
		fails(s, 1)
		s.Strike("drain", 1)
		s.Evict(1)
	}},
	{name: "a pod that was scaled away still serves", play: func(s *tracetest.Script) {
		guarded(s, 4, 3)
		s.Scale(3)
		s.Operator.Resize(3)
		s.Operator.Guard(2)
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "the scenario deleted the budget", play: func(s *tracetest.Script) {
		guarded(s, 3, 2)
		s.Scenario.Delete(tracetest.Budget)
		s.Strike("drain")
		s.Evict(0, 1)
	}},
	{name: "the operator moves a member off a cordoned node by itself", play: func(s *tracetest.Script) {
		guarded(s, 3, 3)
		s.Strike("drain", 1)
		s.Wait(time.Minute)
		s.Operator.Terminate(tracetest.Pod(1))
	}},
}

func growsToFour(s *tracetest.Script) {
	s.Scale(4)
	s.Operator.Resize(4)
	s.Start(3)
	s.SaysReady(true)
}

var drainFinishesExamples = []example{
	{name: "the budget wants every pod", play: func(s *tracetest.Script) {
		guarded(s, 1, 1)
		s.Unblame()
		s.Strike("drain")
		s.GiveUp(model.Settle, "")
	}, message: "mq-node-0 could never be evicted, though every member is ready: PodDisruptionBudget mq wants 1 healthy " +
		"pods, and has 1."},
	{name: "the pods' owner has no scale", message: "only a whole number in minAvailable",
		play: func(s *tracetest.Script) {
			guarded(s, 3, 2)
			s.Unblame()
			s.Kubernetes.Edit(tracetest.Budget, tracetest.Fields{"status": tracetest.Fields{"conditions": []any{
				tracetest.Fields{"type": "DisruptionAllowed", "status": "False", "reason": "SyncFailed"},
			}}})
			s.Strike("drain", 2)
			s.GiveUp(model.Settle, "")
		}},
	{name: "the evicted member comes back", play: func(s *tracetest.Script) {
		guarded(s, 3, 2)
		s.Strike("drain", 0)
		s.Evict(0)
		s.Kubernetes.Delete(tracetest.Pod(0))
		s.Heal()
		s.Start(0)
		s.Settle()
	}},
	{name: "a member that never comes back holds the drain up", also: []string{"converges"},
		play: func(s *tracetest.Script) {
			guarded(s, 3, 2)
			s.Strike("drain")
			s.Evict(0)
			s.SaysReady(false)
			s.GiveUp(model.Settle, "")
		}},
}
