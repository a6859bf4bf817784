package model

import (
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// AllVars are the variables of a scenario's conditions, and of a target's own invariants.
func (w *World) AllVars() expr.Vars {
	vars := w.Vars()
	vars["members"] = func() any { return w.memberVars() }
	vars["facts"] = func() any { return w.factVars() }
	return vars
}

// ObjectVars holds, for each of those kinds, the objects of the run's namespace.
func (w *World) ObjectVars(kinds []string) map[string][]map[string]any {
	objects := map[string][]map[string]any{}
	for _, kind := range kinds {
		objects[kind] = nil
	}
	for _, obj := range w.Main.All() {
		kind := kube.KindOf(obj).Kind
		if _, wanted := objects[kind]; wanted {
			fields, _ := kube.Fields(obj) // it came from JSON
			objects[kind] = append(objects[kind], fields)
		}
	}
	return objects
}

// memberVars lists those that have a pod, by ordinal.
func (w *World) memberVars() []map[string]any {
	members := []map[string]any{}
	for _, m := range w.Everyone() {
		if m.Pod() != nil {
			members = append(members, map[string]any{
				"name": m.Name, "ordinal": m.Ordinal, "state": m.State(), "ready": m.Available(), "restarts": m.Restarts(),
			})
		}
	}
	return members
}

func (w *World) factVars() map[string]any {
	facts := map[string]any{}
	for name, source := range w.Facts {
		value, err := expr.Resource.Value(source, w.Vars())
		w.holds(false, err)
		facts[name] = value
	}
	return facts
}
