package target

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// minHeartbeat keeps heartbeats from filling a trace.
const minHeartbeat = 100 * time.Millisecond

func (t *Target) checkMembers(members yamlfile.Node) {
	m := t.Members
	members.Key("selector").Check(validation.ValidateLabels(m.Selector, field.NewPath("selector")).ToAggregate())
	checkIfGiven(m.JoinWhen, expr.Member.CheckCondition, members.Key("joinWhen"))
	checkIfGiven(m.LeaveWhen, expr.Member.CheckCondition, members.Key("leaveWhen"))
	checkIfGiven(m.ReadyWhen, expr.Sidecar.CheckCondition, members.Key("readyWhen"))
	for _, phase := range slices.Sorted(maps.Keys(m.Reports)) {
		members.Key("reports", string(phase)).Check(expr.Sidecar.CheckTemplate(m.Reports[phase]))
	}
	for i, trigger := range m.Triggers {
		at := members.Key("triggers").Item(i)
		checkIfGiven(trigger.When, expr.Sidecar.CheckCondition, at.Key("when"))
		at.Key("patch").Check(expr.Sidecar.CheckTemplate(trigger.Patch))
	}
	if at := members.Key("heartbeat"); m.Heartbeat != nil && at.Sound() {
		at.Key("patch").Check(expr.Heartbeat.CheckTemplate(m.Heartbeat.Patch))
		if m.Heartbeat.Every < minHeartbeat {
			at.Key("every").Errorf("every must be %s or more", minHeartbeat)
		}
	}
	if m.Object == nil && (m.JoinWhen != "" || m.LeaveWhen != "" || len(m.Reports) > 0 || len(m.Triggers) > 0 ||
		m.Heartbeat != nil) {
		members.Errorf(
			"joinWhen, leaveWhen, reports, triggers and heartbeat are about the member's object, so members needs \"object\"")
	}
	t.checkAnswers(members)
}

func (t *Target) checkAnswers(members yamlfile.Node) {
	checkPort := func(port int, at yamlfile.Node) {
		if at.Sound() && (port < 1 || port > 65535) {
			at.Errorf("port %d is not from 1 to 65535", port)
		}
	}
	for i, route := range t.Members.HTTP {
		at := members.Key("http").Item(i)
		checkPort(route.Port, at.Key("port"))
		if slices.Contains(t.Members.Coded, route.Port) {
			at.Key("port").Errorf("port %d is under coded too", route.Port)
		}
		if route.Path != "" && (!strings.HasPrefix(route.Path, "/") || strings.Contains(route.Path, "?")) {
			at.Key("path").Errorf(`path must start with "/" and have no query`)
		}
		if strings.Contains(strings.TrimSuffix(route.Path, "*"), "*") {
			at.Key("path").Errorf(`a "*" may stand only at the end of a path`)
		}
		if route.Status != 0 && (route.Status < 200 || route.Status > 599) {
			at.Key("status").Errorf("status %d is not from 200 to 599", route.Status)
		}
		checkIfGiven(route.Reply, expr.Reply.Check, at.Key("reply"))
	}
	for i, command := range t.Members.Exec {
		at := members.Key("exec").Item(i)
		if command.ExitCode > 255 {
			at.Key("exitCode").Errorf("exitCode %d is not from 0 to 255", command.ExitCode)
		}
		checkIfGiven(command.Reply, expr.Reply.Check, at.Key("reply"))
	}
	for i, port := range t.Members.Coded {
		checkPort(port, members.Key("coded").Item(i))
	}
}

// checkMemberObject compares what members read and write with their object's CRD.
func (t *Target) checkMemberObject(members yamlfile.Node) {
	m, at := t.Members, members.Key("object")
	if m.Object == nil || !at.Sound() {
		return
	}
	kind := schema.FromAPIVersionAndKind(m.Object.APIVersion, m.Object.Kind)
	at.Check(isServed(kind, "install", t.Manifests.ClusterWide))
	at.Key("name").Check(m.Object.Check())
	known := schemaOf(kind, t.Manifests.ClusterWide)
	members.Key("joinWhen").Check(known.hasAll(expr.Member.Paths(m.JoinWhen, "object")))
	members.Key("leaveWhen").Check(known.hasAll(expr.Member.Paths(m.LeaveWhen, "object")))
	members.Key("readyWhen").Check(known.hasAll(expr.Sidecar.Paths(m.ReadyWhen, "object")))
	for _, phase := range slices.Sorted(maps.Keys(m.Reports)) {
		known.checkPatch(m.Reports[phase], members.Key("reports", string(phase)))
	}
	for i, trigger := range m.Triggers {
		at := members.Key("triggers").Item(i)
		at.Key("when").Check(known.hasAll(expr.Sidecar.Paths(trigger.When, "object")))
		known.checkPatch(trigger.Patch, at.Key("patch"))
	}
	if m.Heartbeat != nil {
		known.checkPatch(m.Heartbeat.Patch, members.Key("heartbeat", "patch"))
	}
}
