package certify

import (
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// describe fills in the conditions under which the runs were made and judged.
func describe(c *reports.Certificate, header *trace.Header, promises *contract.Contract) {
	c.Cluster, c.Kubernetes, c.Simulated = header.Cluster, header.Kubernetes, simulated(header, promises)
	timeouts := promises.Timeouts
	c.Timeouts = map[string]string{
		"settle": timeouts.Settle.String(), "quiet": timeouts.Quiet.String(),
		"status": timeouts.Status.String(), "grace": timeouts.Grace.String(),
	}
	c.PromisedTimeouts, c.Budget, c.Ready.Condition = timeouts.Promised, &promises.Budget, promises.Ready
	c.Settings = settings(promises)
	for _, w := range promises.Waivers {
		c.Waivers = append(c.Waivers, reports.Waiver(w))
	}
}

// settings lists every key that has no field of its own in a certificate, so that a new key cannot loosen a check
// without showing there.
func settings(promises *contract.Contract) map[string]string {
	all := yamlfile.Values(*promises)
	for _, key := range []string{"timeouts", "budget", "ready", "waivers", "members"} {
		delete(all, key)
	}
	for key, value := range yamlfile.Values(promises.Members) {
		all["members."+key] = value
	}
	if promises.RestartsOnUpgrade {
		all["operator.previous.restartsMembers"] = "true"
	}
	return all
}

func simulated(header *trace.Header, promises *contract.Contract) []string {
	parts := []string{}
	add := func(when bool, names ...string) {
		if when {
			parts = append(parts, names...)
		}
	}
	add(header.Members, "database members")
	add(!header.RealNodes, "nodes and kubelet")
	add(!header.RealNodes && header.Controllers != "real",
		"StatefulSet controller", "garbage collector", "volumes", "other workload controllers")
	add(promises.Machines != nil, "machines")
	add(promises.Has(scenarios.RemoteTeardown), "remote cluster")
	return parts
}
