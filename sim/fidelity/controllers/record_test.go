package controllers_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
)

var comparedKinds = []schema.GroupVersionKind{kube.StatefulSetKind, kube.RevisionKind, kube.PodKind, kube.ClaimKind}

// record is what the watch has brought of one namespace. Any goroutine may use it.
type record struct {
	mu      sync.Mutex
	cache   kube.Cache
	changes int
	// changed is closed, and replaced, at each change.
	changed chan struct{}
	// statuses are those that the set has gone through since the last moment.
	statuses []appsv1.StatefulSetStatus
	// born has, for each object that was ever seen at rest, the step after which it first was.
	born map[types.UID]types.UID
}

func newRecord() *record {
	r := &record{changed: make(chan struct{}), born: map[types.UID]types.UID{}}
	r.cache.OnChange(func(before, after kube.Object) {
		was, _ := before.(*appsv1.StatefulSet)
		if is, ok := after.(*appsv1.StatefulSet); ok && was != nil && !equality.Semantic.DeepEqual(was.Status, is.Status) {
			r.statuses = append(r.statuses, is.Status)
		}
	})
	return r
}

func (r *record) take(change kube.Change) {
	if !slices.Contains(comparedKinds, kube.KindOf(change.Object)) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cache.Apply(change)
	r.changes++
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *record) look() (objects []kube.Object, changes int, changed <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cache.All(), r.changes, r.changed
}

func (r *record) await(ctx context.Context, what string, holds func([]kube.Object) bool) error {
	for {
		objects, _, changed := r.look()
		if holds(objects) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, context.Cause(ctx))
		}
	}
}

// moment sums up a step that gave err, once the namespace is at rest again.
func (r *record) moment(number int, before state, err error) moment {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := moment{state: state{}}
	if err != nil {
		m.Refusal, m.err = apierrors.ReasonForError(err), err
	}
	objects := r.cache.All()
	for _, obj := range objects {
		if r.born[obj.GetUID()] == "" {
			r.born[obj.GetUID()] = types.UID(fmt.Sprint("from step ", number))
		}
	}
	for _, obj := range objects {
		m.state[kube.RefOf(obj).String()] = r.masked(obj)
	}
	if set := m.set(); set != nil && kube.Terminating(set) {
		// The number of a revision that is made again depends on how many others the collector has taken by then.
		for _, revision := range all[*appsv1.ControllerRevision](m.state) {
			revision.Revision = 0
		}
	} else if set != nil && len(r.statuses) > 0 && firstIsCertain(before, m.state) {
		m.First = &r.statuses[0]
	}
	r.statuses = nil
	return m
}

// firstIsCertain reports whether the first status after a step is that of a sync which saw a new spec, and all else at
// rest.
// Otherwise it depends on how much the controller had seen. The server refuses a status whose currentReplicas would be
// negative.
func firstIsCertain(before, after state) bool {
	if before.set() == nil {
		return true
	}
	current := before.set().Status.CurrentReplicas
	for _, was := range all[*corev1.Pod](before) {
		if is := after.pod(ordinalOf(was)); !kube.Terminating(was) &&
			(is == nil || is.UID != was.UID || kube.Terminating(is)) {
			current--
		}
	}
	return before.set().Generation != after.set().Generation && current >= 0
}

// masked takes out of an object what two servers cannot agree on. docs/internals/fidelity.md lists all of it.
func (r *record) masked(obj kube.Object) kube.Object {
	obj = kube.Copy(obj)
	obj.SetNamespace("")
	obj.SetResourceVersion("")
	obj.SetManagedFields(nil)
	obj.SetCreationTimestamp(metav1.Time{})
	if kube.Terminating(obj) {
		obj.SetDeletionTimestamp(&metav1.Time{Time: epoch})
	}
	delete(obj.GetLabels(), nudgeLabel)
	obj.SetUID(r.born[obj.GetUID()])
	owners := obj.GetOwnerReferences()
	for i := range owners {
		owners[i].UID = r.born[owners[i].UID]
	}
	switch typed := obj.(type) {
	case *appsv1.StatefulSet:
		for i := range typed.Spec.VolumeClaimTemplates {
			typed.Spec.VolumeClaimTemplates[i].TypeMeta = metav1.TypeMeta{} // protobuf does not carry it
		}
	case *corev1.Pod:
		for i := range typed.Status.Conditions {
			typed.Status.Conditions[i].LastTransitionTime = metav1.Time{}
		}
		// Kubernetes takes the volumes of several claim templates out of a map.
		slices.SortStableFunc(typed.Spec.Volumes, func(a, b corev1.Volume) int {
			if a.PersistentVolumeClaim == nil || b.PersistentVolumeClaim == nil {
				return 0
			}
			return strings.Compare(a.Name, b.Name)
		})
	case *corev1.PersistentVolumeClaim:
		for i := range typed.Status.Conditions {
			typed.Status.Conditions[i].LastTransitionTime = metav1.Time{}
		}
	}
	return obj
}

var epoch = time.Unix(0, 0)

// script gives the step that follows a state, and false when there is none.
type script func(state) (step, bool)

func (q sequence) script() script {
	return func(state) (next step, ok bool) {
		if len(q) == 0 {
			return next, false
		}
		next, q = q[0], q[1:]
		return next, true
	}
}

// play makes a namespace and takes a script through it. settle returns when the controllers have done all that they
// will.
func play(s stage, r *record, next script, settle func(step) error) (played sequence, moments []moment, err error) {
	if _, err := s.api.Create(s.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.namespace}}); err != nil {
		return nil, nil, err
	}
	for step, ok := next(s.state); ok; step, ok = next(s.state) {
		played = append(played, step)
		refusal := step.do(s)
		if err := settle(step); err != nil {
			return played, moments, fmt.Errorf("%w, after\n%s", err, played)
		}
		m := r.moment(len(played), s.state, refusal)
		moments, s.state = append(moments, m), m.state
	}
	return played, moments, nil
}
