package target

import (
	"maps"
	"slices"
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
