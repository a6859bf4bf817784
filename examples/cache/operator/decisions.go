package operator

import (
	"cmp"
	"slices"
)

// Decisions are the judgements that keep the data safe. They do no I/O.
type Decisions struct {
	// Primary picks the member that is the primary now; nil if none is.
	Primary func(State) *Member
	// Elect picks the member that takes over when there is no primary; nil to wait.
	Elect func(State) *Member
	// Unlabel picks the members that clients must no longer be sent to. The primary may be nil.
	Unlabel func(s State, primary *Member) Members
	// Expose sends clients to the primary.
	Expose func(s State, primary *Member) []Action
	// Strays picks the members that must be told to follow the primary.
	Strays func(s State, primary *Member) Members
	// MustHandOver reports whether the primary is about to go.
	MustHandOver func(s State, primary *Member) bool
	// HandOver moves the primary's role to one of its replicas.
	HandOver func(primary, successor *Member) []Action
}

// Sound returns the right decisions.
func Sound() Decisions {
	return Decisions{
		Primary: primaryByItsOwnWord, Elect: mostAdvanced, Unlabel: allButPrimary, Expose: label, Strays: followingOthers,
		MustHandOver: isAboutToGo, HandOver: coordinatedFailover,
	}
}

// primaryByItsOwnWord does not go by the label, which stays on a pod whose server has restarted empty. A primary that
// terminates still counts, because it may hold writes that no replica has. Of two, the one that clients use wins.
func primaryByItsOwnWord(s State) *Member {
	primaries := s.Members.Where(func(m *Member) bool { return m.IsPrimary })
	return cmp.Or(primaries.First(func(m *Member) bool { return m.Labelled }), furthest(primaries))
}

// mostAdvanced takes even a member that is about to go, since it can hand over afterwards.
func mostAdvanced(s State) *Member {
	return furthest(s.Members.Where(func(m *Member) bool { return m.Answers }))
}

func furthest(members Members) *Member {
	if len(members) == 0 {
		return nil
	}
	return slices.MaxFunc(members, func(a, b *Member) int { return a.Offset - b.Offset })
}

func allButPrimary(s State, primary *Member) Members {
	return s.Members.Where(func(m *Member) bool { return m.Labelled && m != primary })
}

func label(_ State, primary *Member) []Action { return []Action{{Verb: Label, Member: primary}} }

// followingOthers includes an old primary, which then stops taking writes.
func followingOthers(s State, primary *Member) Members {
	return s.Members.Where(func(m *Member) bool { return m.Answers && m != primary && m.Upstream != primary.Address })
}

// isAboutToGo lets a primary with an old template be the last to be replaced.
func isAboutToGo(s State, primary *Member) bool {
	isLastToRoll := primary.Outdated && s.Members.First(func(m *Member) bool { return m.Outdated && m != primary }) == nil
	return primary.Terminating || primary.Ordinal >= s.Wanted || isLastToRoll
}

// coordinatedFailover has the primary pause its clients until the successor has every write.
func coordinatedFailover(primary, successor *Member) []Action {
	return []Action{{Verb: Failover, Member: primary, To: successor}}
}
