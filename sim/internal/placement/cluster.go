// Package placement chooses nodes for pods, as a scheduler with an autoscaler behind it would. It does no I/O.
//
// A pod gets a node to itself unless its own rules forbid that, so that losing or draining a node strikes one pod.
// Only required rules count. There is no preemption, and a node never fills up.
package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Cluster is the nodes of one namespace, and what stands on them. The zero value has no nodes.
type Cluster struct {
	// names has the nodes in the order of their coming.
	names     []string
	nodes     map[string]*corev1.Node
	residents map[types.UID]*resident
	// away holds, under its first claim, each pod that is gone and whose volume is waiting for a successor.
	away map[string]*resident
	// zones has the zone of each claim that a pod has mounted.
	zones map[string]string
}

// resident is a pod on a node.
type resident struct {
	pod    *corev1.Pod
	node   string
	claims []string
	// repels are its terms of anti-affinity, parsed once.
	repels []term
}

// Node returns the node with that name, or nil.
func (c *Cluster) Node(name string) *corev1.Node { return c.nodes[name] }

// Nodes returns the nodes in the order of their coming.
func (c *Cluster) Nodes() []*corev1.Node {
	nodes := make([]*corev1.Node, len(c.names))
	for i, name := range c.names {
		nodes[i] = c.nodes[name]
	}
	return nodes
}

// SetNode adds a node, or replaces the one of its name.
func (c *Cluster) SetNode(node *corev1.Node) {
	if c.nodes == nil {
		c.nodes, c.residents = map[string]*corev1.Node{}, map[types.UID]*resident{}
		c.away, c.zones = map[string]*resident{}, map[string]string{}
	}
	if c.nodes[node.Name] == nil {
		c.names = append(c.names, node.Name)
	}
	c.nodes[node.Name] = node
}

// RemoveNode takes a node away. Its pods no longer count.
func (c *Cluster) RemoveNode(name string) {
	delete(c.nodes, name)
	c.names = slices.DeleteFunc(c.names, func(other string) bool { return other == name })
	isThere := func(r *resident) bool { return r.node == name }
	maps.DeleteFunc(c.residents, func(_ types.UID, r *resident) bool { return isThere(r) })
	maps.DeleteFunc(c.away, func(_ string, r *resident) bool { return isThere(r) })
}

// Assign puts a pod on a node, and ties those claims to the node's zone. It reports whether that is news to other pods.
func (c *Cluster) Assign(pod *corev1.Pod, node string, claims []string) bool {
	if c.nodes[node] == nil {
		return false
	}
	if r := c.residents[pod.UID]; r != nil && r.node == node {
		changed := !maps.Equal(r.pod.Labels, pod.Labels) || !r.pod.DeletionTimestamp.Equal(pod.DeletionTimestamp)
		r.pod = pod
		return changed
	}
	c.residents[pod.UID] = &resident{pod: pod, node: node, claims: claims, repels: antiAffinityOf(pod)}
	for _, claim := range claims {
		delete(c.away, claim)
		if c.zones[claim] == "" {
			c.zones[claim] = c.nodes[node].Labels[corev1.LabelTopologyZone]
		}
	}
	return true
}

// Remove takes a pod off its node, and reports whether it was on one.
func (c *Cluster) Remove(pod types.UID) bool {
	r := c.residents[pod]
	if r == nil {
		return false
	}
	delete(c.residents, pod)
	if len(r.claims) > 0 && c.zones[r.claims[0]] != "" {
		c.away[r.claims[0]] = r
	}
	return true
}

// Zone is where a claim's volume is; empty if no pod has mounted it.
func (c *Cluster) Zone(claim string) string { return c.zones[claim] }

// RemoveClaim forgets a claim's volume.
func (c *Cluster) RemoveClaim(claim string) {
	delete(c.zones, claim)
	delete(c.away, claim)
}
