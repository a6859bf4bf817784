package scenarios

// SecondGroup stands for the name of the target's second group that scales.
const SecondGroup = "second-group"

// NeighbourChange is the change that a target's second resource gets, where it must differ in more than its name.
const NeighbourChange = "neighbour"

// Scale asks for a size. With no Group, it is the first group's.
type Scale struct {
	Group string `json:"group,omitempty"`
	To    int    `json:"to" file:"required,shorthand"`
}

// Resizes reports whether the step changes the size of a group.
func (s Step) Resizes() bool {
	return s.Scale != nil || s.GrowGroup+s.ShrinkGroup+s.AddGroup+s.RemoveGroup != ""
}

func (s Step) groupTraits() Traits {
	t := Traits{Class: SpecChange, Group: s.GrowGroup + s.ShrinkGroup + s.AddGroup + s.RemoveGroup}
	switch {
	case s.GrowGroup != "":
		t.Growth = 1
	case s.ShrinkGroup != "":
		t.Growth = -1
	}
	return t.needing(ScaleIn, s.ShrinkGroup != "").needing(RemovesGroups, t.Growth == 0)
}
