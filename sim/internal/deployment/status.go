package deployment

import (
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/sim/internal/control"
)

// The reasons of the condition Progressing. kubectl reads timedOut.
const (
	underWay = "ReplicaSetUpdated"
	finished = "NewReplicaSetAvailable"
	timedOut = "ProgressDeadlineExceeded"
	paused   = "DeploymentPaused"
)

// count returns the status with its counters brought up to date.
func (r rollout) count() appsv1.DeploymentStatus {
	d := r.Deployment
	status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation, CollisionCount: d.Status.CollisionCount,
		Conditions: slices.Clone(d.Status.Conditions)}
	var asked int32
	for _, set := range r.own {
		asked += size(set)
		status.Replicas += set.Status.Replicas
		status.ReadyReplicas += set.Status.ReadyReplicas
		status.AvailableReplicas += set.Status.AvailableReplicas
	}
	status.UnavailableReplicas = max(0, asked-status.AvailableReplicas)
	if r.current != nil {
		status.UpdatedReplicas = r.current.Status.Replicas
	}
	return status
}

func (r rollout) complete(status appsv1.DeploymentStatus) bool {
	return status.Replicas == r.wanted && status.UpdatedReplicas == r.wanted && status.AvailableReplicas == r.wanted
}

func (r rollout) report(now time.Time) []control.Action {
	d, status, stamp := r.Deployment, r.count(), metav1.NewTime(now.Truncate(time.Second))
	if _, unavailable := r.limits(); status.AvailableReplicas >= r.wanted-unavailable {
		setCondition(&status, appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", stamp)
	} else {
		setCondition(&status, appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", stamp)
	}
	var actions []control.Action
	if deadline := r.noteProgress(&status, stamp); !deadline.IsZero() {
		actions = append(actions, control.Wait(deadline))
	}
	if !equality.Semantic.DeepEqual(status, d.Status) {
		d = d.DeepCopy()
		d.Status = status
		actions = append(actions, control.Update(d, "status"))
	}
	return actions
}

// noteProgress sets the condition Progressing, and returns when the rollout times out, if it can.
func (r rollout) noteProgress(status *appsv1.DeploymentStatus, now metav1.Time) (deadline time.Time) {
	before, seconds := &r.Deployment.Status, ptr.Deref(r.Deployment.Spec.ProgressDeadlineSeconds, math.MaxInt32)
	if seconds == math.MaxInt32 {
		return time.Time{}
	}
	set := func(value corev1.ConditionStatus, reason string) *appsv1.DeploymentCondition {
		return setCondition(status, appsv1.DeploymentProgressing, value, reason, now)
	}
	last := condition(status, appsv1.DeploymentProgressing)
	advanced := status.ObservedGeneration > before.ObservedGeneration || status.UpdatedReplicas > before.UpdatedReplicas ||
		status.AvailableReplicas > before.AvailableReplicas ||
		status.Replicas-status.UpdatedReplicas < before.Replicas-before.UpdatedReplicas
	switch {
	case r.Deployment.Spec.Paused:
		set(corev1.ConditionUnknown, paused)
	case r.complete(*status):
		set(corev1.ConditionTrue, finished)
	case last != nil && last.Reason == finished && status.Replicas == status.UpdatedReplicas:
		// Scaling, or a pod that goes down, is no rollout.
	case last == nil || advanced:
		last = set(corev1.ConditionTrue, underWay)
		last.LastUpdateTime = now
		fallthrough
	case last.Reason == underWay:
		if deadline = last.LastUpdateTime.Add(time.Duration(seconds) * time.Second); now.Time.Before(deadline) {
			return deadline
		}
		set(corev1.ConditionFalse, timedOut)
	}
	return time.Time{}
}

func condition(status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	if i := slices.IndexFunc(status.Conditions,
		func(c appsv1.DeploymentCondition) bool { return c.Type == kind }); i >= 0 {
		return &status.Conditions[i]
	}
	return nil
}

func setCondition(
	status *appsv1.DeploymentStatus, kind appsv1.DeploymentConditionType, value corev1.ConditionStatus,
	reason string, now metav1.Time,
) *appsv1.DeploymentCondition {
	if condition(status, kind) == nil {
		status.Conditions = append(status.Conditions, appsv1.DeploymentCondition{Type: kind})
	}
	c := condition(status, kind)
	if c.Status != value {
		c.Status, c.LastTransitionTime = value, now
	}
	if c.Reason != reason {
		c.Reason, c.LastUpdateTime = reason, now
	}
	return c
}
