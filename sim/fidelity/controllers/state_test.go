package controllers_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/diff"

	"github.com/seatrial/seatrial/internal/kube"
)

// state is the objects of a namespace at rest, by kind and name.
type state map[string]kube.Object

// moment is all that is compared after a step.
type moment struct {
	state
	// Refusal is the server's reason, if it turned the step down.
	Refusal metav1.StatusReason
	err     error
	// First is the first status that was written for a new spec.
	First *appsv1.StatefulSetStatus
}

// difference is empty if the two agree.
func difference(actual, model moment) string {
	var text strings.Builder
	if actual.Refusal != model.Refusal || (actual.err == nil) != (model.err == nil) {
		fmt.Fprintf(&text, "the step's error:\n- %v\n+ %v\n", actual.err, model.err)
	}
	if !equality.Semantic.DeepEqual(actual.First, model.First) {
		fmt.Fprintf(&text, "the first status:\n%s", diff.Diff(actual.First, model.First))
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(actual.state)), maps.Keys(model.state))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		switch a, b := actual.state[name], model.state[name]; {
		case a == nil:
			fmt.Fprintf(&text, "only the model has %s\n", name)
		case b == nil:
			fmt.Fprintf(&text, "only Kubernetes has %s\n", name)
		case !equality.Semantic.DeepEqual(a, b):
			fmt.Fprintf(&text, "%s:\n%s", name, diff.Diff(a, b))
		}
	}
	return text.String()
}

func named[T kube.Object](s state, kind, name string) T {
	obj, _ := s[kube.Ref{Kind: schema.GroupVersionKind{Kind: kind}, Name: name}.String()].(T)
	return obj
}

func (s state) set() *appsv1.StatefulSet {
	return named[*appsv1.StatefulSet](s, kube.StatefulSetKind.Kind, setName)
}

func (s state) pod(ordinal int) *corev1.Pod {
	return named[*corev1.Pod](s, kube.PodKind.Kind, podName(ordinal))
}

func (s state) claim(ordinal int) *corev1.PersistentVolumeClaim {
	return named[*corev1.PersistentVolumeClaim](s, kube.ClaimKind.Kind, claimName(ordinal))
}

func all[T kube.Object](s state) (objects []T) {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if obj, ok := s[name].(T); ok {
			objects = append(objects, obj)
		}
	}
	return objects
}

func ordinalOf(obj kube.Object) int {
	_, ordinal, _ := kube.SplitOrdinal(obj.GetName())
	return ordinal
}

// word returns the text, after a space, if it applies.
func word(applies bool, text string) string {
	if applies {
		return " " + text
	}
	return ""
}

func words[T kube.Object](s state, describe func(T) string) string {
	var parts []string
	for _, obj := range all[T](s) {
		parts = append(parts, describe(obj))
	}
	return strings.Join(parts, ", ")
}

// Pods gives each pod's ordinal and image, and what is amiss with it: "0a, 1b pending".
func (s state) Pods() string {
	return words(s, func(pod *corev1.Pod) string {
		return fmt.Sprint(ordinalOf(pod), pod.Spec.Containers[0].Image) +
			word(pod.Status.Phase == corev1.PodPending, "pending") + word(kube.PodFinished(pod), "finished") +
			word(pod.Status.Phase == corev1.PodRunning && !kube.PodReady(pod), "unready") +
			word(kube.Terminating(pod), "terminating") + word(len(pod.OwnerReferences) == 0, "orphan")
	})
}

// Claims gives each claim's name and the kind of its owner.
func (s state) Claims() string {
	return words(s, func(claim *corev1.PersistentVolumeClaim) string {
		text := claim.Name + word(kube.Terminating(claim), "terminating")
		for _, owner := range claim.OwnerReferences {
			text += " of " + owner.Kind
		}
		return text
	})
}

// Revisions gives each revision's image and number, by number: "b2, a3".
func (s state) Revisions() string {
	revisions := all[*appsv1.ControllerRevision](s)
	slices.SortFunc(revisions, func(a, b *appsv1.ControllerRevision) int { return int(a.Revision - b.Revision) })
	parts := make([]string, len(revisions))
	for i, revision := range revisions {
		parts[i] = fmt.Sprint(s.imageOf(revision.Name), revision.Revision) +
			word(len(revision.OwnerReferences) == 0, "orphan")
	}
	return strings.Join(parts, ", ")
}

func (s state) imageOf(name string) string {
	revision := named[*appsv1.ControllerRevision](s, kube.RevisionKind.Kind, name)
	if revision == nil {
		return "none"
	}
	_, rest, _ := strings.Cut(string(revision.Data.Raw), `"image":"`)
	image, _, _ := strings.Cut(rest, `"`)
	return image
}

// Status gives the set's counters, and the images of its current and its update revision.
func (s state) Status() string {
	if s.set() == nil {
		return "no set"
	}
	return s.describe(&s.set().Status)
}

// FirstStatus is Status for the first that was written for a new spec.
func (m moment) FirstStatus() string { return m.describe(m.First) }

func (s state) describe(status *appsv1.StatefulSetStatus) string {
	return fmt.Sprintf("%d pods, %d current, %d updated, %d ready, %d available, %s to %s", status.Replicas,
		status.CurrentReplicas,
		status.UpdatedReplicas, status.ReadyReplicas, status.AvailableReplicas, s.imageOf(status.CurrentRevision),
		s.imageOf(status.UpdateRevision))
}

func (s state) String() string {
	return fmt.Sprintf("pods: %s; claims: %s; revisions: %s; status: %s", s.Pods(), s.Claims(), s.Revisions(), s.Status())
}
