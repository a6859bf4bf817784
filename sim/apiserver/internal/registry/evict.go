package registry

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

var evictionKind = &kind.Kind{
	GVK: policyv1.SchemeGroupVersion.WithKind("Eviction"), Type: reflect.TypeFor[policyv1.Eviction](),
}

// Evict deletes a pod if the status of its disruption budget allows that.
func (r *Registry) Evict(req *Request, eviction *policyv1.Eviction) error {
	if eviction.Name != req.Name {
		return apierrors.NewBadRequest("name in URL does not match name in Eviction object")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	eviction, err := admitAction(&r.admitter, req, eviction)
	if err != nil {
		return err
	}
	options := cmp.Or(eviction.DeleteOptions, &metav1.DeleteOptions{}).DeepCopy()
	// Webhooks see the eviction, and not the delete that follows from it.
	req.DryRun, req.Context = req.DryRun || len(options.DryRun) > 0, nil
	pod, err := r.pod(req)
	if err != nil {
		return err
	}
	if !kube.PodFinished(pod) && pod.Status.Phase != corev1.PodPending && pod.DeletionTimestamp == nil {
		if err := r.spendBudget(req, pod); err != nil {
			return err
		}
	}
	if err := req.check(options.Preconditions, pod); err != nil {
		return err
	}
	options.Preconditions = nil
	if setCondition(pod, corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "EvictionByEvictionAPI",
		Message: "Eviction API: evicting",
	}) {
		r.save(req, pod, nil)
	}
	_, _, err = r.delete(req, options)
	return err
}

func (r *Registry) spendBudget(req *Request, pod *corev1.Pod) error {
	covering := slices.DeleteFunc(r.store.List(policyv1.Resource("poddisruptionbudgets"), pod.Namespace),
		func(o *wire.Object) bool {
			selector, err := metav1.LabelSelectorAsSelector(asBudget(o).Spec.Selector)
			return err != nil || !selector.Matches(labels.Set(pod.Labels))
		})
	if len(covering) == 0 {
		return nil
	}
	if len(covering) > 1 {
		return kind.Failure(http.StatusInternalServerError, "",
			"This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.")
	}
	budget := kube.Copy(asBudget(covering[0]))
	status := &budget.Status
	ready := kube.PodReady(pod)
	switch {
	case !ready && ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow,
		!ready && status.DesiredHealthy > 0 && status.CurrentHealthy >= status.DesiredHealthy:
		return nil
	case status.ObservedGeneration < budget.Generation:
		return overBudget(10, "The disruption budget %s is still being processed by the server.", budget.Name)
	case status.DisruptionsAllowed <= 0:
		return overBudget(0, "The disruption budget %s needs %d healthy pods and has %d currently", budget.Name,
			status.DesiredHealthy, status.CurrentHealthy)
	}
	if status.DisruptionsAllowed--; status.DisruptionsAllowed == 0 {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{
			Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse, Reason: policyv1.InsufficientPodsReason,
			ObservedGeneration: status.ObservedGeneration, LastTransitionTime: kind.Now(),
		})
	}
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod.Name] = kind.Now()
	spend := &Request{Kind: covering[0].Kind, Namespace: pod.Namespace, Name: budget.Name, Subresource: "status",
		Manager: "kube-apiserver", DryRun: req.DryRun}
	_, err := r.update(spend, covering[0], budget)
	return err
}

func asBudget(o *wire.Object) *policyv1.PodDisruptionBudget {
	budget, _ := o.Value.(*policyv1.PodDisruptionBudget)
	return budget
}

func overBudget(retrySeconds int, format string, args ...any) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retrySeconds)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{
		{Type: policyv1.DisruptionBudgetCause, Message: fmt.Sprintf(format, args...)},
	}
	return err
}
