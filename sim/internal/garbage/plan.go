// Package garbage is the garbage collector and the namespace controller. If it sees one namespace,
// it does not notice when a cluster-wide owner goes. It knows only the dependents that the watch has brought.
package garbage

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// OwnerState is what an owner means for its dependents.
type OwnerState int

const (
	// Present keeps them.
	Present OwnerState = iota
	// Waiting is an owner in foreground deletion.
	Waiting
	// Absent is an owner that a live read did not find, or that went with its kind.
	Absent
)

// State is all that one sync of an object looks at.
type State struct {
	Object kube.Object
	// Owners has the standing of those of the object's owners that are not Present.
	Owners     map[types.UID]OwnerState
	Dependents []kube.Object
}

// Plan returns what the garbage collector would do about an object.
func Plan(s State) []control.Action {
	switch {
	case orphans(s.Object):
		var actions []control.Action
		for _, dependent := range s.Dependents {
			actions = append(actions,
				control.SetOwners(dependent, ownersBut(dependent, func(uid types.UID) bool { return uid == s.Object.GetUID() })))
		}
		return append(actions, dropFinalizer(s.Object, metav1.FinalizerOrphanDependents))
	case waits(s.Object):
		if slices.ContainsFunc(s.Dependents, func(dependent kube.Object) bool { return blocks(dependent, s.Object) }) {
			return nil
		}
		return []control.Action{dropFinalizer(s.Object, metav1.FinalizerDeleteDependents)}
	case kube.Terminating(s.Object):
		return nil
	}
	present := ownersBut(s.Object, func(uid types.UID) bool { return s.Owners[uid] != Present })
	switch len(present) {
	case len(s.Object.GetOwnerReferences()):
		return nil
	case 0:
		return collect(s)
	}
	return []control.Action{control.SetOwners(s.Object, present)}
}

// collect deletes an object that no owner keeps.
func collect(s State) []control.Action {
	owners, policy := s.Object.GetOwnerReferences(), metav1.DeletePropagationBackground
	awaited := slices.ContainsFunc(owners, func(ref metav1.OwnerReference) bool { return s.Owners[ref.UID] == Waiting })
	switch {
	case awaited && len(s.Dependents) > 0:
		// A dependent that waits in its turn may close a cycle, in which each would wait for the other.
		if slices.ContainsFunc(s.Dependents, waits) && slices.ContainsFunc(owners, blocking) {
			owners = slices.Clone(owners)
			for i := range owners {
				owners[i].BlockOwnerDeletion = ptr.To(false)
			}
			return []control.Action{control.SetOwners(s.Object, owners)}
		}
		policy = metav1.DeletePropagationForeground
	case slices.Contains(s.Object.GetFinalizers(), metav1.FinalizerOrphanDependents):
		policy = metav1.DeletePropagationOrphan
	case slices.Contains(s.Object.GetFinalizers(), metav1.FinalizerDeleteDependents):
		policy = metav1.DeletePropagationForeground
	}
	// The resourceVersion spares an object that has found a new owner since.
	options := control.Exactly(s.Object)
	options.Preconditions.ResourceVersion, options.PropagationPolicy = ptr.To(s.Object.GetResourceVersion()), &policy
	return []control.Action{control.Delete(s.Object, options)}
}

func orphans(obj kube.Object) bool {
	return kube.Terminating(obj) && slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

func waits(obj kube.Object) bool {
	return kube.Terminating(obj) && slices.Contains(obj.GetFinalizers(), metav1.FinalizerDeleteDependents)
}

func blocks(dependent, owner kube.Object) bool {
	return slices.ContainsFunc(dependent.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
		return ref.UID == owner.GetUID() && blocking(ref)
	})
}

func blocking(ref metav1.OwnerReference) bool { return ptr.Deref(ref.BlockOwnerDeletion, false) }

func ownersBut(obj kube.Object, drop func(types.UID) bool) []metav1.OwnerReference {
	return slices.DeleteFunc(slices.Clone(obj.GetOwnerReferences()),
		func(ref metav1.OwnerReference) bool { return drop(ref.UID) })
}

func dropFinalizer(obj kube.Object, finalizer string) control.Action {
	return control.SetFinalizers(obj,
		slices.DeleteFunc(slices.Clone(obj.GetFinalizers()), func(name string) bool { return name == finalizer }))
}
