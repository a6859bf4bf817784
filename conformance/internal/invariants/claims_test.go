package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
)

var claimExamples = []example{
	{name: "a wanted claim is deleted", message: "The claim log-mq-node-1 was deleted, though mq-node-1 is wanted.",
		play: func(s *tracetest.Script) {
			s.DeletesVolumes()
			s.Running(3)
			s.Operator.Terminate(tracetest.Claim(1), "kubernetes.io/pvc-protection")
			s.Blame()
		}},
	{name: "a claim that its pod owns goes when the pod is killed",
		message: "The claim log-mq-node-1 was deleted, though mq-node-1 is wanted.", play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Reparent(tracetest.Claim(1), tracetest.Pod(1))
			s.Scenario.Delete(tracetest.Pod(1))
			s.Kubernetes.Delete(tracetest.Claim(1))
			s.Blame()
		}},
	{name: "replacing the set takes the claim that it owns",
		message: "The claim log-mq-node-0 was deleted, though mq-node-0 is wanted.", play: func(s *tracetest.Script) {
			s.DeletesVolumes()
			s.Running(1)
			s.Kubernetes.Reparent(tracetest.Claim(0), tracetest.Set)
			s.Upgrade("v2")
			s.Operator.Delete(tracetest.Set)
			s.Blame()
			s.Kubernetes.Delete(tracetest.Claim(0))
		}},
	{name: "a retained claim goes after its member",
		message: "The claim log-mq-node-2 was deleted with its member, though the target's volumes says to retain it.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			shrinks(s)
			s.Operator.Delete(tracetest.Claim(2))
			s.Blame()
		}},
	{name: "a retained claim goes ahead of its member", message: "The claim log-mq-node-2 was deleted with its member",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(2)
			s.Operator.Terminate(tracetest.Claim(2))
			s.Blame()
		}},
	{name: "a retained claim is collected with the resource",
		message: "The claim log-mq-node-0 was deleted with the resource", play: func(s *tracetest.Script) {
			s.Running(3)
			s.Operator.Reparent(tracetest.Claim(0), tracetest.Broker)
			s.Scenario.Delete(tracetest.Broker)
			s.Kubernetes.Delete(tracetest.Claim(0))
			s.Blame()
		}},
	{name: "a teardown by scaling takes a claim that outlives the resource",
		message: "The claim log-mq-node-2 was deleted with the resource", play: func(s *tracetest.Script) {
			s.Promises.Volumes.Scaled = contract.Delete
			s.Running(3)
			s.Scenario.Terminate(tracetest.Broker, "drain")
			s.Operator.Resize(0)
			s.Kubernetes.Delete(tracetest.Pod(2), tracetest.Claim(2))
			s.Blame()
		}},
	{name: "a scale-down that was asked for finishes after the resource is deleted", play: func(s *tracetest.Script) {
		s.Promises.Volumes.Scaled = contract.Delete
		s.Running(3)
		s.Scale(2)
		s.Scenario.Terminate(tracetest.Broker, "drain")
		s.Operator.Resize(2)
		s.Kubernetes.Delete(tracetest.Pod(2), tracetest.Claim(2))
	}},
	{name: "the retention policy takes a removed member's claim after the set has grown again",
		play: func(s *tracetest.Script) {
			s.DeletesVolumes()
			s.Running(3)
			s.Scale(2)
			s.Operator.Resize(2)
			s.Kubernetes.Reparent(tracetest.Claim(2), tracetest.Pod(2))
			s.Kubernetes.Delete(tracetest.Pod(2))
			s.Scale(3)
			s.Operator.Resize(3)
			s.Wait(time.Minute)
			s.Kubernetes.Delete(tracetest.Claim(2))
		}},
	{name: "the claim of a member that never started is not worth retaining", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(4)
		s.Operator.Resize(4)
		s.Schedule(3)
		s.Scale(3)
		s.Operator.Resize(3)
		s.Kubernetes.Delete(tracetest.Pod(3))
		s.Operator.Delete(tracetest.Claim(3))
	}},
	{name: "the scenario deletes the owner of a claim's owner", play: func(s *tracetest.Script) {
		s.DeletesVolumes()
		s.Running(3)
		s.Kubernetes.Reparent(tracetest.Claim(0), tracetest.Set)
		s.Scenario.Delete(tracetest.Pool)
		s.Kubernetes.Delete(tracetest.Set, tracetest.Claim(0))
	}},
	{name: "an earlier resource's claim is cleared away late", play: func(s *tracetest.Script) {
		recreates(s)
		s.Wait(time.Minute)
		s.Operator.Delete(tracetest.Claim(0))
	}},
	{name: "the set is deleted to go to zero, and its claim goes after the spec is reversed",
		play: func(s *tracetest.Script) {
			s.DeletesVolumes()
			s.Running(1)
			s.Scale(0)
			s.Operator.Delete(tracetest.Set)
			s.Kubernetes.Delete(tracetest.Pod(0))
			s.Scale(1)
			s.Wait(time.Minute)
			s.Operator.Delete(tracetest.Claim(0))
		}},
}
