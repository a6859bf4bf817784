package controllers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	setName = "db"

	ordered  = appsv1.OrderedReadyPodManagement
	parallel = appsv1.ParallelPodManagement

	retained = appsv1.RetainPersistentVolumeClaimRetentionPolicyType
	deleted  = appsv1.DeletePersistentVolumeClaimRetentionPolicyType

	background = metav1.DeletePropagationBackground
	foreground = metav1.DeletePropagationForeground
	orphan     = metav1.DeletePropagationOrphan
)

// step is one act of a user or a node. It may fail, or do nothing, so any part of a sequence is a sequence.
type step struct {
	name string
	do   func(stage) error
	// until is what the passing of time is to bring about, with no event to announce it.
	until func(*appsv1.StatefulSet) bool
	// want is what a rule says of the state that follows.
	want []types.GomegaMatcher
}

func (s step) gives(want ...types.GomegaMatcher) step {
	s.want = want
	return s
}

type sequence []step

func (q sequence) String() string {
	var text strings.Builder
	for i, s := range q {
		fmt.Fprintf(&text, "%3d  %s\n", i+1, s.name)
	}
	return text.String()
}

// stage is a namespace at rest, on either side.
type stage struct {
	ctx       context.Context
	api       kube.API
	namespace string
	state     state
}

func (s stage) ref(kind schema.GroupVersionKind, name string) kube.Ref {
	return kube.Ref{Kind: kind, Namespace: s.namespace, Name: name}
}

func (s stage) create(obj kube.Object) error {
	obj.SetNamespace(s.namespace)
	_, err := s.api.Create(s.ctx, obj)
	return err
}

func (s stage) patch(kind schema.GroupVersionKind, name, subresource, patch string) error {
	_, err := s.api.Patch(s.ctx, s.ref(kind, name), subresource, []byte(patch))
	return err
}

func podName(ordinal int) string   { return kube.PodName(setName, ordinal) }
func claimName(ordinal int) string { return "data-" + podName(ordinal) }

func selected() map[string]string { return map[string]string{"app": setName} }

func claimSpec() corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("2Gi")},
		},
	}
}

// newSet has the image "a", and a claim template for each name.
func newSet(name string, policy appsv1.PodManagementPolicyType, replicas int, claims ...string) *appsv1.StatefulSet {
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{"note": "of the set"}},
		Spec: appsv1.StatefulSetSpec{
			Replicas: ptr.To(int32(replicas)), PodManagementPolicy: policy, ServiceName: "peers",
			Selector: &metav1.LabelSelector{MatchLabels: selected()},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": setName, "tier": "storage"},
					Annotations: map[string]string{"note": "of the pod"}},
				Spec: corev1.PodSpec{
					Containers: []corev1.Container{{Name: "main", Image: "a"}},
					Volumes:    []corev1.Volume{{Name: "scratch"}},
				},
			},
		},
	}
	for _, claim := range claims {
		set.Spec.VolumeClaimTemplates = append(set.Spec.VolumeClaimTemplates, corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: claim, Labels: map[string]string{"use": claim}}, Spec: claimSpec(),
		})
	}
	return set
}

func create(policy appsv1.PodManagementPolicyType, replicas int, claims ...string) step {
	return step{
		name: fmt.Sprintf("create the set: %s, %d replicas, claims %v", policy, replicas, claims),
		do:   func(s stage) error { return s.create(newSet(setName, policy, replicas, claims...)) },
	}
}

func deleteSet(mode metav1.DeletionPropagation) step {
	return step{name: "delete the set: " + string(mode), do: func(s stage) error {
		return s.api.Delete(s.ctx, s.ref(kube.StatefulSetKind, setName), metav1.DeleteOptions{PropagationPolicy: &mode})
	}}
}

// change merges fields, given as JSON, into the set's spec.
func change(format string, args ...any) step {
	fields := fmt.Sprintf(format, args...)
	return step{name: "set " + fields, do: func(s stage) error {
		return s.patch(kube.StatefulSetKind, setName, "", `{"spec":{`+fields+`}}`)
	}}
}

func scale(replicas int) step    { return change(`"replicas":%d`, replicas) }
func startAt(ordinal int) step   { return change(`"ordinals":{"start":%d}`, ordinal) }
func minReady(seconds int) step  { return change(`"minReadySeconds":%d`, seconds) }
func historyLimit(kept int) step { return change(`"revisionHistoryLimit":%d`, kept) }

func image(name string) step {
	s := change(`"template":{"spec":{"containers":[{"name":"main","image":%q}]}}`, name)
	s.name = "set the image to " + name
	return s
}

func strategy(kind appsv1.StatefulSetUpdateStrategyType, rolling string) step {
	return change(`"updateStrategy":{"type":%q,"rollingUpdate":%s}`, kind, rolling)
}

func onDelete() step    { return strategy(appsv1.OnDeleteStatefulSetStrategyType, "null") }
func bareRolling() step { return strategy(appsv1.RollingUpdateStatefulSetStrategyType, "null") }

func partition(offset int) step {
	return strategy(appsv1.RollingUpdateStatefulSetStrategyType, fmt.Sprintf(`{"partition":%d}`, offset))
}

// maxUnavailable takes JSON: a number, or a percentage in quotes.
func maxUnavailable(value string) step {
	return strategy(appsv1.RollingUpdateStatefulSetStrategyType, `{"maxUnavailable":`+value+`}`)
}

func retention(whenScaled, whenDeleted appsv1.PersistentVolumeClaimRetentionPolicyType) step {
	return change(`"persistentVolumeClaimRetentionPolicy":{"whenScaled":%q,"whenDeleted":%q}`, whenScaled, whenDeleted)
}

func deletion(kind schema.GroupVersionKind, name string) step {
	return step{name: "delete " + name, do: func(s stage) error {
		return s.api.Delete(s.ctx, s.ref(kind, name), metav1.DeleteOptions{})
	}}
}

func deletePod(ordinal int) step   { return deletion(kube.PodKind, podName(ordinal)) }
func deleteClaim(ordinal int) step { return deletion(kube.ClaimKind, claimName(ordinal)) }

// label takes JSON: a string in quotes, or null.
func label(ordinal int, key, value string) step {
	return step{name: fmt.Sprintf("label %s %s=%s", podName(ordinal), key, value), do: func(s stage) error {
		return s.patch(kube.PodKind, podName(ordinal), "", fmt.Sprintf(`{"metadata":{"labels":{%q:%s}}}`, key, value))
	}}
}

const (
	protection = "kubernetes.io/pvc-protection"
	backup     = "example.com/backup"
)

// stickClaim leaves a claim terminating until freeClaim. It makes the claim if there is none.
func stickClaim(ordinal int) step {
	name := claimName(ordinal)
	return step{name: "delete " + name + ", with a finalizer", do: func(s stage) (err error) {
		if s.state.claim(ordinal) == nil {
			err = s.create(&corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name, Finalizers: []string{backup}},
				Spec: claimSpec()})
		} else {
			err = s.patch(kube.ClaimKind, name, "", fmt.Sprintf(`{"metadata":{"finalizers":[%q,%q]}}`, backup, protection))
		}
		if err != nil {
			return err
		}
		return deleteClaim(ordinal).do(s)
	}}
}

func freeClaim(ordinal int) step {
	return step{name: "take the finalizer off " + claimName(ordinal), do: func(s stage) error {
		left := "null"
		if claim := s.state.claim(ordinal); claim != nil && slices.Contains(claim.Finalizers, protection) {
			left = `["` + protection + `"]`
		}
		return s.patch(kube.ClaimKind, claimName(ordinal), "", `{"metadata":{"finalizers":`+left+`}}`)
	}}
}

func resizeClaim(ordinal int, size string) step {
	return step{name: "resize " + claimName(ordinal) + " to " + size, do: func(s stage) error {
		return s.patch(kube.ClaimKind, claimName(ordinal), "",
			fmt.Sprintf(`{"spec":{"resources":{"requests":{"storage":%q}}}}`, size))
	}}
}

func createClassless(ordinal int) step {
	return step{name: "create " + claimName(ordinal) + " with no storage class", do: func(s stage) error {
		claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: claimName(ordinal)}, Spec: claimSpec()}
		claim.Spec.StorageClassName = ptr.To("")
		return s.create(claim)
	}}
}

func forbidDisruption() step {
	return step{name: "create a budget that allows no disruption", do: func(s stage) error {
		return s.create(&policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Name: setName},
			Spec: policyv1.PodDisruptionBudgetSpec{MaxUnavailable: ptr.To(intstr.FromInt32(0)),
				Selector: &metav1.LabelSelector{MatchLabels: selected()}},
		})
	}}
}
