package invariants

import (
	"net/http"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/sim/trace"
)

// failsOver has member 1 take over from member 0, with no handover.
func failsOver(d *tracetest.Database) {
	d.Label(0, false)
	d.Blames = trace.Detached
	d.Detach(1)
	d.Label(1, true)
}

// lagsAndCrashes leaves member 1 behind member 2, and no primary.
func lagsAndCrashes(s *tracetest.Script) *tracetest.Database {
	d := s.Replicating(3, byOperator)
	d.Lag(1)
	d.Crash(0)
	return d
}

// crashesInMemory is the crash of a primary that will come back as one, with no data.
func crashesInMemory(s *tracetest.Script) *tracetest.Database {
	d := s.Replicating(3, likeRedis)
	d.InMemory = true
	s.Scenario.Delete(tracetest.Claim(0))
	s.Strike("crashloop", 0)
	d.Crash(0)
	return d
}

var noLostWriteExamples = []example{
	{name: "a replica that lags is detached",
		message: "The database lost the acknowledged writes 4-6. mq-node-1 was made the primary, though mq-node-2 had more",
		play:    func(s *tracetest.Script) { failsOver(lagsAndCrashes(s)) }},
	{name: "it is promoted, and the better one is told to follow before any client writes", message: "mq-node-2 had more",
		play: func(s *tracetest.Script) {
			d := lagsAndCrashes(s)
			d.Blames = trace.Promoted
			d.Promote(1)
			d.Follow(2, 1)
		}},
	{name: "a primary that terminates could have handed over", message: "mq-node-0 had more",
		play: func(s *tracetest.Script) {
			d := s.Replicating(2, byOperator)
			d.Lag(1)
			d.Terminate(s.Scenario, 0)
			failsOver(d)
		}},
	{name: "the old primary takes writes for a moment longer",
		message: "mq-node-1 was made the primary while mq-node-0 still took writes.", play: func(s *tracetest.Script) {
			d := s.Replicating(2, byOperator)
			d.Blames = trace.Detached
			d.Detach(1)
			d.MoveLabel(0, 1)
		}},
	{name: "replicas are told to follow a member that has restarted empty", message: "mq-node-0 was made the primary",
		play: func(s *tracetest.Script) {
			d := crashesInMemory(s)
			d.Label(0, false)
			d.Follow(1, 2)
			d.Follow(2, 1)
			s.Wait(2 * tracetest.Grace)
			d.Start(0)
			d.Blames = trace.Redirected
			d.Follow(1, 0)
		}},
	{name: "the primary restarts empty while the operator is down, and is chosen again at once",
		message: "mq-node-0 was made the primary", play: func(s *tracetest.Script) {
			d := s.Replicating(3, byOperator)
			d.InMemory = true
			s.Process(trace.Killed, "")
			d.Crash(0)
			d.Start(0)
			s.Wait(time.Minute)
			s.Process(trace.Started, "")
			s.Watch("brokers")
			d.Blames = trace.Detached
			d.Detach(0)
		}},
	{name: "the operator lets the primary come back empty", message: "mq-node-0 came back as the primary with no data",
		play: func(s *tracetest.Script) {
			d := crashesInMemory(s)
			s.Wait(time.Minute)
			d.Start(0)
		}},
	{name: "the only member with some writes is restarted", also: []string{HandsOver.Name},
		message: "mq-node-0 was restarted before another member had all of its data.", play: func(s *tracetest.Script) {
			d := s.Replicating(2, byOperator)
			d.Lag(1)
			s.Upgrade("v2")
			d.Terminate(s.Operator, 0)
			d.Crash(0)
			d.Detach(1)
			d.Label(1, true)
		}},

	{name: "the best replica takes over", play: func(s *tracetest.Script) {
		d := lagsAndCrashes(s)
		d.Detach(2)
		d.Follow(1, 2)
		d.MoveLabel(0, 2)
	}},
	{name: "only the primary that crashed had the tail, and drops it when it is back", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Lag(2, 1)
		d.Crash(0)
		d.Label(0, false)
		d.Detach(1)
		d.Start(0)
		s.Wait(time.Minute)
		d.Follow(0, 1)
		d.Label(1, true)
	}},
	{name: "the primary is cut off, and goes on taking writes", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.CutOff(0)
		s.Wait(time.Minute)
		failsOver(d)
	}},
	{name: "the partition has only just ended", play: func(s *tracetest.Script) {
		d := s.Replicating(2, byOperator)
		d.CutOff(0)
		s.Wait(time.Minute)
		s.Heal()
		d.Detach(1)
		d.MoveLabel(0, 1)
	}},
	{name: "the better replica did not answer", play: func(s *tracetest.Script) {
		d := lagsAndCrashes(s)
		s.Call(2, http.MethodGet, "/position", 0)
		s.Wait(2 * tracetest.Grace)
		failsOver(d)
	}},
	{name: "the better replica has only just caught up", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Lag(2, 1)
		d.CatchUp(2)
		d.Crash(0)
		failsOver(d)
	}},
	{name: "the chosen replica has only just restarted empty", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.InMemory = true
		d.Crash(0)
		d.Start(1)
		failsOver(d)
	}},
	{name: "a wrong choice is taken back before it loses anything", play: func(s *tracetest.Script) {
		d := lagsAndCrashes(s)
		d.Detach(1)
		d.Detach(2)
		d.Follow(1, 2)
		d.MoveLabel(0, 2)
	}},
	{name: "a switchover to a replica that lags", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Lag(1)
		d.Promote(1)
		d.MoveLabel(0, 1)
	}},
	{name: "the primary dies unseen just before such a switchover", play: func(s *tracetest.Script) {
		d := s.Replicating(3, byOperator)
		d.Lag(1)
		d.Stop(0)
		d.Promote(1)
		d.MoveLabel(0, 1)
	}},
	{name: "the primary is back empty before the operator could act", play: func(s *tracetest.Script) {
		d := crashesInMemory(s)
		s.Wait(tracetest.Status - time.Second)
		d.Start(0)
	}},
	{name: "the members elect among replicas that all lag", play: func(s *tracetest.Script) {
		d := s.Replicating(3, replication.Spec{ElectedBy: replication.ByMembers})
		d.Lag(2, 1)
		d.Crash(0)
		d.MoveLabel(0, 1)
	}},
	{name: "the only member is restarted, and has no volume", play: func(s *tracetest.Script) {
		d := s.Replicating(1, likeRedis)
		d.InMemory = true
		s.Upgrade("v2")
		d.Terminate(s.Operator, 0)
		d.Crash(0)
		s.Kubernetes.Delete(tracetest.Pod(0))
		s.Schedule(0)
		s.Kubernetes.Edit(tracetest.Pod(0), tracetest.Fields{"status.podIP": "10.0.1.0"})
		d.Start(0)
		d.Label(0, true)
	}},
}
