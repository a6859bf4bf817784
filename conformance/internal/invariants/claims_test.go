package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model/script"
	"github.com/seatrial/seatrial/conformance/target"
)

var claimExamples = []example{
	{name: "a wanted claim is deleted", message: "The claim log-mq-node-1 was deleted, though mq-node-1 is wanted.", play: func(s *script.Script) {
		s.DeletesVolumes()
		s.Running(3)
		s.Operator.Terminate(script.Claim(1), "kubernetes.io/pvc-protection")
		s.Blame()
	}},
	{name: "a claim that its pod owns goes when the pod is killed", message: "The claim log-mq-node-1 was deleted, though mq-node-1 is wanted.", play: func(s *script.Script) {
		s.Running(3)
		s.Operator.Reparent(script.Claim(1), script.Pod(1))
		s.Scenario.Delete(script.Pod(1))
		s.Kubernetes.Delete(script.Claim(1))
		s.Blame()
	}},
	{name: "replacing the set takes the claim that it owns", message: "The claim log-mq-node-0 was deleted, though mq-node-0 is wanted.", play: func(s *script.Script) {
		s.DeletesVolumes()
		s.Running(1)
		s.Kubernetes.Reparent(script.Claim(0), script.Set)
		s.Upgrade("v2")
		s.Operator.Delete(script.Set)
		s.Blame()
		s.Kubernetes.Delete(script.Claim(0))
	}},
	{name: "a retained claim goes after its member", message: "The claim log-mq-node-2 was deleted with its member, though the target's volumes says to retain it.", play: func(s *script.Script) {
		s.Running(3)
		shrinks(s)
		s.Operator.Delete(script.Claim(2))
		s.Blame()
	}},
	{name: "a retained claim goes ahead of its member", message: "The claim log-mq-node-2 was deleted with its member", play: func(s *script.Script) {
		s.Running(3)
		s.Scale(2)
		s.Operator.Terminate(script.Claim(2))
		s.Blame()
	}},
	{name: "a retained claim is collected with the resource", message: "The claim log-mq-node-0 was deleted with the resource", play: func(s *script.Script) {
		s.Running(3)
		s.Operator.Reparent(script.Claim(0), script.Broker)
		s.Scenario.Delete(script.Broker)
		s.Kubernetes.Delete(script.Claim(0))
		s.Blame()
	}},
	{name: "a teardown by scaling takes a claim that outlives the resource", message: "The claim log-mq-node-2 was deleted with the resource", play: func(s *script.Script) {
		s.Promises.Volumes.Scaled = target.Delete
		s.Running(3)
		s.Scenario.Terminate(script.Broker, "drain")
		s.Operator.Resize(0)
		s.Kubernetes.Delete(script.Pod(2), script.Claim(2))
		s.Blame()
	}},
	{name: "a scale-down that was asked for finishes after the resource is deleted", play: func(s *script.Script) {
		s.Promises.Volumes.Scaled = target.Delete
		s.Running(3)
		s.Scale(2)
		s.Scenario.Terminate(script.Broker, "drain")
		s.Operator.Resize(2)
		s.Kubernetes.Delete(script.Pod(2), script.Claim(2))
	}},
	{name: "the retention policy takes a removed member's claim after the set has grown again", play: func(s *script.Script) {
		s.DeletesVolumes()
		s.Running(3)
		s.Scale(2)
		s.Operator.Resize(2)
		s.Kubernetes.Reparent(script.Claim(2), script.Pod(2))
		s.Kubernetes.Delete(script.Pod(2))
		s.Scale(3)
		s.Operator.Resize(3)
		s.Wait(time.Minute)
		s.Kubernetes.Delete(script.Claim(2))
	}},
	{name: "the claim of a member that never started is not worth retaining", play: func(s *script.Script) {
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Schedule(3)
		s.Scale(3)
		s.Operator.Resize(3)
		s.Kubernetes.Delete(script.Pod(3))
		s.Operator.Delete(script.Claim(3))
	}},
	{name: "the scenario deletes the owner of a claim's owner", play: func(s *script.Script) {
		s.DeletesVolumes()
		s.Running(3)
		s.Kubernetes.Reparent(script.Claim(0), script.Set)
		s.Scenario.Delete(script.Pool)
		s.Kubernetes.Delete(script.Set, script.Claim(0))
	}},
	{name: "an earlier resource's claim is cleared away late", play: func(s *script.Script) {
		recreates(s)
		s.Wait(time.Minute)
		s.Operator.Delete(script.Claim(0))
	}},
	{name: "the set is deleted to go to zero, and its claim goes after the spec is reversed", play: func(s *script.Script) {
		s.DeletesVolumes()
		s.Running(1)
		s.Scale(0)
		s.Operator.Delete(script.Set)
		s.Kubernetes.Delete(script.Pod(0))
		s.Scale(1)
		s.Wait(time.Minute)
		s.Operator.Delete(script.Claim(0))
	}},
}
