package trial

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/contract"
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

// findGroups gives a group to each workload whose pods the size does not count.
func (t *trial) findGroups() {
	sample, pods := &t.draft.Sample, t.growth.at(1).pods
	main, counted := contract.Group{Name: "main", Replicas: sample.Replicas}, t.growth.counted()
	// A Deployment's pods with no claims are members only if a selector picks them.
	if main.Stateless = !slices.ContainsFunc(counted, keepsData); main.Stateless {
		main.Selector = selectorOf(counted, pods, t.growth.Trace.Header.Namespace)
	}
	if sample.ReplicasWhy, sample.OtherSizes = "Seen", nil; len(pods) == large && !main.Stateless {
		sample.Pools = nil
		return
	}
	before, after := byWorkload(t.growth.at(0).pods), byWorkload(pods)
	groups, sizes := []contract.Group{main}, maps.Clone(sample.Sizes)
	delete(sizes, sample.Replicas)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		own := after[name]
		if len(own) != len(before[name]) {
			continue
		}
		g := contract.Group{
			Name: name, Replicas: sizeOf(name, len(own), sizes),
			Selector:  selectorOf(own, pods, t.growth.Trace.Header.Namespace),
			Stateless: ownerOf(own[0]).Kind == "ReplicaSet",
		}
		// That a field has the right value does not show that it moves these pods, unless it is a pool's.
		g.Fixed = g.Scales() && !slices.Contains(sample.Pools, g.Replicas)
		delete(sizes, g.Replicas)
		groups = append(groups, g)
	}
	if len(counted) != large || main.Stateless && main.Selector == nil ||
		slices.ContainsFunc(groups[1:], func(g contract.Group) bool { return g.Selector == nil }) {
		t.miss("a size of %d gives %s; write groups or members.selector, as docs/guides/shapes.md shows",
			large, english.Plural(len(pods), "pod", ""))
		return
	}
	t.draft.Seen.Groups = groups
	t.say("its pods fall in " + english.Plural(len(groups), "group", ""))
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
