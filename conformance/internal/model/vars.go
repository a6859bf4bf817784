package model

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// Vars are the variables of the target's expressions. Later events do not change them.
func (s *State) Vars() expr.Vars {
	var set kube.Object
	sets := s.Members.Sets()
	if i := slices.IndexFunc(sets, func(set *Set) bool { return set.Object != nil }); i >= 0 {
		set = sets[i].Object
	}
	return expr.Vars{
		"resource": expr.Object(s.Resource.Object), "statefulSet": expr.Object(set), "wanted": s.Resource.DesiredSize(),
	}
}

// AllVars are the variables of a scenario's conditions, and of a target's own invariants.
func (s *State) AllVars() expr.Vars {
	vars := s.Vars()
	vars["members"] = func() any {
		members := []map[string]any{}
		for _, m := range s.Members.All() {
			if r := s.Replication.Of(m.Name); m.Pod() != nil {
				members = append(members, map[string]any{
					"name": m.Name, "group": m.Group().Name, "index": m.Index(), "ordinal": m.Ordinal,
					"state": m.Phase(), "ready": m.Available(), "restarts": m.Restarts(),
					"role": string(r.Role), "follows": r.Follows, "position": r.Holds.Len(),
				})
			}
		}
		return members
	}
	vars["facts"] = func() any {
		facts := map[string]any{}
		for name, source := range s.Contract.Facts {
			value, err := expr.Resource.Value(source, s.Vars())
			facts[name], s.Err = value, cmp.Or(s.Err, err)
		}
		return facts
	}
	return vars
}
