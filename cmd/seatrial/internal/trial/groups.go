package trial

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/sim/trace"
)

// workloadOf names the workload that a pod is from. Bare Pods are taken together.
func workloadOf(pod *corev1.Pod) string {
	switch owner := ownerOf(pod); owner.Kind {
	case "ReplicaSet":
		return strings.TrimSuffix(owner.Name, "-"+pod.Labels["pod-template-hash"])
	case "StatefulSet":
		return owner.Name
	}
	return "pods"
}

func byWorkload(pods []*corev1.Pod) map[string][]*corev1.Pod {
	all := map[string][]*corev1.Pod{}
	for _, pod := range pods {
		all[workloadOf(pod)] = append(all[workloadOf(pod)], pod)
	}
	return all
}

// findGroups writes groups, unless the size counts every pod and seatrial finds those by itself.
func (t *trial) findGroups() {
	sample, pods := &t.draft.Sample, t.growth.at(1).pods
	sample.ReplicasWhy, sample.OtherSizes = "Seen", nil
	groups, complete := groupsIn(t.growth, *sample)
	switch {
	case len(groups) == 1 && !groups[0].Stateless && len(pods) == large:
		sample.Pools, t.draft.Seen.Groups = nil, nil
		return
	case !complete || len(t.growth.counted()) != large:
		t.miss("a size of %d gives %s; write groups or members.selector, as docs/guides/shapes.md shows",
			large, english.Plural(len(pods), "pod", ""))
		return
	}
	t.draft.Seen.Groups = groups
	// Pools hold one body of data. Other groups are separate programs, and an operator may restart them side by side.
	if len(sample.Pools) == 0 && len(groups) > 1 {
		t.draft.Seen.Budget = len(groups)
		for i := range groups {
			groups[i].Budget = new(1)
		}
	}
	t.say("its pods fall in " + english.Plural(len(groups), "group", ""))
}

// groupsIn has the group that the size counts, and then one for each other workload of a growth.
// It reports whether every group that needs a selector has one.
func groupsIn(growth *sight, sample scaffold.Sample) (groups []contract.Group, complete bool) {
	pods, counted, namespace := growth.at(1).pods, growth.counted(), growth.Trace.Header.Namespace
	main := contract.Group{Name: "main", Replicas: sample.Replicas}
	// A Deployment's pods with no claims are members only if a selector picks them.
	if len(counted) > 0 && !slices.ContainsFunc(counted, keepsData) {
		main.Stateless, main.Selector = true, selectorOf(counted, pods, namespace)
	}
	groups, complete = []contract.Group{main}, !main.Stateless || main.Selector != nil
	sizes, workloads := maps.Clone(sample.Sizes), byWorkload(pods)
	delete(sizes, sample.Replicas)
	for _, name := range slices.Sorted(maps.Keys(workloads)) {
		own := workloads[name]
		if slices.Contains(counted, own[0]) {
			continue
		}
		g := contract.Group{
			Name: name, Replicas: sizeOf(name, len(own), sizes), Selector: selectorOf(own, pods, namespace),
			Stateless: ownerOf(own[0]).Kind == "ReplicaSet",
		}
		// That a field has the right value does not show that it moves these pods, unless it is a pool's.
		g.Fixed = g.Scales() && !slices.Contains(sample.Pools, g.Replicas)
		delete(sizes, g.Replicas)
		groups, complete = append(groups, g), complete && g.Selector != nil
	}
	return groups, complete
}

// groupRemedies let a Deployment's pods answer, since only members do.
func (t *trial) groupRemedies() []remedy {
	return []remedy{{what: "made members of the pods that it calls", opens: true,
		apply: func(d *scaffold.Draft, s *sight) (complete bool) {
			if !slices.ContainsFunc(s.calls, func(c trace.Call) bool {
				return c.NoBackend && slices.ContainsFunc(s.at(1).pods, func(pod *corev1.Pod) bool { return pod.Name == c.Pod })
			}) {
				return false
			}
			d.Seen.Groups, complete = groupsIn(s, d.Sample)
			return complete
		}}}
}

// isOfOtherGroup reports whether a pod belongs to a group after the first.
func (t *trial) isOfOtherGroup(pod *corev1.Pod) bool {
	groups := t.draft.Seen.Groups
	return slices.ContainsFunc(groups[min(1, len(groups)):], func(g contract.Group) bool {
		return labels.SelectorFromSet(g.Selector).Matches(labels.Set(pod.Labels))
	})
}

func keepsData(pod *corev1.Pod) bool {
	return ownerOf(pod).Kind != "ReplicaSet" ||
		slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil })
}

var pathWord = regexp.MustCompile(`[-\w]+`)

// sizeOf returns the field with that value whose path has a part of the workload's name, or else the number itself.
func sizeOf(workload string, pods int, sizes map[string]int) string {
	for _, path := range slices.Sorted(maps.Keys(sizes)) {
		words := pathWord.FindAllString(strings.ToLower(path), -1)
		if sizes[path] == pods && len(words) > 2 && strings.Contains(workload+"-", "-"+words[len(words)-2]+"-") {
			return path
		}
	}
	return strconv.Itoa(pods)
}

// passing matches the labels whose values a rollout or a failover changes.
var passing = regexp.MustCompile(`hash|revision|version|pod-name|pod-index|generation|^role$`)

// selectorOf returns a label that some pods have and no others; nil if there is none.
func selectorOf(own, all []*corev1.Pod, namespace string) map[string]string {
	for _, key := range slices.Sorted(maps.Keys(own[0].Labels)) {
		value := own[0].Labels[key]
		differs := func(pod *corev1.Pod) bool {
			have, has := pod.Labels[key]
			return (has && have == value) != slices.Contains(own, pod)
		}
		if !passing.MatchString(key) && !strings.Contains(value, namespace) && !slices.ContainsFunc(all, differs) {
			return map[string]string{key: value}
		}
	}
	return nil
}
