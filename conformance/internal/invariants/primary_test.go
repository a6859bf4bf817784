package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/fakes/member/replication"
)

var (
	byOperator = replication.Spec{ElectedBy: replication.ByOperator}
	likeRedis  = replication.Spec{ElectedBy: replication.ByOperator, StartsAs: replication.AsPrimary}
)

var onePrimaryExamples = []example{
	{name: "a primary that is cut off stays behind the Service",
		message: "Clients could write to mq-node-0 and mq-node-1 through Service mq for more than 5s",
		play: func(s *tracetest.Script) {
			d := s.Replicating(3, byOperator)
			d.CutOff(0)
			d.Detach(1)
			d.Label(1, true)
			s.Wait(time.Minute)
			s.Heal()
		}},
	{name: "every member starts as a primary, and the operator labels two", message: "Clients can still write to",
		play: func(s *tracetest.Script) {
			d := s.WithRoles(3, likeRedis)
			d.Label(0, true)
			d.Label(2, true)
			neverSettles(s)
		}},
	{name: "a target with no primary has an invariant of that name", message: "wanted < 3",
		play: func(s *tracetest.Script) {
			s.Promises.Invariants = []contract.Invariant{{Name: OnePrimary.Name, Settled: "wanted < 3"}}
			s.Running(3)
		}},
	{name: "the old primary is out of the Service", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.CutOff(0)
		d.Detach(1)
		d.MoveLabel(0, 1)
		s.Wait(time.Minute)
		s.Heal()
	}},
	{name: "the old primary is back with its label, and the operator soon sees that", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Crash(0)
		d.Detach(1)
		d.Label(1, true)
		d.Start(0)
		s.Wait(tracetest.Status - time.Second)
		d.Follow(0, 1)
		s.Wait(time.Minute)
		s.Step("heal")
	}},
	{name: "the operator is kept from acting", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Crash(0)
		d.Detach(1)
		d.Label(1, true)
		s.Strike("api-outage")
		d.Start(0)
		s.Wait(time.Minute)
		s.Heal()
	}},
	{name: "a Service for all members also leads to a new one that starts as a primary", play: func(s *tracetest.Script) {
		d := s.Replicating(3, likeRedis)
		s.Operator.Create("Service/mq-all", tracetest.Fields{"spec.selector": tracetest.Fields{
			"controller-revision-hash": "v1"}}, tracetest.Broker)
		s.Settle()
		d.Start(2)
		s.Wait(time.Minute)
		s.Step("heal")
	}},
}

var hasPrimaryExamples = []example{
	{name: "nobody is promoted", message: "No member is the primary", play: func(s *tracetest.Script) {
		s.WithRoles(3, byOperator)
		neverSettles(s)
	}},
	{name: "the first primary is never labelled", message: "mq-node-1 is the primary, but clients do not get to it",
		play: func(s *tracetest.Script) {
			s.WithRoles(3, byOperator).Detach(1)
			neverSettles(s)
		}},
	{name: "the label stays behind in a switchover",
		message: "mq-node-1 is the primary, but clients do not get to it through Service mq.",
		play: func(s *tracetest.Script) {
			s.Replicating(3, byOperator).Promote(1)
			neverSettles(s)
		}},
	{name: "a synchronous primary is given no replica", message: "acknowledges no writes",
		play: func(s *tracetest.Script) {
			d := s.WithRoles(2, replication.Spec{ElectedBy: replication.ByOperator, Replication: replication.Sync})
			d.Detach(0)
			d.Label(0, true)
			neverSettles(s)
		}},
	{name: "there is none for a while", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Promote(1)
		s.Wait(time.Minute)
		d.MoveLabel(0, 1)
		s.Settle()
	}},
	{name: "the resource has no Service, so clients find the primary themselves", play: func(s *tracetest.Script) {
		d := s.WithRoles(3, replication.Spec{ElectedBy: replication.ByMembers})
		s.Operator.Delete(tracetest.Front)
		d.Promote(2)
		s.Settle()
	}},
}

var handsOverExamples = []example{
	{name: "a rollout deletes the primary",
		message: "mq-node-0 was restarted while it was the primary, though mq-node-1 could have taken over.",
		play: func(s *tracetest.Script) {
			d := s.Replicating(3, byOperator)
			s.Upgrade("v2")
			d.Terminate(s.Operator, 0)
		}},
	{name: "it takes the label off first, and hands over no more", message: "mq-node-0 was restarted",
		play: func(s *tracetest.Script) {
			d := s.Replicating(3, byOperator)
			s.Upgrade("v2")
			d.Label(0, false)
			d.Terminate(s.Operator, 0)
		}},
	{name: "the StatefulSet controller gets to the primary", message: "mq-node-0 was restarted",
		play: func(s *tracetest.Script) {
			d := s.Replicating(3, byOperator)
			s.Upgrade("v2")
			s.Operator.RollOut("v2")
			s.Blame()
			d.Terminate(s.Kubernetes, 0)
		}},
	{name: "a shrink removes the primary", message: "mq-node-2 was removed while it was the primary",
		play: func(s *tracetest.Script) {
			d := s.Replicating(3, byOperator)
			d.Promote(2)
			d.MoveLabel(0, 2)
			s.Scale(2)
			s.Operator.Resize(2)
			s.Blame()
		}},
	{name: "it promotes another first", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		s.Upgrade("v2")
		d.Promote(1)
		d.Terminate(s.Operator, 0)
	}},
	{name: "it stops the clients and detaches another first", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		s.Upgrade("v2")
		d.Label(0, false)
		d.Detach(1)
		d.Terminate(s.Operator, 0)
		d.Label(1, true)
	}},
	{name: "there is only one member", play: func(s *tracetest.Script) {
		d := s.Replicating(1, byOperator)
		s.Upgrade("v2")
		d.Terminate(s.Operator, 0)
	}},
	{name: "the primary is cut off", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.CutOff(0)
		d.Terminate(s.Operator, 0)
	}},
	{name: "the members have only just elected it", play: func(s *tracetest.Script) {
		d := s.Replicating(3, replication.Spec{ElectedBy: replication.ByMembers})
		s.Upgrade("v2")
		d.Stop(0)
		d.Terminate(s.Operator, 1)
	}},
	{name: "a replica has started with the role of a primary", play: func(s *tracetest.Script) {
		d := s.Replicating(3, likeRedis)
		d.Start(2)
		s.Wait(time.Minute)
		s.Upgrade("v2")
		d.Terminate(s.Operator, 2)
	}},
}
