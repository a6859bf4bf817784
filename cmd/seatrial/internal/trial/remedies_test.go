package trial

import (
	"slices"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/gosource"
	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// attempt is what an operator does at each size, after its pods are ready.
type attempt struct {
	phase string
	call  *trace.Call
	log   string
	end   *trace.Process
}

// correct runs a trial of an operator that has those statements in its main, and makes those objects.
func correct(t *testing.T, main string, operator func(*scaffold.Draft) attempt, made ...trace.Object) *scaffold.Draft {
	t.Helper()
	source := fstest.MapFS{"main.go": {Data: []byte("package main; func main() { " + main + " }")}}
	draft := &scaffold.Draft{Code: *gosource.Open(source).Program(".")}
	play := func(d *scaffold.Draft, s *scenarios.Scenario) (Outcome, error) {
		a := operator(d)
		events := []trace.Event{{Actor: trace.ByOperator, Request: &trace.Request{Resource: "dbs", Code: 200}}}
		for _, step := range s.Steps {
			events = append(events, trace.Event{Step: &trace.Step{Text: step.String()}})
			size := step.Traits().Size
			if size == nil {
				continue
			}
			objects := append(slices.Clone(made), &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "example.com/v1", "kind": "Db", "status": map[string]any{"phase": a.phase, "readyNodes": *size},
			}})
			for i := range *size {
				objects = append(objects, readyPod("db", i))
			}
			for _, obj := range objects {
				events = append(events, trace.Event{Change: &trace.Change{Object: obj}})
			}
			events = append(events, trace.Event{Call: a.call}, trace.Event{Process: a.end})
		}
		return Outcome{Log: a.log, Trace: &trace.Trace{
			Header: trace.Header{Resource: trace.Resource{Kind: "Db", Plural: "dbs", Name: "db"}},
			Events: append(events, trace.Event{Step: &trace.Step{Text: "settle"}}),
		}}, nil
	}
	NewWithT(t).Expect(Correct(draft, play, func(string) {})).To(Succeed())
	return draft
}

var (
	strangeDial = &trace.Call{Method: trace.MethodDial, Path: ":99", Port: 99, Code: 404, Undeclared: true}
	isReady     = `resource.status.phase == "Ready"`
)

func TestOnlyAnOperatorThatGivesRolesOverRESPPromisesOnePrimary(t *testing.T) {
	for command, effects := range map[string][]trace.Effect{"REPLICAOF NO ONE": {{Does: trace.Detach}}, "PING": nil} {
		draft := correct(t, "", func(d *scaffold.Draft) attempt {
			if d.Seen.Members.RESPPort != 99 {
				return attempt{phase: "Created", call: strangeDial}
			}
			return attempt{phase: "Ready", call: &trace.Call{Method: member.RESPMethod, Path: command, Effects: effects}}
		})
		NewWithT(t).Expect(draft.Seen.Members).To(Equal(scaffold.Members{RESPPort: 99, OperatorElects: effects != nil}))
	}
}

func TestTLSIsKeptForTheCallsThatItLetsThrough(t *testing.T) {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "db-server"}, Data: map[string][]byte{"tls.crt": {1}, "tls.key": {2}},
	}
	trusted := member.TLS{Port: 99, Cert: "{resource}-server/tls.crt", Key: "{resource}-server/tls.key"}
	draft := correct(t, "", func(d *scaffold.Draft) attempt {
		switch m := d.Seen.Members; {
		case m.RESPPort != 0:
			return attempt{phase: "Pending", call: &trace.Call{Method: member.RESPMethod, Path: "junk", Undeclared: true}}
		case !slices.Contains(m.TLS, trusted):
			return attempt{phase: "Pending", call: strangeDial}
		}
		return attempt{phase: "Pending", call: &trace.Call{Method: "GET", Path: "/ring", Port: 99, Undeclared: true}}
	}, secret)
	NewWithT(t).Expect(draft.Seen.Members).To(Equal(scaffold.Members{
		TLS: []member.TLS{trusted}, Calls: []scaffold.Call{
			{Method: "GET", Path: "/", Port: 99, Reply: emptyObject, Answered: true},
			{Method: "GET", Path: "/ring", Port: 99, Reply: emptyObject},
		},
	}))
}

func TestMembersLabelTheirPodsAndTheOperatorStaysOutOfTheDatabase(t *testing.T) {
	service := &corev1.Service{Spec: corev1.ServiceSpec{Selector: map[string]string{"app": "db", "part": "standby"}}}
	label := scaffold.RoleLabel{Key: "part", Primary: "leader", Replica: "standby"}
	const main = `print("master", "leader"); flag.Bool("skip-sql", false, "help")`
	draft := correct(t, main, func(d *scaffold.Draft) attempt {
		switch given := d.Seen.Members.RoleLabel; {
		case given == nil || *given != label:
			return attempt{phase: "Creating"}
		case len(d.Args) == 0:
			return attempt{phase: "Creating", call: strangeDial}
		}
		return attempt{phase: "Ready"}
	}, service)
	NewWithT(t).Expect(*draft).To(And(
		HaveField("Seen.Members", scaffold.Members{RoleLabel: &label}), HaveField("Args", []string{"--skip-sql=true"}),
		HaveField("Ready.Clauses", []string{isReady}), HaveField("Missing", ContainElement(ContainSubstring("untested"))),
	))
}

func TestAReplySaysWhatTheOperatorCanUse(t *testing.T) {
	for reply, log := range map[string]string{`{"status": "UP"}`: "", emptyList: "json: " + wantsList + "db.Node"} {
		draft := correct(t, `print("ok", "UP")`, func(d *scaffold.Draft) attempt {
			calls := d.Seen.Members.Calls
			if len(calls) > 0 && calls[0].Reply == reply {
				return attempt{phase: "Ready"}
			}
			if len(calls) > 0 {
				return attempt{phase: "Pending", log: log}
			}
			return attempt{phase: "Pending", call: &trace.Call{Method: "GET", Path: "/health", Port: 80, Undeclared: true}}
		})
		NewWithT(t).Expect(*draft).To(And(
			HaveField("Seen.Members.Calls", ConsistOf(HaveField("Reply", reply))),
			HaveField("Ready.Clauses", []string{isReady, scaffold.CountClause("readyNodes")}),
		))
	}
}

func TestAKindThatNobodyInstallsGetsAStandIn(t *testing.T) {
	draft := correct(t, "", func(d *scaffold.Draft) attempt {
		if len(d.Seen.AbsentKinds) > 0 {
			return attempt{phase: "Ready"}
		}
		return attempt{phase: "Failed", log: `{"error":"no matches for kind \"Alarm\" in version \"watch.example.com/v2\""}`}
	})
	NewWithT(t).Expect(draft.Seen.AbsentKinds).
		To(ConsistOf(schema.GroupVersionKind{Group: "watch.example.com", Version: "v2", Kind: "Alarm"}))
}

func TestAnEmptyAnswerThatCrashesTheOperatorIsTakenBack(t *testing.T) {
	draft := correct(t, "", func(d *scaffold.Draft) attempt {
		paths, answered := []string{"/start", "/ring", "/next"}, len(d.Seen.Members.Calls)
		a := attempt{phase: "Pending", call: &trace.Call{Method: "GET", Path: paths[answered], Port: 80, Undeclared: true}}
		if answered == 2 {
			a.end = &trace.Process{State: trace.Panicked}
		}
		return a
	})
	NewWithT(t).Expect(draft.Seen.Members.Calls).
		To(HaveExactElements(HaveField("Answered", true), And(HaveField("Path", "/ring"), HaveField("Answered", false))))
}

func TestACallThatOnlyAFeatureNeedsIsAnswered(t *testing.T) {
	rebalance := &trace.Call{Method: member.ExecMethod, Path: "dbctl rebalance", Undeclared: true}
	draft := correct(t, "", func(d *scaffold.Draft) attempt {
		if len(d.Seen.Features) > 0 && len(d.Seen.Members.Calls) == 0 {
			return attempt{phase: "Failed", call: rebalance}
		}
		return attempt{phase: "Ready"}
	})
	NewWithT(t).Expect(draft.Seen.Members.Calls).To(ConsistOf(HaveField("Answered", true)))
}
