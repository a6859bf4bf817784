package invariants

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

type fields = tracetest.Fields

const service = "Service/mq"

// setsTier asks for a tier, in a step that has the index 1.
func setsTier(s *tracetest.Script, tier string) {
	s.Add(trace.Event{Actor: trace.ByScenario, Step: &trace.Step{Text: "set: " + tier, Edits: true}})
	s.Scenario.Edit(tracetest.Broker, fields{"spec.tier": tier})
}

// goesGold takes a resource whose Service has one value at a path to a tier that should give it another.
func goesGold(s *tracetest.Script, path string) {
	for i, tier := range []string{"", `"tier":"gold",`} {
		s.Creations = append(s.Creations, trace.Creation{
			Step: i, Spec: fmt.Appendf(nil, `{%s"pools":[{"size":3}],"version":"v1"}`, tier),
			Fields: []trace.Field{{Object: "Service mq", Path: path, Values: [][]string{{"plain"}, {"gold"}}[i]}},
		})
	}
	s.Operator.Create(service, fields{path: "plain"})
	s.Running(3)
	setsTier(s, "gold")
}

var historyExamples = []example{
	{name: "a child keeps the value of an earlier spec", message: `Service mq still has "plain" in spec.externalName`,
		play: func(s *tracetest.Script) {
			goesGold(s, "spec.externalName")
			s.SaysReady(true)
			s.Settle()
		}},
	{name: "a child loses the old value, and never gets the new", message: `Service mq lacks "gold" in spec.externalName`,
		play: func(s *tracetest.Script) {
			goesGold(s, "spec.externalName")
			s.Operator.Edit(service, fields{"spec.externalName": nil})
			s.SaysReady(true)
			s.Settle()
		}},
	{name: "the child follows", play: func(s *tracetest.Script) {
		goesGold(s, "spec.externalName")
		s.Operator.Edit(service, fields{"spec.externalName": "gold"})
		s.SaysReady(true)
		s.Settle()
	}},
	{name: "the child has a value that no creation has, such as a counter", play: func(s *tracetest.Script) {
		goesGold(s, "spec.externalName")
		s.Operator.Edit(service, fields{"spec.externalName": "gold-2"})
		s.SaysReady(true)
		s.Settle()
	}},
	{name: "an annotation stays behind", play: func(s *tracetest.Script) {
		goesGold(s, "metadata.annotations.tier")
		s.SaysReady(true)
		s.Settle()
	}},
	{name: "the operator turns the change down in a condition", play: func(s *tracetest.Script) {
		goesGold(s, "spec.externalName")
		s.Operator.Edit(tracetest.Broker, fields{"status.conditions": []any{fields{"type": "Valid", "status": "False"}}})
		s.SaysReady(true)
		s.Settle()
	}},
	{name: "the operator turns the change down in an Event", play: func(s *tracetest.Script) {
		goesGold(s, "spec.externalName")
		s.Operator.Create("Event/mq.1", fields{"type": "Warning"})
		s.SaysReady(true)
		s.Settle()
	}},
}

const settings = "ConfigMap/settings"

var (
	fromEnvironment = fields{"envFrom": []any{fields{"configMapRef": fields{"name": "settings"}}}}
	fromVolume      = fields{"volumeMounts": []any{fields{"name": "settings"}}}
)

// reads settles with one member whose container takes a ConfigMap in some way.
func reads(s *tracetest.Script, container fields) {
	s.Operator.Create(settings, fields{"data": fields{"level": "info", "other": "same"}})
	s.Running(1)
	named := fields{"name": "broker"}
	for key, value := range container {
		named[key] = value
	}
	s.Kubernetes.Edit(tracetest.Pod(0), fields{
		"spec.containers": []any{named},
		"spec.volumes":    []any{fields{"name": "settings", "configMap": fields{"name": "settings"}}},
	})
	containerStarts(s, 0)
	s.Settle()
}

func containerStarts(s *tracetest.Script, restarts int) {
	s.Kubernetes.Edit(tracetest.Pod(0), fields{"status.containerStatuses": []any{
		fields{"name": "broker", "restartCount": restarts, "state": fields{"running": fields{}}},
	}})
}

func reconfigures(s *tracetest.Script, level string) {
	s.Step("patch: " + level)
	s.Scenario.Edit(tracetest.Broker, fields{"spec.level": level})
	s.SaysReady(true)
	s.Operator.Edit(settings, fields{"data.level": level})
}

var configExamples = []example{
	{name: "a variable changes, and the member runs on", message: `mq-node-0 still runs on the value of "level"`,
		play: func(s *tracetest.Script) {
			reads(s, fromEnvironment)
			reconfigures(s, "debug")
			s.Blame()
			s.Settle()
		}},
	{name: "a file changes under config-restarts", message: "though ConfigMap settings has another now",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.ConfigRestarts)
			reads(s, fromVolume)
			reconfigures(s, "debug")
			s.Blame()
			s.Settle()
		}},
	{name: "a file changes, which the database may reload", play: func(s *tracetest.Script) {
		reads(s, fromVolume)
		reconfigures(s, "debug")
		s.Settle()
	}},
	{name: "the container starts again", play: func(s *tracetest.Script) {
		reads(s, fromEnvironment)
		reconfigures(s, "debug")
		containerStarts(s, 1)
		s.Settle()
	}},
	{name: "a key changes that the container does not take", play: func(s *tracetest.Script) {
		other := fields{"configMapKeyRef": fields{"name": "settings", "key": "other"}}
		reads(s, fields{"env": []any{fields{"name": "OTHER", "valueFrom": other}}})
		reconfigures(s, "debug")
		s.Settle()
	}},
	{name: "the container starts while a change comes and goes", play: func(s *tracetest.Script) {
		reads(s, fromEnvironment)
		reconfigures(s, "debug")
		containerStarts(s, 1)
		reconfigures(s, "info")
		s.Settle()
	}},
	{name: "a list of peers changes with the size", play: func(s *tracetest.Script) {
		reads(s, fromEnvironment)
		s.Scale(2)
		s.Operator.Edit(settings, fields{"data.other": "two peers"})
		s.Operator.Resize(2)
		s.Start(1)
		s.SaysReady(true)
		s.Settle()
	}},
}

func restartsTop(s *tracetest.Script) {
	s.Operator.Delete(tracetest.Pod(2))
	s.Blame()
	s.Start(2)
	s.Wait(2 * tracetest.Grace)
}

// upgrades leaves the restarts to the operator.
func upgrades(s *tracetest.Script) {
	s.Running(3)
	s.Upgrade("v2")
	s.Operator.RollOut("v2")
}

func grows(s *tracetest.Script) {
	s.Running(3)
	s.Scale(4)
	s.Operator.Resize(4)
	s.Start(3)
}

var needlessExamples = []example{
	{name: "a member is restarted twice for one version", message: "mq-node-2 was restarted more often than the spec",
		play: func(s *tracetest.Script) {
			upgrades(s)
			restartsTop(s)
			restartsTop(s)
		}},
	{name: "a member is restarted for each of two versions", play: func(s *tracetest.Script) {
		upgrades(s)
		restartsTop(s)
		s.Upgrade("v3")
		s.Operator.RollOut("v3")
		restartsTop(s)
	}},
	{name: "a member that came back on the new version is restarted", message: "though it was healthy and up to date",
		play: func(s *tracetest.Script) {
			upgrades(s)
			s.Scenario.Delete(tracetest.Pod(2))
			s.Start(2)
			restartsTop(s)
		}},
	{name: "a member is restarted for a growth", message: "though it was healthy and up to date",
		play: func(s *tracetest.Script) {
			grows(s)
			restartsTop(s)
		}},
	{name: "a growth changes only a label of the template", message: "mq-node-2 was restarted for a new size",
		play: func(s *tracetest.Script) {
			grows(s)
			s.Operator.RollOut("hash-of-4")
			restartsTop(s)
		}},
	{name: "a growth changes the members' arguments", play: func(s *tracetest.Script) {
		grows(s)
		s.Operator.Edit(tracetest.Set, fields{"spec.template.spec.containers": []any{fields{"args": []any{"--peers=4"}}}})
		s.Operator.RollOut("with-4-peers")
		restartsTop(s)
	}},
	{name: "a growth changes a ConfigMap", play: func(s *tracetest.Script) {
		grows(s)
		s.Operator.Create(settings, nil)
		restartsTop(s)
	}},
	{name: "a field asks for a restart, which no template shows", play: func(s *tracetest.Script) {
		s.Running(3)
		reconfigured := fields{"spec.restartedAt": "noon"}
		s.Step("patch: restart")
		s.Scenario.Edit(tracetest.Broker, reconfigured)
		restartsTop(s)
	}},
}

func TestWhatFollowsAnEditIsHeldAgainstTheOperatorOnlyIfTheSpecIsValid(t *testing.T) {
	valid, invalid := trace.Creation{Step: 1}, trace.Creation{Step: 1, Failure: "it did not settle"}
	for name, c := range map[string]struct {
		creation         trace.Creation
		then             func(*tracetest.Script)
		violation, doubt string
	}{
		"it never answers":        {valid, func(*tracetest.Script) {}, "converges", ""},
		"it never answers either": {invalid, func(*tracetest.Script) {}, "", "a fresh creation fails too"},
		"it says no":              {valid, func(s *tracetest.Script) { s.SaysReady(false) }, "", "may have turned down"},
		"its rollout sticks": {valid, func(s *tracetest.Script) {
			s.SaysReady(false)
			s.Operator.RollOut("gold")
		}, "converges", ""},
		"the field stops the cluster": {invalid, func(s *tracetest.Script) { s.Operator.Resize(0) }, "", "fails too"},
		"it scales away without a cause": {valid, func(s *tracetest.Script) { s.Operator.Resize(0) },
			"no-unrequested-destruction", ""},
		"it polls with a write that changes nothing": {invalid, func(s *tracetest.Script) {
			s.Operator.Edit(tracetest.Set, nil)
			s.Operator.Edit(tracetest.Set, nil)
			repeats(s, setUpdate("same"), 30, time.Second)
		}, "", "fails too"},
		"it goes on changing a child": {invalid, func(s *tracetest.Script) {
			repeats(s, setUpdate(""), 30, time.Second)
		}, "goes-quiet", ""},
		"it panics": {invalid, func(s *tracetest.Script) { s.Process(trace.Panicked, "nil map") },
			"no-crash", "fails too"},
	} {
		j, _ := judge(t, func(s *tracetest.Script) {
			s.Creations = []trace.Creation{c.creation}
			s.Running(3)
			setsTier(s, "gold")
			s.GiveUpAfter(model.Settle, "", func() { c.then(s) })
		})
		first := ""
		if len(j.Violations) > 0 {
			first = j.Violations[0].Invariant
		}
		if doubts := strings.Join(j.Inconclusive, "\n"); first != c.violation || !strings.Contains(doubts, c.doubt) {
			t.Errorf("%s: violates %q, with the doubts %q", name, first, doubts)
		}
	}
}

func TestWhatAnEditMayLeaveBehindIsAWarning(t *testing.T) {
	j, _ := judge(t, func(s *tracetest.Script) {
		goesGold(s, "metadata.labels.tier")
		s.SaysReady(true)
		s.Settle()
		s.Add(trace.Event{Actor: trace.ByScenario, Step: &trace.Step{Text: "set: lead", Edits: true}})
		s.Add(trace.Event{Actor: trace.ByScenario, Request: &trace.Request{Verb: "patch", Code: http.StatusForbidden}})
	})
	var kinds []string
	for _, w := range j.Warnings {
		kinds = append(kinds, w.Kind)
	}
	if !slices.Equal(kinds, []string{RefusedChange, HistoryDependent}) || !j.Exercised[HistoryIndependent.Name] {
		t.Errorf("got %+v", j)
	}
}

// setUpdate is answered with a version of the StatefulSet. Any later one with that version has changed nothing.
func setUpdate(version string) trace.Request {
	return trace.Request{
		Verb: "update", Resource: "statefulsets", Name: "mq-node", Code: http.StatusOK, ResourceVersion: version,
	}
}
