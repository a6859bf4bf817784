package invariants

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func TestAFailedSettleIsNamedByItsFirstCause(t *testing.T) {
	// Each trace also has every cause that ranks lower.
	for invariant, play := range map[string]func(*tracetest.Script){
		DeletionFinishes.Name: func(s *tracetest.Script) {
			shrinks(s)
			deletesMachine(s, "worker")
		},
		NoLeftovers.Name: shrinks,
		GoesQuiet.Name:   func(*tracetest.Script) {},
	} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.Claims(scenarios.SelfProtection)
			s.DeletesVolumes()
			s.Running(3)
			play(s)
			s.SaysReady(false)
			keepsWriting(s, statusWrite)
		})
		if got := names(j); !slices.Equal(got, []string{invariant}) {
			t.Errorf("got %s, want %s", got, invariant)
		}
	}
	j, _ := judge(t, func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(4)
		s.GiveUpAfter(model.Settle, "", func() { repeats(s, statusWrite, 3, 10*time.Second) })
	})
	if got := names(j); !slices.Equal(got, []string{Converges.Name}) {
		t.Errorf("a few slow writes beside a mismatch gave %s, want converges", got)
	}
}

func TestAGapEndsTheJudgingOfWhatNeedsEveryChange(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		s.Running(3)
		s.Operator.Resize(4)
		s.Add(trace.Event{Gap: &trace.Gap{Kind: "Pod"}})
		s.Operator.Resize(1)
		s.Process(trace.Panicked, "nil map")
	})
	if got, want := names(j), []string{BoundedCreation.Name, NoCrash.Name}; !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := j.NotJudged[NoUnrequestedDestruction.Name]; !strings.HasPrefix(got,
		"the watch lost changes to Pod objects at 2.") {
		t.Errorf("the reason is %q", got)
	}
}

func TestWhatCannotBeObservedIsNotJudged(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		s.OwnImages = true
		s.Claims(scenarios.Decommission)
		s.Running(3)
		shrinks(s)
	})
	const ownImages = "the members run their own images, and do not report what happens inside the database"
	want := map[string]string{
		LeavesBeforeRemoval.Name: ownImages,
		NoResurrection.Name:      ownImages,
		OneCluster.Name:          "the target does not claim join-marker",
		FollowsLatestSpec.Name:   "the target does not claim cancels-scale-up",
		SparesOwnNode.Name:       "the target does not claim self-protection",
		OnePrimary.Name:          "the target does not claim primary",
		HasPrimary.Name:          "the target does not claim primary",
		HandsOver.Name:           "the target does not claim switchover",
		NoLostWrite.Name:         "the target does not claim failover",
		DrainFinishes.Name:       "the target does not claim drain",
	}
	if !maps.Equal(j.NotJudged, want) || len(j.Violations)+len(j.Inconclusive) > 0 {
		t.Errorf("got %+v, want only these not judged: %q", j, want)
	}
}

func TestInconclusive(t *testing.T) {
	for reason, play := range map[string]func(*tracetest.Script){
		"This never took effect: api-error": func(s *tracetest.Script) {
			s.Arm(trace.Fault{Kind: "api-error"})
		},
		"This never came: member 2 is leaving": func(s *tracetest.Script) {
			s.GiveUp(model.Await, "member 2 is leaving")
		},
		"The runner gave up on a settle, but the trace shows nothing wrong.": neverSettles,
		"No operator could settle with this in its way; heal first: crashloop": func(s *tracetest.Script) {
			fails(s, 1)
			neverSettles(s)
		},
		"No operator could settle with this in its way; heal first: the broken version": func(s *tracetest.Script) {
			s.Upgrade("bad")
			neverSettles(s)
		},
		"The operator may be waiting for what is not simulated: nothing here runs the pods of a DaemonSet": func(
			s *tracetest.Script) {
			s.Operator.Create("DaemonSet/mq-tuner", nil, tracetest.Broker)
			s.SaysReady(false)
			neverSettles(s)
		},
		`The operator may be waiting for what is not simulated: nothing here answers the exec of "ctl up"; a member does if members.exec declares it`: func(s *tracetest.Script) {
			s.Call(0, "exec", "ctl up", 404)
			s.SaysReady(false)
			neverSettles(s)
		},
		"The operator may be waiting for what is not simulated: nothing here answers GET /health; a member does if members.http declares it": func(s *tracetest.Script) {
			s.Add(undeclaredCall)
			s.SaysReady(false)
			neverSettles(s)
		},
		"The neighbour could not settle with this in its way; heal first: api-outage": func(s *tracetest.Script) {
			s.Strike("api-outage")
			s.GiveUp(model.Neighbour, "")
		},
	} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.Running(3)
			play(s)
		})
		if !slices.Equal(j.Inconclusive, []string{reason}) || len(j.Violations) > 0 {
			t.Errorf("got %q and the violations %s, want only %q", j.Inconclusive, names(j), reason)
		}
	}
}

var undeclaredCall = trace.Event{
	Actor: trace.ByOperator, Call: &trace.Call{Pod: "mq-node-0", Method: "GET", Path: "/health", Code: 404,
		Undeclared: true},
}

func TestAnAnswerThatTheTargetLacksExcusesWhatFollows(t *testing.T) {
	for _, settledWithout := range []bool{false, true} {
		j, _ := judge(t, func(s *tracetest.Script) {
			if settledWithout {
				s.Add(undeclaredCall)
			}
			s.Running(3)
			s.Add(undeclaredCall)
			s.Operator.Resize(2)
		})
		if failed := slices.Contains(names(j), NoUnrequestedDestruction.Name); failed != settledWithout ||
			failed == (len(j.Inconclusive) > 0) {
			t.Errorf("having settled without the answer is %v: got %s and %q", settledWithout, names(j), j.Inconclusive)
		}
	}
}

func TestReadingEndpointsIsAnExcuseOnlyWhereTheirAddressesStandIn(t *testing.T) {
	for _, standIn := range []bool{false, true} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.StandInEndpoints = standIn
			s.Running(3)
			s.Request(trace.Request{Verb: "list", Group: "discovery.k8s.io", Resource: "endpointslices", Code: 200}, 0)
			s.SaysReady(false)
			neverSettles(s)
		})
		if excused := len(j.Violations) == 0 && len(j.Inconclusive) == 1; excused != standIn {
			t.Errorf("with stand-ins %v, got %s and %q", standIn, names(j), j.Inconclusive)
		}
	}
}

func TestWhatTheOperatorHasSettledWithoutIsNoExcuse(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		s.Add(undeclaredCall)
		s.Running(3)
		s.Add(undeclaredCall)
		s.SaysReady(false)
		neverSettles(s)
	})
	if !slices.Equal(names(j), []string{Converges.Name}) || len(j.Inconclusive) > 0 {
		t.Errorf("got %s and %q", names(j), j.Inconclusive)
	}
}

func TestARestartWhileLeavingIsAnExcuseOnlyIfTheTargetLeavesItOpen(t *testing.T) {
	for _, rule := range []member.InterruptedLeave{"", member.Resumes} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.Promises.Members.InterruptedLeave = rule
			s.Running(3)
			s.Add(trace.Event{Actor: "member", Member: &trace.Member{Pod: "mq-node-2", Act: trace.Booted, Found: trace.Leaving}})
			s.SaysReady(false)
			neverSettles(s)
		})
		if isOpen := rule == ""; slices.Contains(names(j), Converges.Name) == isOpen || len(j.Inconclusive) > 0 != isOpen {
			t.Errorf("with %q: got %s and %q", rule, names(j), j.Inconclusive)
		}
	}
}

func TestProgressPastAStuckMemberIsOwedOnlyWithTheFeature(t *testing.T) {
	for _, claimed := range []bool{false, true} {
		j, _ := judge(t, func(s *tracetest.Script) {
			if claimed {
				s.Claims(scenarios.CancelsScaleUp)
			}
			s.Running(3)
			s.Strike("no-room", 3)
			s.Scale(4)
			s.Operator.Resize(4)
			s.Schedule(3)
			s.Scale(3)
			neverSettles(s)
		})
		if slices.Contains(names(j), Converges.Name) != claimed || len(j.Inconclusive) > 0 == claimed {
			t.Errorf("with cancels-scale-up %t: got %s and %q", claimed, names(j), j.Inconclusive)
		}
	}
}

func TestAnExpressionThatCannotBeEvaluatedIsAnError(t *testing.T) {
	s := tracetest.New()
	s.Running(1)
	s.Promises.Ready = "resource.status.("
	recorded, _ := s.Trace()
	if _, err := Judge(recorded); err == nil {
		t.Error("no error")
	}
}

// BenchmarkJudge shows whether the cost of an event depends on the length of the trace.
func BenchmarkJudge(b *testing.B) {
	for name, writes := range map[string]int{"short": 1_000, "long": 100_000} {
		s := tracetest.New()
		s.Running(3)
		repeats(s, statusWrite, writes, 0)
		recorded, _ := s.Trace()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Judge(recorded); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(recorded.Events)), "ns/event")
		})
	}
}

func names(j Judgement) []string {
	var all []string
	for _, v := range j.Violations {
		all = append(all, v.Invariant)
	}
	return all
}
