package placement

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Request is a pod that needs a node.
type Request struct {
	Pod *corev1.Pod
	// Claims are those of its claims whose volumes lie in one zone.
	Claims []string
	// NewName is the name that a new node would get.
	NewName string
}

// Choice is the node for a pod, or why there is none.
type Choice struct {
	// Node is nil if none fits. A node that the cluster does not have yet has only a name and labels.
	Node    *corev1.Node
	Refusal string
}

// Choose finds a node, and changes nothing. If it can, it keeps the places of pods that are away, since their volumes
// leave them little choice when they return.
func (c *Cluster) Choose(request Request) Choice {
	var present, away []*resident
	for uid, r := range c.residents {
		if uid != request.Pod.UID {
			present = append(present, r)
		}
	}
	home := ""
	for _, claim := range request.Claims {
		if r := c.away[claim]; r != nil {
			home = r.node
		}
	}
	for claim, r := range c.away {
		if !slices.Contains(request.Claims, claim) {
			away = append(away, r)
		}
	}
	now := c.rulesFor(request, present)
	if len(away) > 0 {
		later := c.rulesFor(request, slices.Concat(present, away))
		if choice := c.choose(request, home, later, now); choice.Node != nil {
			return choice
		}
	}
	return c.choose(request, home, now)
}

// choose tries the pod's last node, the empty nodes, a new one, and only then those that have pods.
// A node must pass all the rules, and the first rules say which nodes are taken.
func (c *Cluster) choose(request Request, home string, all ...*rules) Choice {
	first := all[0]
	refusal := func(node *corev1.Node) (why string) {
		for _, r := range all {
			why = cmp.Or(why, r.refusal(node))
		}
		return why
	}
	taken := map[string]bool{}
	for _, r := range first.others {
		taken[r.node] = true
	}
	if node := c.nodes[home]; node != nil && !taken[home] && refusal(node) == "" {
		return Choice{Node: node}
	}
	load := first.load(corev1.LabelTopologyZone)
	best := func(isTaken bool) (best *corev1.Node) {
		for _, name := range c.names {
			if taken[name] != isTaken {
				continue
			}
			node := c.nodes[name]
			if (best == nil || load[zoneOf(node)] < load[zoneOf(best)]) && refusal(node) == "" {
				best = node
			}
		}
		return best
	}
	if node := best(false); node != nil {
		return Choice{Node: node}
	}
	why := ""
	for _, wanted := range alternatives(request.Pod) {
		node := c.design(request.NewName, wanted, all)
		if why = refusal(node); why == "" {
			return Choice{Node: node}
		}
	}
	if node := best(true); node != nil {
		return Choice{Node: node}
	}
	return Choice{Refusal: "no node is available, and a new one would not help: " + why}
}

// Spare returns a node with those labels, in the zone that has the fewest nodes. It does not add the node.
func (c *Cluster) Spare(name string, with map[string]string) *corev1.Node {
	var everywhere []*resident
	for _, node := range c.names {
		everywhere = append(everywhere, &resident{pod: &corev1.Pod{}, node: node})
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeSelector: maps.Clone(with)}}
	return c.design(name, alternatives(pod)[0], []*rules{c.rulesFor(Request{Pod: pod}, everywhere)})
}

func zoneOf(node *corev1.Node) string { return node.Labels[corev1.LabelTopologyZone] }
