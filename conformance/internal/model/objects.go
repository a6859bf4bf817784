package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	// MachineLabel marks a machine that a scenario made in order to delete it, and says which machine it is.
	MachineLabel = "seatrial.dev/machine"
	// DependentFinalizer is on the dependent with which a scenario holds up a foreground delete.
	DependentFinalizer = "seatrial.dev/slow-dependent"
	// OwnMachine is MachineLabel's value for the machine that the operator runs on.
	OwnMachine = "own"
	// maxDepth bounds a walk up the owner references, which may form a cycle.
	maxDepth = 8
)

// Objects holds the objects of a run, with their owners and their origins.
type Objects struct {
	Main, Remote kube.Cache
	// ChangedAt is when an object of the main cluster last changed.
	ChangedAt time.Duration

	state *State
	// owned descend from the resource, and foreign are somebody else's.
	owned, foreign sets.Set[types.UID]
	// byScenario holds those that the scenario made, the target's fixtures among them.
	byScenario sets.Set[types.UID]
	births     map[types.UID]*trace.Event
	// deletedBy holds, for each object whose delete was accepted, the change at the root of that delete.
	deletedBy map[types.UID]*trace.Event
	// respecs holds the last change to the spec of each Deployment.
	respecs map[types.UID]*trace.Event
	// MachineKind is the kind of the target's machines; empty if it has none.
	MachineKind schema.GroupVersionKind
}

func newObjects(s *State) Objects {
	var machine metav1.TypeMeta
	if s.Contract.Machines != nil {
		_ = json.Unmarshal(s.Contract.Machines.Template, &machine) // the loader has checked it
	}
	return Objects{
		state: s, owned: sets.New[types.UID](), foreign: sets.New[types.UID](), byScenario: sets.New[types.UID](),
		births: map[types.UID]*trace.Event{}, deletedBy: map[types.UID]*trace.Event{},
		respecs:     map[types.UID]*trace.Event{},
		MachineKind: machine.GroupVersionKind(),
	}
}

func (o *Objects) cache(cluster string) *kube.Cache {
	switch cluster {
	case trace.Main, "":
		return &o.Main
	case trace.Remote:
		return &o.Remote
	}
	return &kube.Cache{}
}

func (o *Objects) applyChange(t Transition) {
	obj := t.Change.Object
	if t.Change.Type == watch.Added {
		o.births[obj.GetUID()] = t.Event
	}
	if t.Cluster == trace.Main {
		if o.ChangedAt = t.At; t.Deletes() {
			o.deletedBy[obj.GetUID()] = o.DeletedBy(t.Event)
		}
		if t.Actor == trace.ByScenario && t.Deletes() {
			o.state.NoteDeleted(obj)
		}
	}
	if _, ok := obj.(*appsv1.Deployment); ok && t.Before() != nil && t.Before().GetGeneration() != obj.GetGeneration() {
		o.respecs[obj.GetUID()] = t.Event
	}
	o.cache(t.Cluster).Apply(kube.Change{Type: t.Change.Type, Object: obj})
}

func (o *Objects) applyRequest(e *trace.Event) {
	if e.Actor != trace.ByOperator && e.Cluster == trace.Remote && creates(e.Request) {
		o.foreign.Insert(e.Request.UID)
	}
	if e.Actor == trace.ByScenario && creates(e.Request) {
		o.byScenario.Insert(e.Request.UID)
	}
}

// creates reports whether a request made an object. A server-side apply may do so too.
func creates(r *trace.Request) bool {
	return r.UID != "" && r.Subresource == "" && (r.Verb == "create" || r.Code == http.StatusCreated)
}

// Owned reports whether obj descends, or once did, from the resource or from an earlier one of its name.
func (o *Objects) Owned(obj kube.Object) bool { return o.isOwned(obj, 0) }

func (o *Objects) isOwned(obj kube.Object, depth int) bool {
	resource := o.state.Header.Resource
	leadsThere := func(ref metav1.OwnerReference) bool {
		if o.owned.Has(ref.UID) || ref.Name == resource.Name && ref.Kind == resource.Kind {
			return true
		}
		owner := o.Main.ByUID(ref.UID)
		return owner != nil && depth < maxDepth && o.isOwned(owner, depth+1)
	}
	if !o.owned.Has(obj.GetUID()) && slices.ContainsFunc(obj.GetOwnerReferences(), leadsThere) {
		o.owned.Insert(obj.GetUID())
	}
	return o.owned.Has(obj.GetUID())
}

// madeForResource reports whether an object that the resource does not own is the operator's work for it all the same.
func (o *Objects) madeForResource(obj kube.Object) bool {
	s := o.state
	top, complete := kube.TopOwner(obj, o.Main.ByUID)
	if !complete || s.Resource.Created == nil {
		return false
	}
	isAnotherResource := kube.KindOf(top).GroupKind() == s.Resource.Ref().Kind.GroupKind()
	return !isAnotherResource && (o.holdsSize(top) || !o.byScenario.Has(top.GetUID())) && !s.isForOtherResource(top)
}

// holdsSize reports whether a group's size is in that object.
func (o *Objects) holdsSize(obj kube.Object) bool {
	return slices.ContainsFunc(o.state.Members.Groups, func(g *Group) bool { return g.Desired.isHolder(obj) })
}

// IsChild reports whether the resource owns an object. Where it does not even own its members, an object that shares
// a label with a member's pod counts too.
func (o *Objects) IsChild(obj kube.Object) bool {
	if o.Owned(obj) || !o.madeForResource(obj) || o.holdsSize(obj) {
		return o.Owned(obj)
	}
	return o.state.Members.Find(func(m *Member) bool {
		pod := cmp.Or(m.Pod(), m.SettledPod)
		if shape := m.Group().shape; pod == nil || shape != unownedSets && shape != unownedPods {
			return false
		}
		for key, value := range obj.GetLabels() {
			if own, has := pod.Labels[key]; has && own == value {
				return true
			}
		}
		return m.set == obj.GetName() && kube.KindOf(obj) == kube.StatefulSetKind
	}) != nil
}

// descends reports whether a chain of owners leads from obj to the object with that UID.
func (o *Objects) descends(obj kube.Object, from types.UID, depth int) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
		owner := o.Main.ByUID(ref.UID)
		return ref.UID == from || owner != nil && depth < maxDepth && o.descends(owner, from, depth+1)
	})
}

// IsForeign reports whether an object is somebody else's.
func (o *Objects) IsForeign(obj kube.Object) bool { return o.foreign.Has(obj.GetUID()) }

// IsMachine reports whether obj is one of the resource's machines.
func (o *Objects) IsMachine(obj kube.Object) bool {
	return !o.MachineKind.Empty() && kube.KindOf(obj).GroupKind() == o.MachineKind.GroupKind() && o.Owned(obj)
}

// Count is how many objects of a kind pass a test, and have not been deleted.
func (o *Objects) Count(kind schema.GroupVersionKind, test func(kube.Object) bool) int {
	return o.Main.Count(kind, func(obj kube.Object) bool { return !kube.Terminating(obj) && test(obj) })
}

// Birth is the event that created an object; nil if the trace does not have it.
func (o *Objects) Birth(obj kube.Object) *trace.Event { return o.births[obj.GetUID()] }

// BornAt is the time of an object's Birth; 0 if it has none.
func (o *Objects) BornAt(obj kube.Object) time.Duration {
	if birth := o.Birth(obj); birth != nil {
		return birth.At
	}
	return 0
}

// DeletedBy follows an accepted delete up the owner references, to the delete that set the garbage collector off.
// It returns e itself if there is none.
func (o *Objects) DeletedBy(e *trace.Event) *trace.Event {
	if e == nil || e.Actor == trace.ByOperator || e.Actor == trace.ByScenario {
		return e
	}
	var last *trace.Event
	for _, owner := range e.Change.Object.GetOwnerReferences() {
		// The collector waits for the last owner.
		if cause := o.deletedBy[owner.UID]; cause != nil && (last == nil || cause.At > last.At) {
			last = cause
		}
	}
	return cmp.Or(last, e)
}

// redeployedBy returns the change to a pod's Deployment that came after the pod; nil if there is none.
func (o *Objects) redeployedBy(pod kube.Object) *trace.Event {
	for deployment, change := range o.respecs {
		if change.At > o.BornAt(pod) && o.descends(pod, deployment, 0) {
			return change
		}
	}
	return nil
}

// StageOf is the index of the stage of the teardown that an object belongs to, or -1.
func (o *Objects) StageOf(cluster string, obj kube.Object) int {
	stage := slices.IndexFunc(o.state.Contract.Teardown, func(stage contract.Stage) bool {
		return o.cache(stage.Cluster) == o.cache(cluster) && stage.Kind == kube.KindOf(obj).Kind
	})
	if stage < 0 || o.IsForeign(obj) || obj.GetLabels()[MachineLabel] != "" ||
		slices.Contains(obj.GetFinalizers(), DependentFinalizer) {
		return -1
	}
	if o.cache(cluster) != &o.Main || o.Owned(obj) || o.state.Members.Of(obj) != nil {
		return stage
	}
	// An object with no owner is the resource's if it came after the resource, and before any neighbour.
	born, created, neighbour := o.BornAt(obj), o.state.Resource.Created, o.state.Resource.neighbour()
	if created != nil && born > created.At && (neighbour == nil || born < o.BornAt(neighbour)) {
		return stage
	}
	return -1
}

// InStage returns what is left of a stage of the teardown.
func (o *Objects) InStage(index int) []kube.Object {
	cluster := o.state.Contract.Teardown[index].Cluster
	return slices.DeleteFunc(o.cache(cluster).All(), func(obj kube.Object) bool {
		return o.StageOf(cluster, obj) != index
	})
}
