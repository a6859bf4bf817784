package statefulset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const (
	hashLabel           = "controller.kubernetes.io/hash"
	maxPrefix           = 223
	defaultHistoryLimit = 10
)

// Spec holds what is costly to work out from a set's spec, and so is kept between syncs.
type Spec struct {
	selector labels.Selector
	// patch is the pod template as a revision holds it.
	patch []byte
}

// Digest works out a set's Spec.
func Digest(set *appsv1.StatefulSet) (Spec, error) {
	selector, err := metav1.LabelSelectorAsSelector(set.Spec.Selector)
	if err != nil {
		return Spec{}, fmt.Errorf("reading the selector: %w", err)
	}
	// Going through a map sorts the keys, which gives revisions the names that Kubernetes gives them.
	template, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&set.Spec.Template)
	if err != nil {
		return Spec{}, fmt.Errorf("reading the pod template: %w", err)
	}
	template["$patch"] = "replace"
	patch, err := json.Marshal(map[string]any{"spec": map[string]any{"template": template}})
	return Spec{selector: selector, patch: patch}, err
}

func (s *sync) selects(obj kube.Object) bool {
	return s.Spec.selector.Matches(labels.Set(obj.GetLabels()))
}

func (s *sync) chooseRevisions() {
	s.collisions = ptr.Deref(s.Set.Status.CollisionCount, 0)
	next := int64(1)
	if len(s.history) > 0 {
		next = s.history[len(s.history)-1].Revision + 1
	}
	switch s.update = s.matchingRevision(); {
	case s.update == nil:
		s.update = s.newRevision(next)
	case s.update.Revision < next-1:
		s.update = s.update.DeepCopy()
		s.update.Revision = next
		s.do(control.Update(s.update, ""))
	}
	if s.current = named(s.history, s.Set.Status.CurrentRevision); s.current == nil {
		s.current = s.update
	}
}

func (s *sync) matchingRevision() *appsv1.ControllerRevision {
	for _, revision := range slices.Backward(s.history) {
		if bytes.Equal(revision.Data.Raw, s.Spec.patch) {
			return revision
		}
	}
	// Another serialisation of the same template is no reason for a rollout.
	for _, revision := range slices.Backward(s.history) {
		if equality.Semantic.DeepEqual(templateIn(revision), &s.Set.Spec.Template) {
			return revision
		}
	}
	return nil
}

func (s *sync) newRevision(number int64) *appsv1.ControllerRevision {
	for ; ; s.collisions++ {
		sum := fnv.New32()
		sum.Write(s.Spec.patch)
		sum.Write(strconv.AppendInt(nil, int64(s.collisions), 10))
		hash := rand.SafeEncodeString(strconv.FormatUint(uint64(sum.Sum32()), 10))
		name := s.Set.Name[:min(len(s.Set.Name), maxPrefix)] + "-" + hash

		if other := named(s.Revisions, name); other != nil {
			if bytes.Equal(other.Data.Raw, s.Spec.patch) {
				return other // an earlier set of this name left it, and it serves until it is collected
			}
			continue
		}
		revision := &appsv1.ControllerRevision{
			ObjectMeta: metav1.ObjectMeta{
				Name: name, Namespace: s.Set.Namespace,
				Labels:          labels.Merge(s.Set.Spec.Template.Labels, labels.Set{hashLabel: hash}),
				Annotations:     maps.Clone(s.Set.Annotations),
				OwnerReferences: []metav1.OwnerReference{controlledBy(s.Set)},
			},
			Data:     runtime.RawExtension{Raw: s.Spec.patch},
			Revision: number,
		}
		s.do(control.Create(revision))
		return revision
	}
}

// forgetRevisions deletes the oldest unused revisions beyond the set's limit.
func (s *sync) forgetRevisions() {
	limit := int(ptr.Deref(s.Set.Spec.RevisionHistoryLimit, defaultHistoryLimit))
	if limit < 0 || len(s.history) <= limit {
		return
	}
	used := map[string]bool{s.current.Name: true, s.update.Name: true}
	for _, pod := range s.pods {
		used[revisionOf(pod)] = true
	}
	unused := slices.DeleteFunc(slices.Clone(s.history), func(r *appsv1.ControllerRevision) bool {
		return used[r.Name] || kube.Terminating(r)
	})
	for _, revision := range unused[:max(0, len(unused)-limit)] {
		s.do(control.Delete(revision, metav1.DeleteOptions{}))
	}
}

// templateIn returns nil for a revision that holds no template.
func templateIn(revision *appsv1.ControllerRevision) *corev1.PodTemplateSpec {
	var patch struct {
		Spec struct {
			Template *corev1.PodTemplateSpec `json:"template"`
		} `json:"spec"`
	}
	if err := json.Unmarshal(revision.Data.Raw, &patch); err != nil {
		return nil
	}
	return patch.Spec.Template
}

func named(revisions []*appsv1.ControllerRevision, name string) *appsv1.ControllerRevision {
	for _, revision := range revisions {
		if revision.Name == name {
			return revision
		}
	}
	return nil
}

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }
