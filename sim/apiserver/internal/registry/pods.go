package registry

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

var bindingKind = &kind.Kind{
	GVK: corev1.SchemeGroupVersion.WithKind("Binding"), Type: reflect.TypeFor[corev1.Binding](),
}

// Bind assigns a pod to a node.
func (r *Registry) Bind(req *Request, binding *corev1.Binding) error {
	if binding.Name != req.Name {
		return apierrors.NewBadRequest("name in URL does not match name in Binding object")
	}
	if binding.Target.Name == "" {
		return apierrors.NewInvalid(schema.GroupKind{Kind: "Binding"}, req.Name,
			field.ErrorList{field.Required(field.NewPath("target", "name"), "")})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	binding, err := admitAction(&r.admitter, req, binding)
	if err != nil {
		return err
	}
	pod, err := r.pod(req)
	if err != nil {
		return err
	}
	var refusal error
	switch {
	case binding.UID != "" && binding.UID != pod.UID:
		return req.wrongUID(string(binding.UID), string(pod.UID))
	case binding.ResourceVersion != "" && binding.ResourceVersion != pod.ResourceVersion:
		return req.conflict(errModified)
	case pod.DeletionTimestamp != nil:
		refusal = fmt.Errorf("pod %s is being deleted, cannot be assigned to a host", pod.Name)
	case pod.Spec.NodeName != "":
		refusal = fmt.Errorf("pod %s is already assigned to node %q", pod.Name, pod.Spec.NodeName)
	case len(pod.Spec.SchedulingGates) > 0:
		refusal = fmt.Errorf("pod %s has non-empty .spec.schedulingGates", pod.Name)
	}
	if refusal != nil {
		return apierrors.NewConflict(corev1.Resource("pods/binding"), pod.Name, refusal)
	}
	pod.Spec.NodeName, pod.Status.NominatedNodeName = binding.Target.Name, ""
	pod.Annotations, pod.Labels = overlay(pod.Annotations, binding.Annotations), overlay(pod.Labels, binding.Labels)
	setCondition(pod, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionTrue})
	r.save(req, pod, nil)
	return nil
}

// pod returns a shallow copy of the pod that req names.
func (r *Registry) pod(req *Request) (*corev1.Pod, error) {
	// Binding and evicting both create something.
	if err := r.admitTo(req, req.Name); err != nil {
		return nil, err
	}
	live, err := r.live(req)
	if err != nil {
		return nil, err
	}
	return kind.Shallow(live.Value.(*corev1.Pod)), nil //nolint:forcetypeassert // only pods have these subresources
}

// setCondition reports whether it changed the pod.
func setCondition(pod *corev1.Pod, condition corev1.PodCondition) bool {
	conditions := slices.Clone(pod.Status.Conditions)
	condition.LastTransitionTime = kind.Now()
	i := slices.IndexFunc(conditions, func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	if i < 0 {
		pod.Status.Conditions = append(slices.Clip(pod.Status.Conditions), condition)
		return true
	}
	if conditions[i].Status == condition.Status {
		condition.LastTransitionTime = conditions[i].LastTransitionTime
	}
	changed := conditions[i] != condition
	conditions[i], pod.Status.Conditions = condition, conditions
	return changed
}

func overlay(base, more map[string]string) map[string]string {
	if len(more) == 0 {
		return base
	}
	result := map[string]string{}
	maps.Copy(result, base)
	maps.Copy(result, more)
	return result
}
