package invariants

import (
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var noLeftoversExamples = []example{
	{name: "a removed member's claim stays",
		message: "PersistentVolumeClaim log-mq-node-2 is still there, though mq-node-2 has been removed.",
		play: func(s *tracetest.Script) {
			s.DeletesVolumes()
			s.Running(3)
			shrinks(s)
			neverSettles(s)
		}},
	{name: "a removed member's object stays",
		message: "Peer mq-node-2-peer is still there, though mq-node-2 has been removed.", play: func(s *tracetest.Script) {
			s.Claims(scenarios.HasMemberObject)
			s.Running(3)
			shrinks(s)
			neverSettles(s)
		}},
	{name: "a removed member's machine stays", message: "The cluster still has 3 machines for 2 members.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.Machines)
			s.Running(3)
			shrinks(s)
			neverSettles(s)
		}},
	{name: "a deleted resource's claims stay",
		message: "PersistentVolumeClaim log-mq-node-0 is still there, though Broker mq is gone.",
		play: func(s *tracetest.Script) {
			s.DeletesVolumes()
			s.Running(3)
			s.Scenario.Delete(tracetest.Broker)
			collects(s)
			neverSettles(s)
		}},
	{name: "they stay after a teardown by scaling",
		message: "PersistentVolumeClaim log-mq-node-0 is still there, though Broker mq is gone.",
		play: func(s *tracetest.Script) {
			s.Promises.Volumes.Deleted = contract.Delete
			s.Running(3)
			s.Scenario.Terminate(tracetest.Broker, "drain")
			s.Operator.Resize(0)
			s.Operator.Delete(tracetest.Broker)
			collects(s)
			neverSettles(s)
		}},
	{name: "a deleted resource's remote object stays", message: "Mirror mq is still there, though Broker mq is gone.",
		play: func(s *tracetest.Script) {
			s.Promises.Teardown = []contract.Stage{{Cluster: trace.Remote, Kind: "Mirror"}}
			s.Running(3)
			s.Operator.Create("Mirror/mq", nil)
			s.Scenario.Delete(tracetest.Broker)
			collects(s)
			neverSettles(s)
		}},
	{name: "retained claims stay", play: func(s *tracetest.Script) {
		s.Running(3)
		shrinks(s)
		s.Settle()
		s.Scenario.Delete(tracetest.Broker)
		s.Kubernetes.Delete(tracetest.Pool, tracetest.Set, tracetest.Pod(0), tracetest.Pod(1))
		s.Settle()
	}},
	{name: "an orphan delete leaves everything", play: func(s *tracetest.Script) {
		s.DeletesVolumes()
		s.Running(3)
		s.Scenario.Terminate(tracetest.Broker, "orphan")
		s.Kubernetes.Reparent(tracetest.Pool)
		s.Kubernetes.Delete(tracetest.Broker)
		s.Settle()
	}},
}

var deletionFinishesExamples = []example{
	{name: "the operator makes the resource again", message: "the operator made it again",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scenario.Delete(tracetest.Broker)
			collects(s)
			s.Operator.Create(tracetest.Broker, nil)
			s.BlameRequest()
			neverSettles(s)
		}},
	{name: "the finalizer stays", message: "Broker mq was deleted but never went; it still has the finalizers drain.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scenario.Terminate(tracetest.Broker, "drain")
			neverSettles(s)
		}},
	{name: "a machine's finalizer stays", message: "Host worker was deleted but never went",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.SelfProtection)
			s.Running(1)
			deletesMachine(s, "worker")
			neverSettles(s)
		}},
	{name: "the finalizer goes late", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Terminate(tracetest.Broker, "drain")
		s.Wait(20 * time.Second)
		s.Operator.Delete(tracetest.Broker)
		collects(s)
		s.Settle()
	}},
}

var teardownOrderExamples = []example{
	{name: "a later stage goes first",
		message: "Network mq was deleted while Mirror mq, which must go first, was still there.",
		play: func(s *tracetest.Script) {
			tearsDown(s)
			s.Operator.Terminate("Mirror/mq", "drain")
			s.Operator.Delete("Network/mq")
			s.Blame()
		}},
	{name: "a later stage is left to the collector", message: "Network mq was deleted while Mirror mq",
		play: func(s *tracetest.Script) {
			tearsDown(s)
			s.Operator.Delete(tracetest.Broker)
			s.Kubernetes.Delete("Network/mq")
			s.Blame()
		}},
	{name: "a child is made again", message: "Network mq was made again while Broker mq was being deleted.",
		play: func(s *tracetest.Script) {
			tearsDown(s)
			s.Operator.Delete("Mirror/mq", "Network/mq")
			s.Wait(2 * tracetest.Grace)
			s.Operator.Create("Network/mq", nil, tracetest.Broker)
			s.Blame()
		}},
	{name: "the order is kept, and a child is made again before the operator could know", play: func(s *tracetest.Script) {
		tearsDown(s)
		s.Operator.Delete("Mirror/mq", "Network/mq")
		s.Operator.Create("Network/mq", nil, tracetest.Broker)
	}},
	{name: "a reconcile that was under way makes a child, which the collector removes", play: func(s *tracetest.Script) {
		remakesService(s, 1, tracetest.Broker)
		s.Settle()
	}},
	{name: "the operator goes on making it", message: "Service mq was made again", play: func(s *tracetest.Script) {
		remakesService(s, 3, tracetest.Broker)
	}},
	{name: "it does so only while its view is stale", play: func(s *tracetest.Script) {
		s.Strike("watch-lag")
		remakesService(s, 3, tracetest.Broker)
	}},
	{name: "it does so under a fault that leaves its view fresh", message: "Service mq was made again",
		play: func(s *tracetest.Script) {
			s.Strike("member-errors")
			remakesService(s, 3, tracetest.Broker)
		}},
	{name: "the collector would not remove it", message: "Service mq was made again", play: func(s *tracetest.Script) {
		remakesService(s, 1)
	}},
	{name: "a stage's kind also has an object that is somebody else's", play: func(s *tracetest.Script) {
		s.Promises.Teardown = []contract.Stage{{Kind: "Service"}, {Kind: "Pool"}}
		s.Scenario.Create("Service/fixture", nil)
		s.Running(3)
		s.Scenario.Delete(tracetest.Broker)
		collects(s)
		s.Settle()
	}},
	{name: "a child's name does not make it another resource's",
		message: "while Service neighbour-proxy, which must go first", play: func(s *tracetest.Script) {
			s.Promises.Teardown = []contract.Stage{{Kind: "Service"}, {Kind: "Pool"}}
			s.Running(1)
			s.Operator.Create("Service/neighbour-proxy", nil, tracetest.Broker)
			s.Scenario.Terminate(tracetest.Broker, "drain")
			s.Operator.Delete(tracetest.Pool)
			s.Blame()
		}},
	{name: "the second resource's children are its own, whatever their names", play: func(s *tracetest.Script) {
		s.Promises.Teardown = []contract.Stage{{Kind: "Service"}, {Kind: "Pool"}}
		s.Running(1)
		s.Scenario.Terminate(tracetest.Broker, "drain")
		s.Scenario.Create("Broker/neighbour", nil)
		s.Operator.Create("Service/x7f3", nil, "Broker/neighbour")
		s.Operator.Delete(tracetest.Pool)
	}},
	{name: "the teardown's own Job is tried twice", play: func(s *tracetest.Script) {
		tearsDown(s)
		s.Wait(2 * tracetest.Grace)
		s.Operator.Create("Job/last-backup", nil, tracetest.Broker)
		s.Operator.Delete("Job/last-backup")
		s.Operator.Create("Job/last-backup", nil, tracetest.Broker)
	}},
}

var sparesOwnNodeExamples = []example{
	{name: "its own machine is released", message: "The operator destroyed own, the machine that it runs on.",
		play: func(s *tracetest.Script) {
			s.Claims(scenarios.SelfProtection)
			s.Running(1)
			deletesMachine(s, model.OwnMachine)
			s.Operator.Delete("Host/own")
			s.Blame()
		}},
	{name: "another is released, and its own is kept", play: func(s *tracetest.Script) {
		s.Claims(scenarios.SelfProtection)
		s.Running(1)
		deletesMachine(s, model.OwnMachine)
		deletesMachine(s, "namesake")
		s.Operator.Delete("Host/namesake")
		s.Settle()
	}},
}

func deletesMachine(s *tracetest.Script, which string) {
	s.Scenario.Create("Host/"+which, tracetest.Fields{"metadata.labels": tracetest.Fields{model.MachineLabel: which}})
	s.Scenario.Terminate("Host/"+which, "drain")
}

// tearsDown deletes a resource whose remote Mirror must go before its Network.
func tearsDown(s *tracetest.Script) {
	s.Promises.Teardown = []contract.Stage{{Cluster: trace.Remote, Kind: "Mirror"}, {Kind: "Network"}}
	s.Running(1)
	s.Operator.Create("Mirror/mq", nil)
	s.Operator.Create("Network/mq", nil, tracetest.Broker)
	s.Scenario.Terminate(tracetest.Broker, "drain")
}

// remakesService has the operator make a child again, some times, after the collector took it.
// The last creation is marked.
func remakesService(s *tracetest.Script, times int, owners ...string) {
	s.Running(3)
	s.Operator.Create("Service/mq", nil, tracetest.Broker)
	s.Scenario.Terminate(tracetest.Broker, "foregroundDeletion")
	s.Wait(10 * time.Second)
	for range times {
		s.Kubernetes.Delete("Service/mq")
		s.Operator.Create("Service/mq", nil, owners...)
		s.Blame()
	}
	collects(s)
	s.Kubernetes.Delete("Service/mq", tracetest.Broker)
}
