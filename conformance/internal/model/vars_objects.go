package model

import (
	"slices"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// VarsWith is AllVars, with the objects of some kinds in the run's namespace.
func (s *State) VarsWith(kinds []string) expr.Vars {
	vars := s.AllVars()
	vars["objects"] = func() any {
		objects := map[string][]map[string]any{}
		for _, kind := range kinds {
			objects[kind] = nil
		}
		for _, obj := range s.Objects.Main.All() {
			if kind := kube.KindOf(obj).Kind; slices.Contains(kinds, kind) {
				fields, _ := kube.Fields(obj) // it came from JSON
				objects[kind] = append(objects[kind], fields)
			}
		}
		return objects
	}
	return vars
}
