package registry

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/custom"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// Delete removes an object or marks it for removal, and returns its last state.
func (r *Registry) Delete(req *Request, options *metav1.DeleteOptions) (last *wire.Object, gone bool, err error) {
	r.mu.Lock()
	defer r.finish()
	return r.delete(req, options)
}

// DeleteCollection deletes what List would return, and returns that.
func (r *Registry) DeleteCollection(req *Request, selection Selection, options *metav1.DeleteOptions) (List, error) {
	r.mu.Lock()
	defer r.finish()
	list, err := r.list(req, selection)
	if err != nil {
		return List{}, err
	}
	req.collection = true
	for _, item := range list.Items {
		req.Name = item.Value.GetName()
		if _, _, err := r.delete(req, options); err != nil && !apierrors.IsNotFound(err) {
			return List{}, err
		}
	}
	return list, nil
}

// InvalidOptions returns nil for no errors.
func InvalidOptions(name string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: name}, "", errs)
}

func (r *Registry) delete(req *Request, options *metav1.DeleteOptions) (last *wire.Object, gone bool, err error) {
	err = req.untilCurrent(func() (err error) {
		last, gone, err = r.deleteOnce(req, options)
		return err
	})
	return last, gone, err
}

func (r *Registry) deleteOnce(req *Request, options *metav1.DeleteOptions) (last *wire.Object, gone bool, err error) {
	if err := InvalidOptions("DeleteOptions", metavalidation.ValidateDeleteOptions(options)); err != nil {
		return nil, false, err
	}
	req.DryRun = req.DryRun || len(options.DryRun) > 0
	if req.Kind.GVK == kube.NamespaceKind &&
		slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, req.Name) {
		return nil, false, apierrors.NewForbidden(namespaces, req.Name, errors.New("this namespace may not be deleted"))
	}
	live, err := r.live(req)
	if err != nil {
		return nil, false, err
	}
	if err := req.check(options.Preconditions, live.Value); err != nil {
		return nil, false, err
	}
	marked, gone := mark(req.Kind, live.ForUpdate(req.Kind).Value, options)
	if marked != nil || gone {
		if err := r.admitter.admitDelete(req, live, options); err != nil {
			return nil, false, err
		}
	}
	if marked != nil {
		if marked = req.toStorage(marked, nil); !req.unchanged(marked, live) {
			live = r.save(req, marked, nil)
		}
	}
	// A real server loses sight of the object when a delete takes away its last finalizer.
	lost := marked == nil && len(live.Value.GetFinalizers()) > 0
	switch {
	case !gone:
		return live.ForUpdate(req.Kind), false, nil
	case lost && req.DryRun:
		return &wire.Object{Kind: req.Kind, Value: req.Kind.Blank()}, true, nil
	case lost && options.Preconditions != nil && options.Preconditions.ResourceVersion != nil:
		return nil, false, req.conflict(errors.New("the precondition on the resourceVersion failed"))
	case !req.DryRun:
		live = r.store.Remove(live)
	}
	return live.As(req.Kind), true, nil
}

func (req *Request) check(want *metav1.Preconditions, obj kube.Object) error {
	resource := schema.GroupResource{Group: req.Kind.Stored().GVK.Group, Resource: req.Kind.GVK.Kind}
	switch {
	case want == nil:
	case want.UID != nil && *want.UID != obj.GetUID():
		return apierrors.NewConflict(resource, req.Name, fmt.Errorf(
			"the UID in the precondition (%s) does not match the UID in record (%s). The object might have been deleted and then recreated", *want.UID, obj.GetUID()))
	case want.ResourceVersion != nil && *want.ResourceVersion != obj.GetResourceVersion():
		return apierrors.NewConflict(resource, req.Name, fmt.Errorf(
			"the ResourceVersion in the precondition (%s) does not match the ResourceVersion in record (%s). The object might have been modified", *want.ResourceVersion, obj.GetResourceVersion()))
	}
	return nil
}

// mark decides a delete: the state to store first, if any, and whether the object then goes.
func mark(k *kind.Kind, live kube.Object, options *metav1.DeleteOptions) (marked kube.Object, gone bool) {
	obj, now := kind.Shallow(live), kind.Now()
	if crd := custom.As(obj); crd != nil && crd.DeletionTimestamp == nil {
		custom.Terminate(crd, now)
		return crd, false
	}
	if !k.Uncollected {
		obj.SetFinalizers(collectorFinalizers(k, live.GetFinalizers(), options))
	}
	held := len(obj.GetFinalizers()) > 0
	switch typed := obj.(type) {
	case *corev1.Namespace:
		if typed.DeletionTimestamp == nil {
			typed.DeletionTimestamp, typed.Status.Phase = &now, corev1.NamespaceTerminating
			return obj, !held && len(typed.Spec.Finalizers) == 0
		}
		if len(typed.Spec.Finalizers) > 0 {
			return nil, false
		}
	case *corev1.Pod:
		if typed.DeletionTimestamp == nil || ptr.Deref(typed.DeletionGracePeriodSeconds, 0) > 0 {
			if !startGrace(typed, options.GracePeriodSeconds, now) {
				return nil, false
			}
			return obj, !held && *typed.DeletionGracePeriodSeconds == 0
		}
	}
	if !held {
		return nil, true
	}
	at := obj.GetDeletionTimestamp()
	if at == nil {
		nextGeneration(obj)
	}
	if at == nil || at.After(now.Time) {
		obj.SetDeletionTimestamp(&now)
	}
	obj.SetDeletionGracePeriodSeconds(new(int64))
	return obj, false
}

// startGrace starts or shortens a pod's grace period, and reports whether it did.
func startGrace(pod *corev1.Pod, asked *int64, now metav1.Time) bool {
	seconds := ptr.Deref(asked, ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, 0))
	if seconds < 0 {
		seconds = 1
	}
	start := now.Time
	if pod.DeletionTimestamp == nil {
		if pod.Spec.NodeName == "" || kube.PodFinished(pod) {
			seconds = 0
		}
		nextGeneration(pod)
	} else {
		if asked == nil || seconds >= *pod.DeletionGracePeriodSeconds {
			return false
		}
		start = pod.DeletionTimestamp.Add(-time.Duration(*pod.DeletionGracePeriodSeconds) * time.Second)
	}
	end := metav1.NewTime(start.Add(time.Duration(seconds) * time.Second))
	if end.Before(&now) {
		// A period that is already over still leaves the removal to the kubelet, unless it is zero.
		end, seconds = now, min(seconds, 1)
	}
	pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = &end, &seconds
	return true
}

func nextGeneration(obj kube.Object) {
	if generation := obj.GetGeneration(); generation > 0 {
		obj.SetGeneration(generation + 1)
	}
}

// collectorFinalizers returns the finalizers that tell the garbage collector the deletion mode.
// The request decides, or else a finalizer that is already there, or else the kind.
func collectorFinalizers(k *kind.Kind, have []string, options *metav1.DeleteOptions) []string {
	isMode := func(name string) bool {
		return name == metav1.FinalizerOrphanDependents || name == metav1.FinalizerDeleteDependents
	}
	want := ""
	switch orphan, policy := options.OrphanDependents, ptr.Deref(options.PropagationPolicy, ""); { //nolint:staticcheck // old clients still send it
	case ptr.Deref(orphan, false) || policy == metav1.DeletePropagationOrphan:
		want = metav1.FinalizerOrphanDependents
	case policy == metav1.DeletePropagationForeground:
		want = metav1.FinalizerDeleteDependents
	case orphan != nil || policy != "":
	case slices.ContainsFunc(have, isMode):
		return have
	case k.Orphans:
		want = metav1.FinalizerOrphanDependents
	}
	var finalizers []string
	for _, name := range have {
		if name == want || !isMode(name) {
			finalizers = append(finalizers, name)
		}
	}
	if want != "" && !slices.Contains(have, want) {
		finalizers = append(finalizers, want)
	}
	return finalizers
}
