package invariants

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestAnInvariantOfTheTargets(t *testing.T) {
	promising := func(i contract.Invariant, then func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			i.Name = "own"
			s.Promises.Invariants = []contract.Invariant{i}
			s.Running(3)
			then(s)
			s.Step("wait: 1s")
		}
	}
	says := func(s *tracetest.Script, n int) {
		s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.voters": n})
	}
	const fewVoters = "wanted > 0 && resource.status.voters <= members.size()"
	wrongFor := func(d time.Duration) func(*tracetest.Script) {
		return func(s *tracetest.Script) { says(s, 4); s.Wait(d); says(s, 3) }
	}
	check(t, "own", []example{
		{name: "false for a moment", message: "This became false: resource.status.voters <= members.size()",
			play: promising(contract.Invariant{Always: fewVoters}, func(s *tracetest.Script) {
				says(s, 4)
				s.Blame()
				says(s, 3)
			})},
		{
			name: "a field that comes late",
			play: promising(contract.Invariant{Always: fewVoters}, func(s *tracetest.Script) { says(s, 3) }),
		},
		{name: "false only during the teardown",
			play: promising(contract.Invariant{Always: fewVoters}, func(s *tracetest.Script) {
				says(s, 3)
				s.Scenario.Terminate(tracetest.Broker, "hold")
				says(s, 4)
			})},
		{name: "restored late", message: "This was false for more than 3s",
			play: promising(contract.Invariant{Always: fewVoters, Within: 3 * time.Second}, wrongFor(4*time.Second))},
		{
			name: "restored in time",
			play: promising(contract.Invariant{Always: fewVoters, Within: 3 * time.Second}, wrongFor(2*time.Second)),
		},
		{name: "restored late because of an outage",
			play: promising(contract.Invariant{Always: fewVoters, Within: 3 * time.Second}, func(s *tracetest.Script) {
				s.Strike("api-outage")
				wrongFor(time.Minute)(s)
			})},
		{name: "false at a settle", message: "The cluster settled, and this was false: objects.Pool.size() == 1",
			play: promising(contract.Invariant{Settled: "objects.Pool.size() == 1"}, func(s *tracetest.Script) {
				s.Operator.Create("Pool/spare", nil, tracetest.Broker)
				s.Settle()
			})},
		{name: "false between settles",
			play: promising(contract.Invariant{Settled: "objects.Pool.size() == 1 && objects.Service.size() == 0"},
				func(s *tracetest.Script) {
					s.Operator.Create("Pool/spare", nil, tracetest.Broker)
					s.Operator.Delete("Pool/spare")
					s.Settle()
				})},
	})
	if j, _ := judge(t, promising(contract.Invariant{Always: fewVoters}, func(*tracetest.Script) {})); j.Exercised["own"] {
		t.Error("a condition that never had its field counts as exercised")
	}
}

func TestARefusalToShrink(t *testing.T) {
	asked := func(by string, then func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Promises.Features = nil
			s.Promises.RefusesShrink = &contract.Refusal{By: by, Says: "resource.status.refused"}
			s.Running(3)
			s.Scale(2)
			then(s)
		}
	}
	check(t, Converges.Name, []example{
		{name: "said in the status", play: asked(contract.InStatus, func(s *tracetest.Script) {
			s.Operator.Edit(tracetest.Broker, tracetest.Fields{"status.refused": true})
			s.Settle()
			s.Scale(3)
			s.SaysReady(true)
			s.Settle()
		})},
		{name: "never said", message: "never said that it refuses to shrink", play: asked(contract.InStatus, neverSettles)},
		{name: "admitted after all", message: "accepted a smaller size", play: asked(contract.ByAdmission, neverSettles)},
	})
	check(t, NoUnrequestedDestruction.Name, []example{
		{name: "shrinks anyway", message: "refuses to shrink", play: asked(contract.InStatus, func(s *tracetest.Script) {
			s.Operator.Resize(2)
			s.Blame()
		})},
	})
}

func TestACallThatAsksToLeave(t *testing.T) {
	calling := func(then func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Promises.Members.HTTP = []member.Route{
				{Port: 80, Method: "POST", Path: "/leave", Response: member.Response{Action: member.Action{Does: member.Leave}}},
			}
			s.Running(3)
			then(s)
		}
	}
	check(t, NoUnrequestedDestruction.Name, []example{
		{name: "a wanted member", message: "mq-node-2 was asked to leave", play: calling(func(s *tracetest.Script) {
			s.Call(0, "POST", "/leave", 200, trace.Effect{Does: trace.Leave, On: "mq-node-2"})
			s.Blame()
		})},
		{name: "a removal that it began may finish", play: calling(func(s *tracetest.Script) {
			s.Scale(2)
			s.Call(0, "POST", "/leave", 200, trace.Effect{Does: trace.Leave, On: "mq-node-2"})
			s.Scale(3)
			s.Wait(2 * tracetest.Grace)
			s.Operator.Resize(2)
		})},
	})
}

func TestAnswersToHeartbeats(t *testing.T) {
	answering := func(writes int) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Claims(scenarios.HasMemberObject)
			s.Promises.Members.Heartbeat = &member.Heartbeat{Every: 2 * tracetest.Quiet}
			s.Running(1)
			for i := range 3 {
				s.Wait(2 * tracetest.Quiet)
				s.Kubernetes.Edit(tracetest.Peer(0), tracetest.Fields{"status.beat": i})
				for range writes {
					s.Request(trace.Request{Verb: "update", Resource: "brokers", Subresource: "status", Name: "mq", Code: 200}, 0)
				}
			}
			if writes > 1 {
				s.Blame()
			}
		}
	}
	check(t, GoesQuiet.Name, []example{
		{name: "one each", play: answering(1)},
		{name: "more than one", message: "keeps writing to brokers mq/status", play: answering(2)},
	})
}

func TestASetThatHoldsNoMembers(t *testing.T) {
	withProxy := func(selector map[string]string, then func(*tracetest.Script)) func(*tracetest.Script) {
		return func(s *tracetest.Script) {
			s.Promises.Members.Selector = selector
			s.Running(3)
			s.Operator.Create("StatefulSet/mq-proxy", tracetest.Fields{"spec.replicas": 1}, tracetest.Broker)
			then(s)
		}
	}
	check(t, BoundedCreation.Name, []example{
		{name: "left out", play: withProxy(map[string]string{"version": "v1"}, (*tracetest.Script).Settle)},
		{name: "not left out", message: "This makes 4 members", play: withProxy(nil, (*tracetest.Script).Blame)},
	})
}

func TestAWaiverCoversOnlyItsInvariantAndScenarios(t *testing.T) {
	for want, waiver := range map[string]contract.Waiver{
		"known": {Invariant: Converges.Name, Reason: "known"},
		"":      {Invariant: Converges.Name, Scenarios: []string{"another"}, Reason: "known"},
	} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.Promises.Waivers = []contract.Waiver{{Invariant: NoCrash.Name, Reason: "other"}, waiver}
			s.Running(3)
			s.SaysReady(false)
			neverSettles(s)
		})
		if len(j.Violations) != 1 || j.Violations[0].Waiver != want {
			t.Errorf("got %+v, want the waiver %q", j.Violations, want)
		}
	}
}

func TestCluesAreTheFailuresThatLast(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		s.CreateBroker(3)
		s.Request(trace.Request{Verb: "create", Resource: "secrets", Code: 403, Message: "secrets is forbidden"}, 0)
		s.Request(trace.Request{Verb: "create", Resource: "services", Code: 500}, 0)
		s.Request(trace.Request{Verb: "create", Resource: "services", Code: 201}, 0)
		s.Request(trace.Request{Verb: "get", Resource: "pods", Code: 404}, 0)
		s.Request(trace.Request{Verb: "get", Resource: "nodes", Code: 500, Injected: true}, 0)
		s.Call(0, "GET", "/up", 0)
		s.Call(1, trace.MethodDial, ":80", 0)
		s.Call(1, "GET", "/up", 200)
		neverSettles(s)
	})
	want := []string{"Broker mq never got a StatefulSet or a pod.",
		"create secrets was refused: 403 secrets is forbidden", "GET /up to mq-node-0 got no answer"}
	if !slices.Equal(j.Clues, want) || !j.NeverSettled {
		t.Errorf("got %q, %v", j.Clues, j.NeverSettled)
	}
}

func TestAnExcusedSettleSaysWhatItWaitedFor(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(4)
		s.Call(0, "POST", "/join", http.StatusNotFound)
		neverSettles(s)
	})
	const want = "StatefulSet mq-node still has 3 replicas, and the spec asks for 4."
	if len(j.Inconclusive) != 1 || len(j.Clues) == 0 || j.Clues[0] != want {
		t.Errorf("inconclusive: %q, with the clues %q", j.Inconclusive, j.Clues)
	}
}
