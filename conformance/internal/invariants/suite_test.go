package invariants

import (
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// example is a trace that breaks an invariant, or a near miss that raises nothing at all.
type example struct {
	name string
	// message is empty for a near miss.
	message string
	// also lists the other invariants that the trace breaks.
	also []string
	play func(*tracetest.Script)
}

var destructionExamples = slices.Concat(removalExamples, restartExamples, needlessExamples, claimExamples,
	objectExamples)

var examples = map[string][]example{
	Converges.Name:                convergesExamples,
	NoUnrequestedDestruction.Name: destructionExamples,
	DisruptionBudget.Name:         slices.Concat(disruptionBudgetExamples, evictionExamples),
	DrainFinishes.Name:            drainFinishesExamples,
	LeavesBeforeRemoval.Name:      leavesBeforeRemovalExamples,
	NoResurrection.Name:           noResurrectionExamples,
	OneCluster.Name:               oneClusterExamples,
	NoLeftovers.Name:              noLeftoversExamples,
	TruthfulStatus.Name:           truthfulStatusExamples,
	GoesQuiet.Name:                goesQuietExamples,
	BoundedCreation.Name:          boundedCreationExamples,
	FollowsLatestSpec.Name:        followsLatestSpecExamples,
	DeletionFinishes.Name:         deletionFinishesExamples,
	TeardownOrder.Name:            teardownOrderExamples,
	SparesOwnNode.Name:            sparesOwnNodeExamples,
	NoStarvation.Name:             noStarvationExamples,
	NoCrash.Name:                  noCrashExamples,
	Expectation.Name:              expectationExamples,
	HistoryIndependent.Name:       historyExamples,
	RunsCurrentConfig.Name:        configExamples,
	OnePrimary.Name:               onePrimaryExamples,
	HasPrimary.Name:               hasPrimaryExamples,
	HandsOver.Name:                handsOverExamples,
	NoLostWrite.Name:              noLostWriteExamples,
}

func TestInvariants(t *testing.T) {
	for _, invariant := range All() {
		t.Run(invariant.Name, func(t *testing.T) {
			list := examples[invariant.Name]
			if !slices.ContainsFunc(list, func(e example) bool { return e.message != "" }) {
				t.Error("no example breaks it")
			}
			if !slices.ContainsFunc(list, func(e example) bool { return e.message == "" }) {
				t.Error("it has no near miss")
			}
			check(t, invariant.Name, list)
		})
	}
}

func check(t *testing.T, invariant string, list []example) {
	t.Helper()
	for _, e := range list {
		t.Run(e.name, func(t *testing.T) {
			j, blamed := judge(t, e.play)
			if reason := j.NotJudged[invariant]; reason != "" {
				t.Errorf("not judged: %s", reason)
			}
			if len(j.Inconclusive) > 0 {
				t.Errorf("inconclusive: %q", j.Inconclusive)
			}
			want := slices.Clone(e.also)
			if e.message != "" {
				want = append(want, invariant)
			}
			for _, v := range j.Violations {
				switch {
				case !slices.Contains(want, v.Invariant):
					t.Errorf("false alarm of %s: %s", v.Invariant, v.Message)
				case v.Invariant != invariant:
				case !strings.Contains(v.Message, e.message):
					t.Errorf("the message is %q, want %q", v.Message, e.message)
				case v.Write != blamed:
					t.Errorf("blamed %+v, want %+v", v.Write, blamed)
				}
				want = slices.DeleteFunc(want, func(name string) bool { return name == v.Invariant })
			}
			if len(want) > 0 {
				t.Errorf("missed %s", want)
			}
		})
	}
}

func judge(t *testing.T, play func(*tracetest.Script)) (Judgement, *trace.Event) {
	t.Helper()
	defer func() {
		if mistake := recover(); mistake != nil {
			t.Fatal(mistake)
		}
	}()
	s := tracetest.New()
	play(s)
	recorded, blamed := s.Trace()
	j, err := Judge(recorded)
	if err != nil {
		t.Fatal(err)
	}
	return j, blamed
}

func neverSettles(s *tracetest.Script) { s.GiveUp(model.Settle, "") }

// fails makes a member unready, which the operator reports.
func fails(s *tracetest.Script, ordinal int) {
	s.Strike("crashloop", ordinal)
	s.Ready(ordinal, false)
	s.SaysReady(false)
}

// shrinks takes three members to two, as an operator without decommissioning does.
func shrinks(s *tracetest.Script) {
	s.Scale(2)
	s.Operator.Resize(2)
	s.Kubernetes.Delete(tracetest.Pod(2))
	s.SaysReady(true)
}

// collects is the garbage collector's work once a resource of three members is gone.
func collects(s *tracetest.Script) {
	s.Kubernetes.Delete(tracetest.Pool, tracetest.Set, tracetest.Pod(0), tracetest.Pod(1), tracetest.Pod(2))
}

// dismisses asks the last of three members to leave, as the spec does.
func dismisses(s *tracetest.Script) {
	s.Claims(scenarios.Decommission)
	s.Running(3)
	s.Scale(2)
	s.Operator.Dismiss(2)
}

// recreates makes a resource and its set again, while the claims that should have gone with the last are still there.
func recreates(s *tracetest.Script) {
	s.DeletesVolumes()
	s.Running(3)
	s.Scenario.Delete(tracetest.Broker)
	collects(s)
	s.CreateBroker(3)
	s.Operator.Create(tracetest.Pool, nil, tracetest.Broker)
	s.Operator.CreateSet(3)
}
