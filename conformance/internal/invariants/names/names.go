// Package names lists the built-in invariants for the target loader, which their own package depends on.
package names

// All returns them in the order of invariants.All.
func All() []string {
	return []string{
		"converges", "no-unrequested-destruction", "disruption-budget", "leaves-before-removal", "no-resurrection", "one-cluster",
		"no-leftovers", "truthful-status", "goes-quiet", "bounded-creation", "follows-latest-spec", "deletion-finishes",
		"teardown-order", "spares-own-node", "no-starvation", "no-crash", "expectation",
	}
}
