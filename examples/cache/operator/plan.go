package operator

import "cmp"

// Verb is something that the operator can do.
type Verb string

// The verbs.
const (
	// Label and Unlabel put a member into the Service, and take it out.
	Label   Verb = "label"
	Unlabel Verb = "unlabel"
	// Detach makes a member take writes, Follow makes it a replica, and Failover makes it hand over.
	Detach   Verb = "detach"
	Follow   Verb = "follow"
	Failover Verb = "failover"
	// Replace deletes a member's pod.
	Replace Verb = "replace"
	// Shrink gives the StatefulSet the wanted size. It needs no member.
	Shrink Verb = "shrink"
)

// Action is a verb, the member that it is done to, and for Follow and Failover the other member.
type Action struct {
	Verb       Verb
	Member, To *Member
}

// Plan returns the next step. Each step follows from the state alone, so a crash between two of them loses nothing.
func (d Decisions) Plan(s State) []Action {
	if s.Wanted == 0 && s.Replicas > 0 {
		return []Action{{Verb: Shrink}}
	}
	// A ready member that does not answer may be the primary, or hold the newest writes.
	if s.Wanted == 0 || s.Members.First(func(m *Member) bool { return m.Ready && !m.Answers }) != nil {
		return nil
	}
	primary := d.Primary(s)
	// Clients leave an old primary before there is a new one, so that they never have two.
	if stale := d.Unlabel(s, primary); len(stale) > 0 {
		return each(stale, Unlabel, nil)
	}
	if primary == nil {
		if elected := d.Elect(s); elected != nil {
			return []Action{{Verb: Detach, Member: elected}}
		}
		return replaceBroken(s)
	}
	var actions []Action
	if !primary.Labelled {
		actions = d.Expose(s, primary)
	}
	if actions = append(actions, each(d.Strays(s, primary), Follow, primary)...); len(actions) > 0 {
		return actions
	}
	if !d.MustHandOver(s, primary) {
		return change(s, primary)
	}
	heirs := s.Members.Where(func(m *Member) bool { return s.Stays(m) && m.Follows(primary) })
	if len(heirs) > 0 {
		return d.HandOver(primary, cmp.Or(heirs.First(func(m *Member) bool { return !m.Outdated }), heirs[0]))
	}
	// A cache of one member has nobody to hand over to.
	if s.isWhole(primary) {
		return change(s, primary)
	}
	return replaceBroken(s)
}

// change moves towards the wanted size and template, with at most one member down.
func change(s State, primary *Member) []Action {
	if s.Wanted < s.Replicas {
		return []Action{{Verb: Shrink}}
	}
	if !s.isWhole(primary) {
		return replaceBroken(s)
	}
	outdated := s.Members.Where(func(m *Member) bool { return m.Outdated })
	if len(outdated) == 0 {
		return nil
	}
	next := cmp.Or(outdated.First(func(m *Member) bool { return m != primary }), primary)
	return []Action{{Verb: Replace, Member: next}}
}

// replaceBroken gives the newest template to the pods in which no server runs. They have no data to lose.
func replaceBroken(s State) []Action {
	return each(s.Members.Where(func(m *Member) bool { return m.Outdated && !m.Answers && !m.Terminating }), Replace, nil)
}

func each(members Members, verb Verb, to *Member) (actions []Action) {
	for _, m := range members {
		actions = append(actions, Action{Verb: verb, Member: m, To: to})
	}
	return actions
}
