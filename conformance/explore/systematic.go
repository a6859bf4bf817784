package explore

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// The kinds of run that are no single point.
const (
	undisturbedKind = "undisturbed"
	pairKind        = "pair of points"
	randomKind      = "random"
)

// systematic plays each scenario undisturbed, then with each of its points, then with pairs of them.
type systematic struct {
	*config
	bases []*scenarios.Scenario
	// begun and ended count the undisturbed runs, and acts has those of each that passed.
	begun, ended int
	acts         map[*scenarios.Scenario][]probe.Act

	segments []*segment
	// queue holds this shard's points that are left, the most telling first.
	queue      []*injectionPoint
	equivalent map[string]int
	pairs      int
	nextPair   func() ([]*injectionPoint, bool)
	stop       func()
}

func newSystematic(o *config) *systematic {
	bases := slices.Clone(o.Scenarios)
	if len(bases) == 0 {
		for _, steps := range o.generator.Plain() {
			names := slices.DeleteFunc(probe.Labels(steps), func(name string) bool { return name == "settle" })
			bases = append(bases, &scenarios.Scenario{
				Name: strings.ReplaceAll(strings.Join(names, "-"), " ", "-"), Steps: steps,
			})
		}
	}
	bases = slices.DeleteFunc(bases, func(s *scenarios.Scenario) bool { return o.fit(s) == conformance.Skipped })
	// Of equivalent points the first is tried, and that should be the cheapest.
	slices.SortStableFunc(bases, func(a, b *scenarios.Scenario) int { return len(a.Steps) - len(b.Steps) })
	s := &systematic{config: o, bases: bases, acts: map[*scenarios.Scenario][]probe.Act{}, equivalent: map[string]int{}}
	s.nextPair, s.stop = iter.Pull(s.allPairs)
	return s
}

// seedFor is the same for a scenario and its points, so that in virtual time they agree up to the fault.
func (s *systematic) seedFor(base *scenarios.Scenario) int64 { return cmp.Or(base.Seed, s.Seed) }

// undisturbed returns the next such run. Each shard makes them all, to learn their points, and counts only its own.
func (s *systematic) undisturbed() *trial {
	if s.begun == len(s.bases) {
		return nil
	}
	base, own := s.bases[s.begun], s.Shard.Owns(uint64(s.begun))
	s.begun++
	return &trial{scenario: base, base: base, seed: s.seedFor(base), kind: undisturbedKind,
		digest: probe.Digest{Detail: probe.Acts}, borrowed: !own}
}

// next returns nil if it has nothing now.
func (s *systematic) next() *trial {
	var points []*injectionPoint
	name := pairKind
	if len(s.queue) > 0 {
		points, name, s.queue = s.queue[:1], s.queue[0].kind.name, s.queue[1:]
	} else if s.ended < len(s.bases) {
		return nil
	} else if points, _ = s.nextPair(); points == nil {
		return nil
	} else {
		s.pairs--
	}
	base, steps := points[0].base, points[0].with(points...)
	scenario := &scenarios.Scenario{Name: fmt.Sprintf("%.90s.%06x", base.Name, probe.Hash(steps)&0xffffff),
		Needs: base.Needs, Compare: worthComparing(steps), Steps: steps}
	return &trial{scenario: scenario, base: base, seed: s.seedFor(base), kind: name,
		digest: probe.Digest{Detail: probe.States}}
}

// worthComparing is false if the resource is gone at the end, since then nothing may be left anyway.
func worthComparing(steps []scenarios.Step) bool {
	baseline, err := (&scenarios.Scenario{Steps: steps}).Baseline()
	return err == nil && baseline.Steps[len(baseline.Steps)-1].Delete == ""
}

func (s *systematic) learn(t *trial) {
	if t.kind != undisturbedKind {
		return
	}
	// What a scenario violates by itself, it would violate at every point.
	if t.run.Verdict == reports.Pass && len(t.run.Waived) == 0 {
		s.acts[t.base] = t.digest.Acts
	}
	if s.ended++; s.ended == len(s.bases) {
		s.plan()
	}
}

func (s *systematic) plan() {
	lagFor := 5 * time.Second
	if s.virtual {
		lagFor = 30 * time.Second
	}
	known := map[uint64]bool{}
	for _, base := range s.bases {
		if s.acts[base] == nil {
			continue
		}
		all, start := segments(base, s.acts[base])
		for _, st := range all {
			st.addRequests()
			if st.at < len(base.Steps) && base.Steps[st.at].ChangesSpec() {
				st.addWatches(start, s.acts[base], lagFor)
				st.addChanges(s.generator)
			}
			st.points = slices.DeleteFunc(st.points, func(p *injectionPoint) bool {
				p.findKey()
				skip := p.same || known[p.key]
				known[p.key] = known[p.key] || !p.same
				if skip && s.Shard.Owns(p.key) {
					s.equivalent[p.kind.name]++
				}
				return skip
			})
			st.acts = nil
			s.queue = append(s.queue, st.points...)
		}
		s.segments = append(s.segments, all...)
	}
	s.acts = nil
	byPromise(s.queue)
	for _, st := range s.segments {
		st.points = st.points[:0]
	}
	for _, p := range s.queue {
		for _, earlier := range p.points {
			if s.ownsPair(earlier, p) {
				s.pairs++
			}
		}
		p.points = append(p.points, p)
	}
	s.queue = slices.DeleteFunc(s.queue, func(p *injectionPoint) bool { return !s.Shard.Owns(p.key) })
}

// byPromise puts each kind, verb, object and phase once before any repeat. Within a round, kinds and phases take turns.
func byPromise(points []*injectionPoint) {
	type group struct {
		kind        kind
		phase, what string
		round       int
	}
	ranks, repeats, turns := map[*injectionPoint]float64{}, map[group]int{}, map[group]int{}
	for _, p := range points {
		distinct := group{kind: p.kind, phase: p.phase, what: p.what}
		p.round = repeats[distinct]
		turn := group{kind: p.kind, phase: p.phase, round: p.round}
		repeats[distinct]++
		turns[turn]++
		ranks[p] = float64(turns[turn]) / float64(p.kind.weight)
	}
	slices.SortStableFunc(points, func(a, b *injectionPoint) int {
		return cmp.Or(a.round-b.round, cmp.Compare(ranks[a], ranks[b]))
	})
}

// hasDistinct reports whether a point is left that repeats no other.
func (s *systematic) hasDistinct() bool { return len(s.queue) > 0 && s.queue[0].round == 0 }

// ownsPair is false for two points that each give the scenario another ending, and for one whose expectation allows for
// no other fault.
func (s *systematic) ownsPair(a, b *injectionPoint) bool {
	expects := func(step scenarios.Step) bool { return step.Expect != "" }
	return (a.instead == nil || b.instead == nil) && s.Shard.Owns(a.key+b.key) &&
		!slices.ContainsFunc(a.instead, expects) && !slices.ContainsFunc(b.instead, expects)
}

// allPairs yields those within a segment, the pairs of the most telling points first.
func (s *systematic) allPairs(yield func([]*injectionPoint) bool) {
	for second, more := 1, true; more; second++ {
		more = false
		for _, st := range s.segments {
			if second >= len(st.points) {
				continue
			}
			more = true
			for _, a := range st.points[:second] {
				if b := st.points[second]; s.ownsPair(a, b) && !yield([]*injectionPoint{a, b}) {
					return
				}
			}
		}
	}
}

// left counts by kind what has not been begun.
func (s *systematic) left() map[string]int {
	left := map[string]int{pairKind: s.pairs, undisturbedKind: s.Shard.Share(len(s.bases)) - s.Shard.Share(s.begun)}
	for _, p := range s.queue {
		left[p.kind.name]++
	}
	return left
}
