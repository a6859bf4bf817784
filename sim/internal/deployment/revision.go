package deployment

import (
	"encoding/json"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const (
	revisionKey = "deployment.kubernetes.io/revision"
	hashKey     = appsv1.DefaultDeploymentUniqueLabelKey
)

// revise makes sure that the template has a set, and that this set is the newest revision.
func (r rollout) revise() []control.Action {
	d := r.Deployment
	if r.current == nil {
		if d.Spec.Paused {
			return nil
		}
		set := r.newSet()
		if slices.ContainsFunc(r.Sets, func(other *appsv1.ReplicaSet) bool { return other.Name == set.Name }) {
			d = d.DeepCopy()
			d.Status.CollisionCount = new(ptr.Deref(d.Status.CollisionCount, 0) + 1)
			return []control.Action{control.Update(d, "status")}
		}
		return []control.Action{control.Confirm(d), control.Create(r.describe(set))}
	}
	if set := r.describe(r.current.DeepCopy()); !equality.Semantic.DeepEqual(set, r.current) {
		return []control.Action{control.Update(set, "")}
	}
	if revision := r.current.Annotations[revisionKey]; d.Annotations[revisionKey] != revision {
		d = d.DeepCopy()
		metav1.SetMetaDataAnnotation(&d.ObjectMeta, revisionKey, revision)
		// Through the status, an annotation does not move the generation.
		return []control.Action{control.Update(d, "status")}
	}
	return nil
}

func (r rollout) newSet() *appsv1.ReplicaSet {
	d, sum := r.Deployment, fnv.New32a()
	_ = json.NewEncoder(sum).Encode([]any{d.Spec.Template, d.Status.CollisionCount}) // API types always encode
	hash := rand.SafeEncodeString(strconv.FormatUint(uint64(sum.Sum32()), 10))
	template := d.Spec.Template.DeepCopy()
	metav1.SetMetaDataLabel(&template.ObjectMeta, hashKey, hash)
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{
			Name:      d.Name[:min(len(d.Name), validation.DNS1123SubdomainMaxLength-1-len(hash))] + "-" + hash,
			Namespace: d.Namespace, Labels: maps.Clone(template.Labels),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(d, deploymentKind)},
		},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(0)), Template: *template,
			Selector: metav1.CloneSelectorAndAddLabel(d.Spec.Selector, hashKey, hash),
		},
	}
}

// describe gives the current set what it takes from the Deployment, and a revision above all others.
func (r rollout) describe(set *appsv1.ReplicaSet) *appsv1.ReplicaSet {
	revision := max(1, revisionOf(set))
	for _, old := range r.old {
		revision = max(revision, revisionOf(old)+1)
	}
	for key, value := range r.Deployment.Annotations {
		if key != corev1.LastAppliedConfigAnnotation {
			metav1.SetMetaDataAnnotation(&set.ObjectMeta, key, value)
		}
	}
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, revisionKey, strconv.Itoa(revision))
	set.Spec.MinReadySeconds = r.Deployment.Spec.MinReadySeconds
	return set
}

// prune deletes the oldest empty sets beyond the history limit, once the rollout is over.
func (r rollout) prune() []control.Action {
	limit := r.Deployment.Spec.RevisionHistoryLimit
	if limit == nil || !r.complete(r.count()) {
		return nil
	}
	var actions []control.Action
	for _, set := range r.old[:max(0, len(r.old)-max(0, int(*limit)))] {
		if size(set) == 0 && !kube.Terminating(set) {
			actions = append(actions, control.Delete(set, control.Exactly(set)))
		}
	}
	return actions
}

func revisionOf(set *appsv1.ReplicaSet) int {
	revision, _ := strconv.Atoi(set.Annotations[revisionKey]) // a set with none is the oldest
	return revision
}

func sameTemplate(set *appsv1.ReplicaSet, d *appsv1.Deployment) bool {
	have, want := set.Spec.Template, d.Spec.Template
	have.Labels, want.Labels = maps.Clone(have.Labels), maps.Clone(want.Labels)
	delete(have.Labels, hashKey)
	delete(want.Labels, hashKey)
	return equality.Semantic.DeepEqual(have, want)
}
