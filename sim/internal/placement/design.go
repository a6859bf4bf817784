package placement

import (
	"maps"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// NoSuchNode is the one label that no node ever gets, so that a pod which asks for it stays pending.
const NoSuchNode = "seatrial.dev/no-such-node"

// firstDomains is how many zones there are until a pod needs more. Racks and the like are as many.
const firstDomains = 3

// usual has the labels that are the same on every node, unless a pod asks for another value.
var usual = map[string]string{
	corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64", corev1.LabelTopologyRegion: "region-1",
	corev1.LabelInstanceTypeStable: "simulated",
}

// wishes are what a pod asks of a node's labels, by key.
type wishes map[string][]corev1.NodeSelectorRequirement

// alternatives returns one set of wishes for each term of a pod's node affinity, and at least one.
func alternatives(pod *corev1.Pod) (all []wishes) {
	terms := []corev1.NodeSelectorTerm{{}}
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		if required := a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil &&
			len(required.NodeSelectorTerms) > 0 {
			terms = required.NodeSelectorTerms
		}
	}
	for _, t := range terms {
		w := wishes{}
		for key, value := range pod.Spec.NodeSelector {
			w[key] = []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}}
		}
		for _, requirement := range t.MatchExpressions {
			w[requirement.Key] = append(w[requirement.Key], requirement)
		}
		all = append(all, w)
	}
	return all
}

// design returns the new node that comes nearest to the wishes and the rules. It may still not fit.
// Each wish and each rule looks at one label, so the labels can be chosen one by one.
func (c *Cluster) design(name string, wanted wishes, all []*rules) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{}}}
	topology := all[0].topologyKeys().Insert(corev1.LabelTopologyZone, corev1.LabelHostname)
	for key := range topology.Union(sets.KeySet(wanted)).Union(sets.KeySet(usual)).Delete(NoSuchNode) {
		_, everyNodeHasIt := usual[key]
		if !everyNodeHasIt && !topology.Has(key) && wanted.allow(key, nil) {
			continue
		}
		for _, value := range c.candidates(name, key, wanted[key], all[0]) {
			label := map[string]string{key: value}
			if !wanted.allow(key, label) {
				continue
			}
			// A value that only the wishes allow is kept too, so that the refusal names the rule in the way.
			node.Labels[key] = value
			if !slices.ContainsFunc(all, func(r *rules) bool { return r.refusalOfLabel(key, label) != "" }) {
				break
			}
		}
	}
	return node
}

func (w wishes) allow(key string, labels map[string]string) bool {
	if len(w[key]) == 0 {
		return true
	}
	selector, err := nodeaffinity.NewNodeSelector(&corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: w[key]}},
	})
	return err == nil && selector.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}})
}

// candidates returns values for a label of a new node, the best first.
func (c *Cluster) candidates(name, key string, wanted []corev1.NodeSelectorRequirement, r *rules) []string {
	values := askedFor(wanted)
	if key == corev1.LabelHostname && len(values) == 0 {
		return []string{name}
	}
	if value, ok := usual[key]; ok && len(values) == 0 && len(wanted) == 0 && !r.topologyKeys().Has(key) {
		return []string{value}
	}
	inUse := map[string]bool{}
	for _, node := range c.nodes {
		if value, ok := node.Labels[key]; ok {
			inUse[value] = true
		}
	}
	if key == corev1.LabelHostname {
		return slices.DeleteFunc(values, func(host string) bool { return inUse[host] })
	}
	var fresh []string
	if len(values) == 0 {
		values, fresh = domains(key, inUse)
	}
	load := r.load(key)
	slices.SortStableFunc(values, func(a, b string) int { return load[a] - load[b] })
	return append(values, fresh...)
}

// askedFor returns the values that requirements name, or that lie just within their bounds.
func askedFor(wanted []corev1.NodeSelectorRequirement) (values []string) {
	for _, requirement := range wanted {
		for _, value := range requirement.Values {
			bound, _ := strconv.ParseInt(value, 10, 64) // what is no number matches nothing anyway
			switch requirement.Operator {
			case corev1.NodeSelectorOpIn:
				values = append(values, value)
			case corev1.NodeSelectorOpGt:
				values = append(values, strconv.FormatInt(bound+1, 10))
			case corev1.NodeSelectorOpLt:
				values = append(values, strconv.FormatInt(bound-1, 10))
			default:
			}
		}
	}
	return values
}

// domains returns the values that a label has or may well have, such as zone-1 to zone-3, and one that is new.
func domains(key string, inUse map[string]bool) (known, fresh []string) {
	numbered := func(n int) string {
		const longest = 50 // a value has at most 63 characters
		stem := path.Base(key)
		return stem[:min(len(stem), longest)] + "-" + strconv.Itoa(n)
	}
	if value, ok := usual[key]; ok {
		inUse[value] = true
	} else {
		for n := range firstDomains {
			inUse[numbered(n+1)] = true
		}
	}
	n := 1
	for inUse[numbered(n)] {
		n++
	}
	return slices.Sorted(maps.Keys(inUse)), []string{numbered(n)}
}
