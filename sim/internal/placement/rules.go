package placement

import (
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

// Capacity returns what every node has. It is so large that only a slip of the finger asks for more.
func Capacity() corev1.ResourceList { return capacity.DeepCopy() }

var capacity = corev1.ResourceList{
	corev1.ResourceCPU: resource.MustParse("1024"), corev1.ResourceMemory: resource.MustParse("32Ti"),
	corev1.ResourcePods: resource.MustParse("110"),
}

// rules say where one pod may go, among some other pods.
type rules struct {
	cluster  *Cluster
	pod      *corev1.Pod
	others   []*resident
	required nodeaffinity.RequiredNodeAffinity
	// zones are those of the pod's volumes.
	zones []string
	// barred has, by topology key, the values that anti-affinity rules out in either direction.
	barred  map[string]sets.Set[string]
	joins   []join
	spreads []spread
}

// join is a term of pod affinity. With no values, any will do: the pod is the first of its kind.
type join struct {
	key    string
	values sets.Set[string]
}

// spread is a topology spread constraint. full has the values at which one more pod would exceed its skew.
type spread struct {
	key  string
	full sets.Set[string]
}

func (c *Cluster) rulesFor(request Request, others []*resident) *rules {
	pod := request.Pod
	r := &rules{
		cluster: c, pod: pod, others: others, required: nodeaffinity.GetRequiredNodeAffinity(pod),
		barred: map[string]sets.Set[string]{},
	}
	for _, claim := range request.Claims {
		if zone := c.zones[claim]; zone != "" {
			r.zones = append(r.zones, zone)
		}
	}
	r.addAntiAffinity()
	r.addAffinity()
	for i := range pod.Spec.TopologySpreadConstraints {
		if constraint := &pod.Spec.TopologySpreadConstraints[i]; constraint.WhenUnsatisfiable == corev1.DoNotSchedule {
			r.addSpread(constraint)
		}
	}
	return r
}

func (r *rules) addAntiAffinity() {
	bar := func(key string, other *resident) {
		if value, ok := r.cluster.nodes[other.node].Labels[key]; ok {
			r.barred[key].Insert(value)
		}
	}
	note := func(key string) {
		if r.barred[key] == nil {
			r.barred[key] = sets.New[string]()
		}
	}
	own := antiAffinityOf(r.pod)
	for _, t := range own {
		note(t.key)
	}
	for _, other := range r.others {
		for _, t := range own {
			if t.matches(other.pod) {
				bar(t.key, other)
			}
		}
		for _, t := range other.repels {
			if t.matches(r.pod) {
				note(t.key)
				bar(t.key, other)
			}
		}
	}
}

// addAffinity counts, as Kubernetes does, only the pods that match all of the terms.
func (r *rules) addAffinity() {
	terms := affinityOf(r.pod)
	if len(terms) == 0 {
		return
	}
	matchesAll := func(pod *corev1.Pod) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return !t.matches(pod) })
	}
	found := false
	for _, t := range terms {
		values := sets.New[string]()
		for _, other := range r.others {
			if value, ok := r.cluster.nodes[other.node].Labels[t.key]; ok && matchesAll(other.pod) {
				values.Insert(value)
				found = true
			}
		}
		r.joins = append(r.joins, join{key: t.key, values: values})
	}
	if !found && matchesAll(r.pod) {
		for i := range r.joins {
			r.joins[i].values = nil
		}
	}
}

func (r *rules) addSpread(constraint *corev1.TopologySpreadConstraint) {
	key, counts, counted := constraint.TopologyKey, map[string]int32{}, map[string]bool{}
	honoursAffinity := ptr.Deref(constraint.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) ==
		corev1.NodeInclusionPolicyHonor
	honoursTaints := ptr.Deref(constraint.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor
	for name, node := range r.cluster.nodes {
		if value, ok := node.Labels[key]; ok && (!honoursAffinity || r.selects(node)) &&
			(!honoursTaints || r.tolerates(node)) {
			counts[value], counted[name] = 0, true
		}
	}
	t := newTerm(r.pod, &corev1.PodAffinityTerm{
		LabelSelector: constraint.LabelSelector, MatchLabelKeys: constraint.MatchLabelKeys,
	})
	for _, other := range r.others {
		if counted[other.node] && !kube.Terminating(other.pod) && t.matches(other.pod) {
			counts[r.cluster.nodes[other.node].Labels[key]]++
		}
	}
	var least, itself int32
	if len(counts) >= int(ptr.Deref(constraint.MinDomains, 1)) {
		least = int32(len(r.others))
		for _, n := range counts {
			least = min(least, n)
		}
	}
	if t.matches(r.pod) {
		itself = 1
	}
	full := sets.New[string]()
	for value, n := range counts {
		if n+itself-least > constraint.MaxSkew {
			full.Insert(value)
		}
	}
	r.spreads = append(r.spreads, spread{key: key, full: full})
}

// topologyKeys returns the labels of a node that the rules about other pods look at.
func (r *rules) topologyKeys() sets.Set[string] {
	keys := sets.KeySet(r.barred)
	for _, j := range r.joins {
		keys.Insert(j.key)
	}
	for _, s := range r.spreads {
		keys.Insert(s.key)
	}
	return keys
}

// refusal says why the pod may not go to a node; empty if it may.
func (r *rules) refusal(node *corev1.Node) string {
	switch short := r.shortage(); {
	case short != "":
		return "Insufficient " + string(short)
	case !r.tolerates(node):
		return "node(s) were unschedulable, or had an untolerated taint"
	case !r.selects(node):
		return "node(s) didn't match Pod's node affinity/selector"
	}
	for _, key := range sets.List(r.topologyKeys().Insert(corev1.LabelTopologyZone)) {
		if why := r.refusalOfLabel(key, node.Labels); why != "" {
			return why
		}
	}
	return ""
}

// refusalOfLabel is the part of refusal that rests on other pods and on volumes. Each such rule looks at one label.
func (r *rules) refusalOfLabel(key string, labels map[string]string) string {
	value, has := labels[key]
	switch {
	case key == corev1.LabelTopologyZone && slices.ContainsFunc(r.zones, func(zone string) bool { return zone != value }):
		return "node(s) had volume node affinity conflict"
	case has && r.barred[key].Has(value):
		return "node(s) didn't match pod anti-affinity rules"
	case slices.ContainsFunc(r.joins, func(j join) bool {
		return j.key == key && (!has || j.values != nil && !j.values.Has(value))
	}):
		return "node(s) didn't match pod affinity rules"
	case slices.ContainsFunc(r.spreads, func(s spread) bool { return s.key == key && (!has || s.full.Has(value)) }):
		return "node(s) didn't match pod topology spread constraints"
	}
	return ""
}

func (r *rules) selects(node *corev1.Node) bool {
	matches, _ := r.required.Match(node) // a term that cannot be parsed matches nothing
	return matches
}

func (r *rules) tolerates(node *corev1.Node) bool {
	taints := node.Spec.Taints
	if node.Spec.Unschedulable {
		taints = append(slices.Clip(taints),
			corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	return !slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!slices.ContainsFunc(r.pod.Spec.Tolerations, func(t corev1.Toleration) bool {
				return t.ToleratesTaint(logr.Discard(), &taint, false)
			})
	})
}

// shortage names a resource of which the pod asks for more than a node has.
func (r *rules) shortage() corev1.ResourceName {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		var sum resource.Quantity
		for i := range r.pod.Spec.Containers {
			sum.Add(r.pod.Spec.Containers[i].Resources.Requests[name])
		}
		if sum.Cmp(capacity[name]) > 0 {
			return name
		}
	}
	return ""
}

// load counts the other pods by the value of a label of their nodes.
func (r *rules) load(key string) map[string]int {
	load := map[string]int{}
	for _, other := range r.others {
		load[r.cluster.nodes[other.node].Labels[key]]++
	}
	return load
}
