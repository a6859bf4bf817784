package invariants

import (
	"testing"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// tell has the operator call the first member, about the third.
func tell(s *tracetest.Script, action trace.Action) {
	s.Call(0, "PUT", "/settings", 200, trace.Effect{Does: action, On: "mq-node-2"})
}

// calledOff asks the third member to leave, and then wants it again.
func calledOff(rejoins bool, then func(*tracetest.Script)) func(*tracetest.Script) {
	return func(s *tracetest.Script) {
		s.Promises.Members.Rejoins = rejoins
		s.Running(3)
		s.Scale(2)
		tell(s, trace.Leave)
		s.Member(2, trace.Leaving)
		s.Scale(3)
		s.Wait(2 * tracetest.Grace)
		tell(s, trace.Stay)
		then(s)
	}
}

func TestARemovalThatIsCalledOff(t *testing.T) {
	check(t, NoUnrequestedDestruction.Name, []example{
		{name: "may not go on", message: "mq-node-2 was scaled away", play: calledOff(false, func(s *tracetest.Script) {
			s.Member(2, trace.Joined)
			s.Operator.Resize(2)
			s.Blame()
		})},
		{name: "goes on if the member left first", play: calledOff(false, func(s *tracetest.Script) {
			s.Member(2, trace.Left)
			s.Operator.Resize(2)
		})},
		{name: "ends at once for a drain", message: "mq-node-2 was scaled away",
			play: calledOff(true, func(s *tracetest.Script) {
				s.Operator.Resize(2)
				s.Blame()
			})},
	})
}

func TestADrainOfAWantedMember(t *testing.T) {
	drains := func(rejoins, upgrades, blamed bool) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Promises.Members.Rejoins = rejoins
			s.Claims(scenarios.RollingUpdate)
			if s.Running(3); upgrades {
				s.Upgrade("2")
			}
			if tell(s, trace.Leave); blamed {
				s.Blame()
			}
		}
	}
	check(t, NoUnrequestedDestruction.Name, []example{
		{name: "for a restart", play: drains(true, true, false)},
		{name: "for no reason", message: "mq-node-2 was asked to leave", play: drains(true, false, true)},
		{name: "where leaving is final", message: "mq-node-2 was asked to leave", play: drains(false, true, true)},
	})
}

func TestTheVolumeOfADrainedMemberMayBeUsedAgain(t *testing.T) {
	check(t, NoResurrection.Name, []example{{name: "it rejoins", play: func(s *tracetest.Script) {
		s.Promises.Members.Rejoins = true
		s.Running(3)
		s.Scale(2)
		tell(s, trace.Leave)
		s.Member(2, trace.Leaving, trace.Left)
		s.Operator.Resize(2)
		s.Kubernetes.Delete(tracetest.Pod(2))
		s.Scale(3)
		s.Operator.Resize(3)
		s.Start(2)
	}}})
}
