// Bugs is the cache operator with a seeded bug: a mistake from a public report in place of the right decisions.
package main

import (
	"cmp"

	"github.com/seatrial/seatrial/examples/cache/operator"
	"github.com/seatrial/seatrial/examples/internal/seeded"
)

type (
	decisions = operator.Decisions
	state     = operator.State
	member    = operator.Member
	action    = operator.Action
)

func main() { seeded.Main(bugs(), operator.Sound(), operator.Main) }

func bugs() []seeded.Bug[decisions] {
	sound := operator.Sound()
	return []seeded.Bug[decisions]{{
		Name: "roll-the-primary", CaughtBy: "hands-over",
		Mistake: "Replaces the primary's pod like any other.",
		Source:  "https://github.com/zalando/postgres-operator/pull/114",
		Replace: func(d *decisions) {
			d.MustHandOver = func(s state, primary *member) bool { return primary.Terminating || primary.Ordinal >= s.Wanted }
		},
	}, {
		Name: "scale-the-primary-away", CaughtBy: "hands-over",
		Mistake: "Hands over in a rollout, but not in a shrink.",
		Source:  "https://github.com/zalando/postgres-operator/pull/114",
		Replace: func(d *decisions) {
			d.MustHandOver = func(s state, primary *member) bool {
				return primary.Ordinal < s.Wanted && sound.MustHandOver(s, primary)
			}
		},
	}, {
		Name: "abandon-terminating-primary", CaughtBy: "no-lost-write",
		Mistake: "Takes a primary that terminates for dead, and promotes a replica as it is.",
		Source:  "https://github.com/dragonflydb/dragonfly-operator/issues/289",
		Replace: func(d *decisions) {
			overlook(d, func(_ state, m *member) bool { return m.Terminating })
		},
	}, {
		Name: "trust-the-label", CaughtBy: "no-lost-write",
		Mistake: "Makes the labelled pod the primary again, though it has restarted empty.",
		Source:  "https://github.com/dragonflydb/dragonfly-operator/issues/385",
		Replace: func(d *decisions) {
			labelled := func(s state) *member {
				return s.Members.First(func(m *member) bool { return m.Labelled && m.Answers })
			}
			d.Elect = func(s state) *member { return cmp.Or(labelled(s), sound.Elect(s)) }
			d.Unlabel = func(s state, primary *member) operator.Members { return sound.Unlabel(s, cmp.Or(primary, labelled(s))) }
		},
	}, {
		Name: "promote-first-ready-replica", CaughtBy: "no-lost-write",
		Mistake: "Promotes a replica without comparing offsets.",
		Source:  "https://github.com/mariadb-operator/mariadb-operator/issues/209",
		Replace: func(d *decisions) {
			d.Elect = func(s state) *member { return s.Members.First(func(m *member) bool { return m.Answers && m.Ready }) }
		},
	}, {
		Name: "leave-old-primary-writable", CaughtBy: "no-lost-write",
		Mistake: "Promotes the successor while the old primary still takes writes.",
		Source:  "https://github.com/mariadb-operator/mariadb-operator/issues/1719",
		Replace: func(d *decisions) {
			d.HandOver = func(primary, successor *member) []action {
				return append([]action{{Verb: operator.Detach, Member: successor}}, relabel(primary, successor)...)
			}
		},
	}, {
		Name: "never-resume-switchover", CaughtBy: "has-primary",
		Mistake: "Takes a switchover for finished once the old primary follows the new one.",
		Source:  "https://github.com/mariadb-operator/mariadb-operator/issues/1852",
		Replace: func(d *decisions) {
			d.HandOver = func(primary, successor *member) []action {
				return append(sound.HandOver(primary, successor), relabel(primary, successor)...)
			}
			d.Expose = func(s state, primary *member) []action {
				if hasReplica(s, primary) {
					return nil
				}
				return sound.Expose(s, primary)
			}
		},
	}, {
		Name: "forget-cut-off-primary", CaughtBy: "one-primary",
		Mistake: "Replaces a primary that its replicas cannot reach, and leaves it in the Service.",
		Source:  "https://github.com/cloudnative-pg/cloudnative-pg/issues/7407",
		Replace: func(d *decisions) { overlook(d, isCutOff) },
	}}
}

// overlook assigns the roles as if some members were gone.
func overlook(d *decisions, isGone func(state, *member) bool) {
	sound := operator.Sound()
	d.Primary = func(s state) *member { return sound.Primary(without(s, isGone)) }
	d.Elect = func(s state) *member { return sound.Elect(without(s, isGone)) }
	d.Unlabel = func(s state, primary *member) operator.Members { return sound.Unlabel(without(s, isGone), primary) }
	d.Strays = func(s state, primary *member) operator.Members { return sound.Strays(without(s, isGone), primary) }
}

func without(s state, isGone func(state, *member) bool) state {
	rest := s
	rest.Members = s.Members.Where(func(m *member) bool { return !isGone(s, m) })
	return rest
}

func relabel(from, to *member) []action {
	return []action{{Verb: operator.Label, Member: to}, {Verb: operator.Unlabel, Member: from}}
}

func hasReplica(s state, primary *member) bool {
	return s.Members.First(func(m *member) bool { return m.Follows(primary) }) != nil
}

// isCutOff reports whether a member serves clients with no replica, though others have had data from it.
func isCutOff(s state, m *member) bool {
	return m.IsPrimary && m.Labelled && !hasReplica(s, m) &&
		s.Members.First(func(other *member) bool { return other != m && other.Offset > 0 }) != nil
}
