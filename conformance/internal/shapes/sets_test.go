package shapes

import (
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// layout gives the replicas of each StatefulSet, by the end of its name.
type layout func(*pass) map[string]int

func oneSet(p *pass) map[string]int { return map[string]int{"all": p.Spec.Size} }

// twoRacks grows the smaller rack and shrinks the larger, so that no member has to move.
func twoRacks(p *pass) map[string]int {
	sizes := map[string]int{"a": 0, "b": 0}
	for _, set := range p.sets {
		sizes[set.Labels["pool"]] = int(*set.Spec.Replicas)
	}
	for n := sizes["a"] + sizes["b"]; n != p.Spec.Size; n = sizes["a"] + sizes["b"] {
		switch grows := n < p.Spec.Size; {
		case grows && sizes["a"] <= sizes["b"]:
			sizes["a"]++
		case grows:
			sizes["b"]++
		case sizes["a"] > sizes["b"]:
			sizes["a"]--
		default:
			sizes["b"]--
		}
	}
	return sizes
}

func byPool(p *pass) map[string]int {
	sizes := map[string]int{}
	for _, pool := range p.Spec.Pools {
		sizes[pool.Name] = pool.Count
	}
	return sizes
}

func setEach(p *pass) map[string]int {
	sizes := map[string]int{}
	for i := range p.Spec.Size {
		sizes["m"+strconv.Itoa(i)] = 1
	}
	return sizes
}

// replacingFailed gives up on a member as soon as its pod has crashed, and makes one of a new name.
func replacingFailed(p *pass) map[string]int {
	sizes, next := map[string]int{}, 0
	for _, set := range p.sets {
		serial, _ := strconv.Atoi(set.Labels["pool"][1:])
		sizes[set.Labels["pool"]], next = 1, max(next, serial+1)
	}
	for _, pod := range p.pods {
		if slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.State.Terminated != nil || c.LastTerminationState.Terminated != nil
		}) {
			delete(sizes, pod.Labels["pool"])
		}
	}
	for ; len(sizes) < p.Spec.Size; next++ {
		sizes["m"+strconv.Itoa(next)] = 1
	}
	return sizes
}

func setForEachNode(p *pass) map[string]int {
	sizes := map[string]int{}
	for _, node := range p.Spec.Nodes {
		sizes["n"+strconv.Itoa(node.ID)] = 1
	}
	return sizes
}

func withArbiter(p *pass) map[string]int { return map[string]int{"data": p.Spec.Size, "arbiter": 1} }

// surging has one more member for as long as a wanted one is outdated.
func surging(p *pass) map[string]int {
	wanted := slices.DeleteFunc(slices.Clone(p.pods), func(pod corev1.Pod) bool {
		ordinal, _ := strconv.Atoi(pod.Labels[appsv1.PodIndexLabel])
		return ordinal >= p.Spec.Size
	})
	if slices.ContainsFunc(wanted, func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Image != p.Spec.Image }) {
		return map[string]int{"all": p.Spec.Size + 1}
	}
	return oneSet(p)
}

// sizedByPart reads the size from another object.
func sizedByPart(p *pass) (bool, error) {
	part := &unstructured.Unstructured{}
	part.SetGroupVersionKind(partKind)
	if err := p.Get(p, client.ObjectKey{Name: "sizes"}, part); err != nil {
		return false, err
	}
	size, _, _ := unstructured.NestedInt64(part.Object, "spec", "size")
	p.Spec.Size = int(size)
	return layout(oneSet).keep(p)
}

// keep brings the sets in line, and then rolls their pods one at a time.
func (l layout) keep(p *pass) (ready bool, err error) {
	sizes := l(p)
	if settled, err := p.keepSets(sizes); err != nil || !settled {
		return false, err
	}
	total := 0
	for _, size := range sizes {
		total += size
	}
	return p.roll(p.pods, total)
}

// keepSets reports whether the sets were as they should be, and their controller knows.
func (p *pass) keepSets(sizes map[string]int) (settled bool, err error) {
	settled = true
	for _, set := range p.sets {
		size, wanted := sizes[set.Labels["pool"]]
		template := &set.Spec.Template.Spec
		switch {
		case set.DeletionTimestamp != nil || !p.unowned && !metav1.IsControlledBy(&set, p.object):
			return false, nil
		case !wanted:
			return false, p.Delete(p, &set)
		case int(*set.Spec.Replicas) != size || template.Containers[0].Image != p.Spec.Image:
			set.Spec.Replicas, template.Containers[0].Image = new(int32(size)), p.Spec.Image
			return false, p.Update(p, &set)
		}
		settled = settled && set.Status.ObservedGeneration == set.Generation
	}
	for _, pool := range slices.Sorted(maps.Keys(sizes)) {
		if !slices.ContainsFunc(p.sets, func(set appsv1.StatefulSet) bool { return set.Labels["pool"] == pool }) {
			return false, p.Create(p, p.newSet(pool, sizes[pool]))
		}
	}
	return settled, nil
}

func (p *pass) newSet(pool string, size int) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{ObjectMeta: p.child(p.Name + "-" + pool)}
	set.Labels["pool"] = pool
	set.Spec = appsv1.StatefulSetSpec{
		Replicas: new(int32(size)), Selector: &metav1.LabelSelector{MatchLabels: set.Labels},
		Template:            corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: set.Labels}, Spec: p.podSpec()},
		PodManagementPolicy: appsv1.ParallelPodManagement,
		UpdateStrategy:      appsv1.StatefulSetUpdateStrategy{Type: appsv1.OnDeleteStatefulSetStrategyType},
		VolumeClaimTemplates: []corev1.PersistentVolumeClaim{
			{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: claimSpec()},
		},
	}
	return set
}
