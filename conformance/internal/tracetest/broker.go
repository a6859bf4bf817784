package tracetest

import (
	"fmt"
	"net/http"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// The resource owns a Pool, which owns the StatefulSet.
const (
	Broker = "Broker/mq"
	Pool   = "Pool/mq"
	Set    = "StatefulSet/mq-node"
)

const versionPath = "spec.template.metadata.labels.version"

func podName(ordinal int) string { return fmt.Sprint("mq-node-", ordinal) }

// Pod names a member's pod.
func Pod(ordinal int) string { return "Pod/" + podName(ordinal) }

// Claim names a member's claim.
func Claim(ordinal int) string { return "PersistentVolumeClaim/log-" + podName(ordinal) }

// Peer names a member's own object.
func Peer(ordinal int) string { return "Peer/" + podName(ordinal) + "-peer" }

// Host names a member's machine.
func Host(ordinal int) string { return fmt.Sprint("Host/mq-host-", ordinal) }

// Running is a resource of that size, from its creation until it has settled.
func (s *Script) Running(size int) {
	s.CreateBroker(size)
	s.Operator.Create(Pool, nil, Broker)
	s.Operator.CreateSet(size)
	for i := range size {
		s.Equip(i)
		s.Start(i)
	}
	s.SaysReady(true)
	s.Settle()
}

// CreateBroker creates the resource.
func (s *Script) CreateBroker(size int) {
	s.Step(fmt.Sprint("create: ", size))
	s.Scenario.Create(Broker, Fields{"spec.pools": []any{Fields{"size": size}}, "spec.version": "v1"})
}

// Scale asks for another size.
func (s *Script) Scale(size int) {
	s.Add(trace.Event{Actor: trace.ByScenario, Step: &trace.Step{Text: fmt.Sprint("scale: ", size), Resizes: true}})
	s.Scenario.Edit(Broker, Fields{s.Promises.Replicas: size})
}

// Upgrade asks for another version.
func (s *Script) Upgrade(version string) {
	s.Step("upgrade: " + version)
	s.Scenario.Edit(Broker, Fields{"spec.version": version})
}

// SaysReady is the operator's word on the newest spec.
func (s *Script) SaysReady(ready bool) {
	s.Operator.Edit(Broker, Fields{"status.seen": s.get(Broker).GetGeneration(), "status.healthy": ready})
}

// CreateSet creates the StatefulSet, whose controller does the rolling updates.
func (a Actor) CreateSet(replicas int) {
	a.Create(Set, Fields{
		"spec.replicas": replicas, versionPath: "v1", "spec.updateStrategy.type": "RollingUpdate",
		"spec.volumeClaimTemplates": []any{Fields{"metadata": Fields{"name": "log"}}},
	}, Pool)
}

// Resize sets the StatefulSet's replicas.
func (a Actor) Resize(replicas int) { a.Edit(Set, Fields{"spec.replicas": replicas}) }

// RollOut changes the StatefulSet's pod template.
func (a Actor) RollOut(version string) { a.Edit(Set, Fields{versionPath: version}) }

// Dismiss asks a member to leave.
func (a Actor) Dismiss(ordinal int) { a.Edit(Peer(ordinal), Fields{"spec.drain": true}) }

// Call is a call of the operator's to a member.
func (s *Script) Call(ordinal int, method, path string, code int, effects ...trace.Effect) {
	s.Add(trace.Event{Actor: trace.ByOperator, Call: &trace.Call{
		Pod: podName(ordinal), Method: method, Path: path, Code: code, Effects: effects,
		Undeclared: code == http.StatusNotFound,
	}})
}

// Equip has the operator create the member's object and machine, if the target has them.
func (s *Script) Equip(ordinal int) {
	if s.Promises.Members.Object != nil {
		s.Operator.Create(Peer(ordinal), nil, Broker)
	}
	if s.Promises.Has(scenarios.Machines) {
		s.Operator.Create(Host(ordinal), nil, Broker)
	}
}

// Schedule creates a member's pod, and its claim if there is none. It reports whether the claim is new.
func (s *Script) Schedule(ordinal int) bool {
	fresh := s.objects[Claim(ordinal)] == nil
	if fresh {
		s.Kubernetes.Create(Claim(ordinal), Fields{"spec.resources.requests.storage": "1Gi"})
	}
	s.Kubernetes.Create(Pod(ordinal), Fields{
		"metadata.labels": Fields{appsv1.ControllerRevisionHashLabelKey: fieldpath.Get(s.get(Set).Object, versionPath)},
		"spec.nodeName":   fmt.Sprint("node-", ordinal),
		"status.phase":    "Pending",
	}, Set)
	return fresh
}

// Start takes a member from nothing to ready. On a new volume it joins.
func (s *Script) Start(ordinal int) {
	if s.Schedule(ordinal) {
		s.Member(ordinal, trace.Booted, trace.Joining, trace.Joined)
	} else {
		s.Member(ordinal, trace.Booted)
	}
	s.Ready(ordinal, true)
}

// Ready sets the readiness of a member's pod.
func (s *Script) Ready(ordinal int, ready bool) {
	status := map[bool]string{true: "True", false: "False"}[ready]
	s.Kubernetes.Edit(Pod(ordinal),
		Fields{"status.phase": "Running", "status.conditions": []any{Fields{"type": "Ready", "status": status}}})
}

// Member is what a member does inside the database. Its claim gives it its identity.
func (s *Script) Member(ordinal int, acts ...trace.MemberAct) {
	for _, act := range acts {
		event := &trace.Member{Pod: podName(ordinal), PodUID: s.get(Pod(ordinal)).GetUID(), Act: act,
			ID: string(s.get(Claim(ordinal)).GetUID()), Database: "first"}
		if act == trace.Founded {
			event.Database = event.ID
		}
		if !s.OwnImages {
			s.Add(trace.Event{Actor: "member", Member: event})
		}
	}
}
