package model

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// MachineLabel marks a machine that a scenario made in order to delete it, and says which it is.
const MachineLabel = "seatrial.dev/machine"

// OwnMachine is MachineLabel's value for the one that the operator runs on.
const OwnMachine = "own"

func (w *World) cache(cluster string) *kube.Cache {
	switch cluster {
	case trace.Main, "":
		return &w.Main
	case trace.Remote:
		return &w.Remote
	}
	return &kube.Cache{}
}

// Before is the object as it was before a change that has not been applied yet; nil if it is new.
func (w *World) Before(e *trace.Event) kube.Object {
	return w.cache(e.Cluster).ByUID(e.Change.Object.GetUID())
}

// Creates reports whether an event is the creation of an object in the main cluster.
func Creates(e *trace.Event) bool {
	return e.Change != nil && e.Cluster == trace.Main && e.Change.Type == watch.Added
}

// Deletes reports whether an event that has not been applied yet is the acceptance of a delete.
func (w *World) Deletes(e *trace.Event) bool {
	if e.Change == nil || e.Change.Type != watch.Deleted && !kube.Terminating(e.Change.Object) {
		return false
	}
	before := w.Before(e)
	return before != nil && !kube.Terminating(before)
}

// Owns reports whether obj descends, or once did, from the resource or from an earlier one of its name.
func (w *World) Owns(obj kube.Object) bool { return w.rootOf(obj, 0) != "" }

// deepest bounds a walk up the owner references, which may form a cycle.
const deepest = 8

// descends reports whether a chain of owners leads from obj to the object with that UID.
func (w *World) descends(obj kube.Object, from types.UID, depth int) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
		owner := w.Main.ByUID(ref.UID)
		return ref.UID == from || owner != nil && depth < deepest && w.descends(owner, from, depth+1)
	})
}

// belongs reports whether an object of the main cluster is the resource's: it owns it, or the object came after it and before any other.
func (w *World) belongs(obj kube.Object) bool {
	if w.Owns(obj) || w.MemberOf(obj) != nil {
		return true
	}
	neighbour := w.neighbour()
	return len(w.resource.sizes) > 0 && w.bornAt(obj) > w.resource.sizes[0].since && (neighbour == nil || w.bornAt(obj) < w.bornAt(neighbour))
}

// rootOf is the UID of the resource from which obj descends.
func (w *World) rootOf(obj kube.Object, depth int) types.UID {
	root := w.owned[obj.GetUID()]
	for _, ref := range obj.GetOwnerReferences() {
		found := w.owned[ref.UID]
		if ref.Name == w.Header.Resource.Name && ref.Kind == w.Header.Resource.Kind {
			found = ref.UID
		} else if owner := w.Main.ByUID(ref.UID); found == "" && owner != nil && depth < deepest {
			found = w.rootOf(owner, depth+1)
		}
		if found != "" {
			root, w.owned[obj.GetUID()] = found, found
		}
	}
	return root
}

// OnceOwned reports whether the resource had a child of that kind and name before it was deleted.
func (w *World) OnceOwned(ref kube.Ref) bool { return w.everOwned[ref] }

// IsForeign reports whether an object is somebody else's.
func (w *World) IsForeign(obj kube.Object) bool { return w.foreign[obj.GetUID()] }

// NoteDeleted remembers a child that the scenario deleted, since it must come back.
// Apply calls it where the trace names the author; during a run only the runner knows.
func (w *World) NoteDeleted(obj kube.Object) {
	if kube.KindOf(obj) != kube.PodKind && !w.IsResource(obj) && obj.GetLabels()[MachineLabel] == "" {
		w.since.deleted = append(w.since.deleted, obj)
		// Its replacement may differ, a Secret for one, and members may have to restart to get it.
		_, isMemberObject := w.Members.Object.PodOf(obj)
		w.since.specChanged = w.since.specChanged || !isMemberObject
	}
}

// TakenByScenario reports whether obj is a child that the scenario deleted.
func (w *World) TakenByScenario(obj kube.Object) bool {
	return slices.ContainsFunc(w.since.deleted, func(deleted kube.Object) bool { return deleted.GetUID() == obj.GetUID() })
}

// LostMemberObject reports whether the scenario deleted a member's object, and with it the proof that it never started.
func (w *World) LostMemberObject(m *Member) bool {
	return slices.ContainsFunc(w.since.deleted, func(deleted kube.Object) bool { return w.MemberOf(deleted) == m })
}

// MachineKind is the kind of the target's machines; empty if it has none.
func (w *World) MachineKind() schema.GroupVersionKind {
	if w.machineKind.Empty() && w.Machines != nil {
		var template metav1.TypeMeta
		_ = json.Unmarshal(w.Machines.Template, &template) // the loader has checked it
		w.machineKind = template.GroupVersionKind()
	}
	return w.machineKind
}

// IsMachine reports whether obj is one of the resource's machines.
func (w *World) IsMachine(obj kube.Object) bool {
	return w.Machines != nil && kube.KindOf(obj).GroupKind() == w.MachineKind().GroupKind() && w.Owns(obj)
}

// Count is how many objects of a kind pass a test, and have not been deleted.
func (w *World) Count(kind schema.GroupVersionKind, test func(kube.Object) bool) int {
	n := 0
	for _, obj := range w.Main.OfKind(kind) {
		if !kube.Terminating(obj) && test(obj) {
			n++
		}
	}
	return n
}

// StageOf is the index of the stage of the teardown that an object belongs to, or -1.
func (w *World) StageOf(cluster string, obj kube.Object) int {
	stage := slices.IndexFunc(w.Teardown, func(stage target.Stage) bool {
		return w.cache(stage.Cluster) == w.cache(cluster) && stage.Kind == kube.KindOf(obj).Kind
	})
	if stage < 0 || w.IsForeign(obj) || obj.GetLabels()[MachineLabel] != "" || w.cache(cluster) == &w.Main && !w.belongs(obj) {
		return -1
	}
	return stage
}

// InStage returns what is left of a stage of the teardown.
func (w *World) InStage(index int) []kube.Object {
	cluster := w.Teardown[index].Cluster
	return slices.DeleteFunc(w.cache(cluster).All(), func(obj kube.Object) bool { return w.StageOf(cluster, obj) != index })
}

// Birth is the event that created an object; nil if the trace does not have it.
func (w *World) Birth(obj kube.Object) *trace.Event { return w.births[obj.GetUID()] }

// DeletedMachine reports whether the scenario has deleted a machine that must go.
func (w *World) DeletedMachine() bool {
	for _, birth := range w.births {
		if which := birth.Change.Object.GetLabels()[MachineLabel]; which != "" && which != OwnMachine {
			return true
		}
	}
	return false
}
