package main

import (
	"cmp"

	. "github.com/seatrial/seatrial/examples/cache/operator" //nolint:revive,staticcheck // bugs read as its own code
)

// bug is one mistake, the invariant that must catch it, and the public report of its kind.
type bug struct {
	name, mistake, caughtBy, source string
	replace                         func(*Decisions)
}

func (b bug) decisions() Decisions {
	d := Sound()
	b.replace(&d)
	return d
}

const (
	zalando114   = "https://github.com/zalando/postgres-operator/pull/114"
	dragonfly289 = "https://github.com/dragonflydb/dragonfly-operator/issues/289"
	dragonfly385 = "https://github.com/dragonflydb/dragonfly-operator/issues/385"
	mariadb209   = "https://github.com/mariadb-operator/mariadb-operator/issues/209"
	mariadb1719  = "https://github.com/mariadb-operator/mariadb-operator/issues/1719"
	mariadb1852  = "https://github.com/mariadb-operator/mariadb-operator/issues/1852"
	cnpg7407     = "https://github.com/cloudnative-pg/cloudnative-pg/issues/7407"
)

func all() []bug {
	sound := Sound()
	return []bug{
		{"roll-the-primary", "Replaces the primary's pod like any other.", "hands-over", zalando114, func(d *Decisions) {
			d.MustHandOver = func(s State, primary *Member) bool { return primary.Terminating || primary.Ordinal >= s.Wanted }
		}},
		{"scale-the-primary-away", "Hands over in a rollout, but not in a shrink.", "hands-over", zalando114,
			func(d *Decisions) {
				d.MustHandOver = func(s State, primary *Member) bool {
					return primary.Ordinal < s.Wanted && sound.MustHandOver(s, primary)
				}
			}},
		{"abandon-terminating-primary", "Takes a primary that terminates for dead, and promotes a replica as it is.",
			"no-lost-write", dragonfly289, func(d *Decisions) {
				d.Primary = func(s State) *Member { return sound.Primary(living(s)) }
				d.Elect = func(s State) *Member { return sound.Elect(living(s)) }
			}},
		{"trust-the-label", "Makes the labelled pod the primary again, though it has restarted empty.",
			"no-lost-write", dragonfly385, trustTheLabel},
		{"promote-first-ready-replica", "Promotes a replica without comparing offsets.", "no-lost-write", mariadb209,
			func(d *Decisions) {
				d.Elect = func(s State) *Member { return s.Members.First(func(m *Member) bool { return m.Answers && m.Ready }) }
			}},
		{"leave-old-primary-writable", "Promotes the successor while the old primary still takes writes.",
			"no-lost-write", mariadb1719, func(d *Decisions) {
				d.HandOver = func(primary, successor *Member) []Action {
					return []Action{
						{Verb: Detach, Member: successor}, {Verb: Label, Member: successor}, {Verb: Unlabel, Member: primary},
					}
				}
			}},
		{"never-resume-switchover", "Labels a primary only in the pass that hands over to it.", "has-primary", mariadb1852,
			neverResumeSwitchover},
		{"forget-cut-off-primary", "Replaces a primary that its replicas cannot reach, and leaves it in the Service.",
			"one-primary", cnpg7407, forgetCutOffPrimary},
	}
}

func living(s State) State {
	s.Members = s.Members.Where(func(m *Member) bool { return !m.Terminating })
	return s
}

func trustTheLabel(d *Decisions) {
	sound := Sound()
	labelled := func(s State) *Member { return s.Members.First(func(m *Member) bool { return m.Labelled && m.Answers }) }
	d.Elect = func(s State) *Member { return cmp.Or(labelled(s), sound.Elect(s)) }
	d.Unlabel = func(s State, primary *Member) Members { return sound.Unlabel(s, cmp.Or(primary, labelled(s))) }
}

// neverResumeSwitchover keeps in memory which member it has chosen, and labels no other.
func neverResumeSwitchover(d *Decisions) {
	sound, chosen := Sound(), ""
	d.Elect = func(s State) *Member {
		elected := sound.Elect(s)
		if elected != nil {
			chosen = elected.Address
		}
		return elected
	}
	d.HandOver = func(primary, successor *Member) []Action {
		chosen = successor.Address
		return sound.HandOver(primary, successor)
	}
	d.Expose = func(primary *Member) []Action {
		if primary.Address != chosen {
			return nil
		}
		return sound.Expose(primary)
	}
}

func forgetCutOffPrimary(d *Decisions) {
	sound := Sound()
	// A primary counts as cut off when others have data, and none of them is linked to it.
	inTouch := func(s State) State {
		all := s.Members
		s.Members = all.Where(func(m *Member) bool {
			return !m.IsPrimary || !m.Labelled || all.First(func(other *Member) bool { return other.Follows(m) }) != nil ||
				all.First(func(other *Member) bool { return other != m && other.Offset > 0 }) == nil
		})
		return s
	}
	d.Primary = func(s State) *Member { return sound.Primary(inTouch(s)) }
	d.Elect = func(s State) *Member { return sound.Elect(inTouch(s)) }
	d.Unlabel = func(s State, primary *Member) Members { return sound.Unlabel(inTouch(s), primary) }
}
