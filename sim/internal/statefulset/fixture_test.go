package statefulset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

var now = time.Date(2000, 1, 1, 12, 0, 0, 0, time.UTC)

// fixture is a set named db. Its revisions are named after their images, a, b and c, and at first it is at rest on a.
type fixture struct {
	State
	claims map[string]*corev1.PersistentVolumeClaim
}

type option func(*fixture)

// build makes a pod of each word, such as "0a" for a ready db-0 on revision a. After
// that may come - for unready, t terminating, p Pending, f Failed, s Succeeded, n newly ready.
func build(replicas int32, pods string, options ...option) *fixture {
	f := &fixture{claims: map[string]*corev1.PersistentVolumeClaim{}}
	f.Claim = func(name string) *corev1.PersistentVolumeClaim { return f.claims[name] }
	f.Set = &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: "db", UID: "db", Generation: 1},
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas, ServiceName: "peers",
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}},
			UpdateStrategy: appsv1.StatefulSetUpdateStrategy{
				Type: "RollingUpdate", RollingUpdate: &appsv1.RollingUpdateStatefulSetStrategy{},
			},
		},
		Status: appsv1.StatefulSetStatus{CurrentRevision: "a"},
	}
	image("a")(f)
	for word := range strings.FieldsSeq(pods) {
		f.Pods = append(f.Pods, f.pod(word))
	}
	for _, apply := range options {
		apply(f)
	}
	return f
}

func (f *fixture) owned(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, UID: types.UID(name), Labels: map[string]string{"app": "db"},
		OwnerReferences: []metav1.OwnerReference{controlledBy(f.Set)}}
}

func (f *fixture) pod(word string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: f.owned("db-" + word[:1]), Status: corev1.PodStatus{Phase: corev1.PodRunning}}
	labelIdentity(pod)
	pod.Labels[appsv1.ControllerRevisionHashLabelKey] = word[1:2]
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue,
		LastTransitionTime: metav1.NewTime(now.Add(-time.Hour))}
	for _, mark := range word[2:] {
		switch mark {
		case 't':
			pod.DeletionTimestamp = &metav1.Time{Time: now}
		case 'n':
			ready.LastTransitionTime.Time = now.Add(-10 * time.Second)
		default:
			ready.Status = corev1.ConditionFalse
			pod.Status.Phase = map[rune]corev1.PodPhase{'-': corev1.PodRunning, 'p': corev1.PodPending, 'f': corev1.PodFailed,
				's': corev1.PodSucceeded}[mark]
		}
	}
	pod.Status.Conditions = []corev1.PodCondition{ready}
	return pod
}

func (f *fixture) plan() []control.Action {
	f.Spec, _ = Digest(f.Set)
	return Plan(f.State, now)
}

// story tells a plan in a line, leaving out the status.
func story(actions []control.Action) string {
	var words []string
	for _, action := range actions {
		if action.Verb == control.Waits {
			words = append(words, fmt.Sprint("wait ", action.Until.Sub(now)))
			continue
		}
		word := fmt.Sprint(action.Verb, " ", action.Object.GetName())
		if pod, ok := action.Object.(*corev1.Pod); ok && action.Verb == control.Creates {
			word += " on " + revisionOf(pod)
			if pod.Spec.Containers[0].Image != revisionOf(pod) {
				word += " with the wrong image"
			}
		}
		if action.Verb == control.SetsOwners {
			word = action.Object.GetName() + " owned by"
			for _, owner := range action.Owners {
				word += " " + owner.Name
			}
			if len(action.Owners) == 0 {
				word += " none"
			}
		}
		if action.Subresource == "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}

// written returns the first object of type T that a plan writes.
func written[T kube.Object](actions []control.Action) (obj T) {
	for _, action := range actions {
		if obj, ok := action.Object.(T); ok {
			return obj
		}
	}
	return obj
}

// image sets the template, and gives it the newest revision if it has none.
func image(name string) option {
	return func(f *fixture) {
		f.Set.Spec.Template = corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": "db"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "db", Image: name}}},
		}
		if named(f.Revisions, name) == nil {
			spec, _ := Digest(f.Set)
			revision := &appsv1.ControllerRevision{ObjectMeta: f.owned(name), Revision: int64(len(f.Revisions) + 1)}
			revision.Data.Raw = spec.patch
			f.Revisions = append(f.Revisions, revision)
		}
	}
}

func parallel(f *fixture) { f.Set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement }
func deleted(f *fixture)  { f.Set.DeletionTimestamp = &metav1.Time{Time: now} }
func minReady(f *fixture) { f.Set.Spec.MinReadySeconds = 30 }
func onDelete(f *fixture) {
	f.Set.Spec.UpdateStrategy = appsv1.StatefulSetUpdateStrategy{Type: "OnDelete"}
}

func on(kubernetes string) option {
	return func(f *fixture) { f.Behaviour = BehaviourOf(version.MustParseGeneric(kubernetes)) }
}

func start(ordinal int32) option {
	return func(f *fixture) { f.Set.Spec.Ordinals = &appsv1.StatefulSetOrdinals{Start: ordinal} }
}

func partition(n int32) option {
	return func(f *fixture) { f.Set.Spec.UpdateStrategy.RollingUpdate.Partition = &n }
}

func maxUnavailable(limit string) option {
	return func(f *fixture) { f.Set.Spec.UpdateStrategy.RollingUpdate.MaxUnavailable = new(intstr.Parse(limit)) }
}

func retention(whenScaled, whenDeleted appsv1.PersistentVolumeClaimRetentionPolicyType) option {
	return func(f *fixture) {
		f.Set.Spec.PersistentVolumeClaimRetentionPolicy = &appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{
			WhenScaled: whenScaled, WhenDeleted: whenDeleted,
		}
	}
}

// claims adds a claim template, which the pods mount, and a claim for each word, such as "0". After that may come
// t for terminating, or its controller: s the set, p the pod, P an earlier pod of that name, x a stranger.
func claims(words string) option {
	return func(f *fixture) {
		f.Set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{ObjectMeta: metav1.ObjectMeta{Name: "data"}}}
		for _, pod := range f.Pods {
			source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data-" + pod.Name}
			pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}}}
		}
		for word := range strings.FieldsSeq(words) {
			claim, pod := &corev1.PersistentVolumeClaim{}, f.pod(word[:1]+"a")
			claim.Name = "data-" + pod.Name
			switch word[1:] {
			case "t":
				claim.DeletionTimestamp = &metav1.Time{Time: now}
			case "s":
				claim.OwnerReferences = slices.Clone(pod.OwnerReferences)
			case "P":
				pod.UID = "earlier"
				fallthrough
			case "p":
				claim.OwnerReferences = []metav1.OwnerReference{controlledBy(pod)}
			case "x":
				claim.OwnerReferences = []metav1.OwnerReference{{Name: "stranger", UID: "stranger", Controller: new(true)}}
			}
			f.claims[claim.Name] = claim
		}
	}
}
