package convergence

import (
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/imageref"
	"github.com/seatrial/seatrial/scenarios"
)

// wrongRevision asks for new pods only where a rollout is owed: an operator may keep old pods after other changes.
func wrongRevision(s *model.State) *Difference {
	upgraded := s.Period.Settled && s.Contract.Has(scenarios.RollingUpdate) && s.Period.Upgraded
	newVersion := upgraded && !reflect.DeepEqual(s.Resource.Version(), s.Period.Version)
	oldVersion := fmt.Sprint(s.Period.Version)
	for m := range placed(s) {
		// Another group may run another program, with a version of its own.
		owed := newVersion && (m.Group() == s.Members.Groups[0] || hasVersion(m.SettledPod, oldVersion))
		if m.Set() == nil {
			pod, settled := m.Pod(), m.SettledPod
			if owed && settled != nil && slices.Equal(imagesOf(pod), imagesOf(settled)) &&
				(pod.UID == settled.UID || hasVersion(pod, oldVersion)) {
				return differs("old-revision", "%s still runs the old version.", m.Name)
			}
			continue
		}
		set := m.Set().Object
		strategy := set.Spec.UpdateStrategy
		rolls := strategy.Type != appsv1.OnDeleteStatefulSetStrategyType &&
			(strategy.RollingUpdate == nil || ptr.Deref(strategy.RollingUpdate.Partition, 0) == 0)
		switch {
		case set.Status.ObservedGeneration < set.Generation:
			return differs("spec-unobserved", "The controller has not seen the newest spec of StatefulSet %s.", set.Name)
		case owed && set.Status.UpdateRevision == s.Period.Revisions[set.Name]:
			return differs("old-template", "The new version never reached the pod template of StatefulSet %s.", set.Name)
		case (upgraded || rolls) && m.Pod().Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision:
			return differs("old-revision", "%s still runs an old revision.", m.Name)
		}
	}
	return nil
}

func imagesOf(pod *corev1.Pod) (images []string) {
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		images = append(images, c.Image)
	}
	return images
}

func hasVersion(pod *corev1.Pod, version string) bool {
	return pod != nil && slices.ContainsFunc(imagesOf(pod), func(image string) bool {
		return imageref.HasVersion(image, version)
	})
}

// wrongVolume asks the first group's claims to grow, and those of another group if any of them has.
func wrongVolume(s *model.State) *Difference {
	if !s.Contract.Has(scenarios.VolumeResize) || !s.Resource.Grown {
		return nil
	}
	size := func(claim *corev1.PersistentVolumeClaim) *resource.Quantity {
		return claim.Spec.Resources.Requests.Storage()
	}
	grew := func(claim *corev1.PersistentVolumeClaim) bool {
		return size(claim).Value() > s.Period.Outgrown[claim.UID]
	}
	// A template is the nth claim of each member of a StatefulSet, or of a group of bare Pods.
	type template struct {
		group *model.Group
		set   *model.Set
		n     int
	}
	largest, grows := map[template]int64{}, map[*model.Group]bool{s.Members.Groups[0]: true}
	for m := range placed(s) {
		grows[m.Group()] = grows[m.Group()] || slices.ContainsFunc(m.Claims(), func(c *corev1.PersistentVolumeClaim) bool {
			return grew(c) && s.Period.Outgrown[c.UID] > 0
		})
	}
	for m := range placed(s) {
		claims := m.Claims()
		if grows[m.Group()] && len(claims) > 0 && !slices.ContainsFunc(claims, grew) {
			return differs("claim-not-grown", "The claim %s never grew; it still asks for %s.", claims[0].Name, size(claims[0]))
		}
		// Members come in order, so a later one is held to the size that the first have reached.
		for n, claim := range claims {
			key := template{m.Group(), m.Set(), n}
			if size(claim).Value() < largest[key] {
				return differs("claim-smaller", "The claim %s asks for only %s, less than the other members'.",
					claim.Name, size(claim))
			}
			largest[key] = size(claim).Value()
		}
	}
	return nil
}
