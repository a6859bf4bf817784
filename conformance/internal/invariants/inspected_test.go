package invariants

import (
	"net/http"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var (
	consensus      = replication.Spec{ElectedBy: replication.ByMembers, Replication: replication.Sync}
	operatorElects = replication.Spec{ElectedBy: replication.ByOperator}
	electsItself   = replication.Spec{ElectedBy: replication.ByMembers}
)

// keepsOnly has all three members answer with the writes up to one, and no later ones.
func keepsOnly(s *tracetest.Script, newest, primary int) {
	for i := range 3 {
		if i != primary {
			s.Answers(i, trace.Replica, newest)
		}
	}
	s.Answers(primary, trace.Primary, newest)
}

func strikesAndHeals(s *tracetest.Script, ordinals ...int) {
	for _, ordinal := range ordinals {
		s.Strike("kill-pod", ordinal)
	}
	s.Heal()
}

func runsCommand(s *tracetest.Script) {
	s.Request(trace.Request{
		Verb: "create", Resource: "pods", Subresource: "exec", Name: "mq-node-0", Code: http.StatusSwitchingProtocols,
	}, 0)
}

func TestALossInWhichTheOperatorHadNoPartIsInconclusive(t *testing.T) {
	for name, before := range map[string]func(*tracetest.Script){
		"it does nothing":         func(*tracetest.Script) {},
		"it only writes a status": func(s *tracetest.Script) { s.SaysReady(false); s.SaysReady(true) },
		"it acted before the last settle": func(s *tracetest.Script) {
			runsCommand(s)
			s.Settle()
		},
	} {
		t.Run(name, func(t *testing.T) {
			j, _ := judge(t, func(s *tracetest.Script) {
				s.RunningReal(3, consensus)
				before(s)
				strikesAndHeals(s, 0, 1, 2)
				keepsOnly(s, 1, 0)
				s.Settle()
			})
			if len(j.Violations) > 0 {
				t.Errorf("false alarm: %s", j.Violations[0].Message)
			}
			if len(j.Inconclusive) != 1 || !strings.Contains(j.Inconclusive[0], "lost the acknowledged writes 2-3") {
				t.Errorf("inconclusive: %q, want the lost writes", j.Inconclusive)
			}
		})
	}
}

func TestNoLostWriteOfRealMembers(t *testing.T) {
	check(t, NoLostWrite.Name, []example{{
		name: "keys are gone at a settle", message: "lost the acknowledged writes 2-3",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, consensus)
			runsCommand(s)
			keepsOnly(s, 1, 0)
			s.Settle()
		},
	}, {
		name: "volumes outlast the faults", message: "lost the acknowledged writes 1-3",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, consensus)
			strikesAndHeals(s, 0, 1, 2)
			s.Operator.Create("ConfigMap/bootstrap", nil, tracetest.Broker)
			keepsOnly(s, 0, 1)
			s.Settle()
		},
	}, {
		name: "an empty primary wipes replicas that no fault struck", message: "mq-node-1 had that data",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			strikesAndHeals(s, 0)
			keepsOnly(s, 0, 0)
			s.Settle()
		},
	}, {
		name: "a cluster that never settles takes writes without the old ones", message: "writes 1-3",
		also: []string{Converges.Name},
		play: func(s *tracetest.Script) {
			s.RunningReal(3, consensus)
			s.SaysReady(false)
			runsCommand(s)
			s.GiveUpAfter("settle", "", func() {
				s.Wait(s.Promises.Timeouts.Settle)
				keepsOnly(s, 0, 0)
				s.Acknowledges(0, 4)
			})
		},
	}, {
		name: "the only members with the data are down", also: []string{Converges.Name},
		play: func(s *tracetest.Script) {
			s.RunningReal(3, consensus)
			s.SaysReady(false)
			s.FallsSilent(1)
			s.FallsSilent(2)
			s.Answers(0, trace.Primary, 0)
			neverSettles(s)
		},
	}, {
		name: "an empty primary is replaced before the settle",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			strikesAndHeals(s, 0)
			s.Answers(0, trace.Primary, 0)
			keepsOnly(s, 3, 1)
			s.Settle()
		},
	}, {
		name: "an asynchronous primary takes its tail with it",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			s.Acknowledges(0, 4)
			keepsOnly(s, 3, 1)
			s.Settle()
		},
	}, {
		name: "the operator passes over a replica that had more", message: "write 4. mq-node-2 had",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			s.Acknowledges(0, 4, 2)
			strikesAndHeals(s, 0)
			keepsOnly(s, 3, 1)
			s.Settle()
		},
	}, {
		name: "the members themselves pass it over",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, electsItself)
			s.Acknowledges(0, 4, 2)
			strikesAndHeals(s, 0)
			keepsOnly(s, 3, 1)
			s.Settle()
		},
	}, {
		name: "faults strike every member of a database in memory",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			strikesAndHeals(s, 0, 1, 2)
			keepsOnly(s, 0, 0)
			s.Settle()
		},
	}, {
		name: "the resource is made again",
		play: func(s *tracetest.Script) {
			s.RunningReal(3, consensus)
			s.Scenario.Delete(tracetest.Broker)
			collects(s)
			s.Acknowledges(0, 4, 1, 2)
			s.Running(3)
			keepsOnly(s, 0, 0)
			s.Settle()
		},
	}})
}

func TestLeavesBeforeRemovalOfRealMembers(t *testing.T) {
	shrinksAfter := func(acts ...trace.MemberAct) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Inspects()
			s.Running(3)
			s.Scale(2)
			s.Member(2, acts...)
			s.Operator.Resize(2)
			s.Blame()
		}
	}
	check(t, LeavesBeforeRemoval.Name, []example{
		{name: "still listed", message: "mq-node-2 was scaled away", play: shrinksAfter()},
		{name: "listed again", message: "mq-node-2 was scaled away", play: shrinksAfter(trace.Unconfirmed, trace.Joined)},
		{name: "no longer listed", play: shrinksAfter(trace.Left)},
		{name: "nobody answers", play: shrinksAfter(trace.Unconfirmed)},
	})
}

func TestARealMemberThatHasLeftMayBeScaledAwayThoughItIsWantedAgain(t *testing.T) {
	reversesAfter := func(acts ...trace.MemberAct) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Inspects()
			s.Running(3)
			s.Scale(2)
			s.Scale(3)
			s.Wait(2 * tracetest.Grace)
			s.Member(2, acts...)
			s.Operator.Resize(2)
			s.Blame()
		}
	}
	check(t, NoUnrequestedDestruction.Name, []example{
		{name: "still listed", message: "was scaled away", also: []string{LeavesBeforeRemoval.Name}, play: reversesAfter()},
		{name: "no longer listed", play: reversesAfter(trace.Left)},
		{name: "nobody answers", play: reversesAfter(trace.Unconfirmed)},
	})
}

func TestOneClusterOfRealMembers(t *testing.T) {
	growsWith := func(acts ...trace.MemberAct) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Inspects()
			s.Running(2)
			s.Scale(3)
			s.Operator.Resize(3)
			s.Blame()
			s.Schedule(2)
			s.Ready(2, true)
			s.Member(2, acts...)
			s.SaysReady(true)
			s.Settle()
		}
	}
	check(t, OneCluster.Name, []example{
		{name: "it stays alone", message: "mq-node-2 founded a second cluster", play: growsWith(trace.Booted, trace.Founded)},
		{name: "it starts alone, and then joins", play: growsWith(trace.Booted, trace.Founded, trace.Joined)},
	})
}

func TestOnePrimaryOfRealMembers(t *testing.T) {
	overlapsUntil := func(next func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			s.Answers(1, trace.Primary, 3)
			s.Wait(3 * tracetest.Status)
			s.Step("wait: quiet")
			next(s)
		}
	}
	check(t, OnePrimary.Name, []example{{
		name: "the next round finds both again", message: "mq-node-0 and mq-node-1",
		play: overlapsUntil(func(s *tracetest.Script) { s.Answers(0, trace.Primary, 3) }),
	}, {
		name: "the next round is late, and finds one",
		play: overlapsUntil(func(s *tracetest.Script) { s.FallsSilent(0); s.Answers(1, trace.Primary, 3) }),
	}})
}

func TestAnOperatorThatCannotReachItsMembersIsNotFailed(t *testing.T) {
	for name, c := range map[string]struct {
		play  func(*tracetest.Script)
		fails bool
	}{
		"no call can be seen": {play: func(s *tracetest.Script) { s.Unreachable = "pods have no addresses" }},
		"a call by name has worked": {fails: true, play: func(s *tracetest.Script) {
			s.Unreachable = "pods have no addresses"
			s.Call(0, "GET", "/health", 200)
		}},
		"a process calls a real member": {play: func(s *tracetest.Script) {
			s.OwnImages = true
			s.Call(0, "GET", "/health", 0)
		}},
		"it calls no real member": {fails: true, play: func(s *tracetest.Script) { s.OwnImages = true }},
	} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.Running(3)
			c.play(s)
			s.SaysReady(false)
			neverSettles(s)
		})
		if len(j.Violations) > 0 != c.fails || len(j.Inconclusive) > 0 == c.fails {
			t.Errorf("%s: got the violations %s and the doubts %q", name, names(j), j.Inconclusive)
		}
	}
}

func TestNoResurrectionOfRealMembers(t *testing.T) {
	regrows := func(then func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Inspects()
			s.Running(3)
			s.Scale(2)
			s.Member(2, trace.Left)
			shrinks(s)
			s.Settle()
			s.Scale(3)
			s.Operator.Resize(3)
			s.Blame()
			s.Schedule(2)
			s.Ready(2, false)
			then(s)
		}
	}
	check(t, NoResurrection.Name, []example{{
		name: "it never joins", message: "The new mq-node-2 started on the volume", also: []string{Converges.Name},
		play: regrows(neverSettles),
	}, {
		name: "it clears the volume, and joins",
		play: regrows(func(s *tracetest.Script) {
			s.Member(2, trace.Booted, trace.Joined)
			s.Ready(2, true)
			s.SaysReady(true)
			s.Settle()
		}),
	}})
}

func TestHandsOverOfRealMembers(t *testing.T) {
	restartsAfter := func(first func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.RunningReal(3, operatorElects)
			s.Promises.Features = append(s.Promises.Features, scenarios.Switchover)
			s.Wait(2 * tracetest.Grace)
			s.Upgrade("v2")
			s.Operator.RollOut("v2")
			first(s)
			s.Operator.Terminate(tracetest.Pod(0))
			s.Blame()
		}
	}
	check(t, HandsOver.Name, []example{
		{name: "it is still the primary", message: "mq-node-0 was restarted", play: restartsAfter(func(*tracetest.Script) {})},
		{name: "it has handed over", play: restartsAfter(func(s *tracetest.Script) { keepsOnly(s, 3, 1) })},
		{name: "no replica has its data", play: restartsAfter(func(s *tracetest.Script) {
			s.Answers(1, trace.Replica, 0)
			s.FallsSilent(2)
		})},
	})
}
