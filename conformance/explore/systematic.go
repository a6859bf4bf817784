package explore

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/generate"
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

// systematic plays each scenario undisturbed, then with each of its points, and at last with pairs of them.
type systematic struct {
	*config
	bases []*scenarios.Scenario
	// begun and ended count the undisturbed runs. The leading ones show the writes of each kind of change.
	begun, ended, leading int

	// writes and others hold this shard's points that are left. The first has the crash and the error of each distinct
	// write of each kind of change.
	writes, others queue
	ranking        ranking
	// seen has the key of each point so far. It is false for one that was only guessed.
	seen       map[uint64]bool
	equivalent map[string]int

	// segments are those whose points are paired, and failed has the keys of the points that fail by themselves.
	segments []*segment
	failed   map[uint64]bool
	pairs    int
	pullPair func() ([]*injectionPoint, bool)
	stop     func()
}

func newSystematic(c *config) *systematic {
	s := &systematic{
		config: c, bases: chooseBases(c), ranking: newRanking(),
		seen: map[uint64]bool{}, failed: map[uint64]bool{}, equivalent: map[string]int{},
	}
	s.leading = countLeading(s.bases)
	s.pullPair, s.stop = iter.Pull(s.allPairs)
	if len(s.bases) > 0 && s.bases[0].Steps[0].Create != nil {
		s.guess(s.bases[0])
	}
	return s
}

// guess queues the points that need no undisturbed run, since every operator makes a workload and reports a status.
// In real time that run takes long, and the search should not wait for it with its faults.
func (s *systematic) guess(base *scenarios.Scenario) {
	all, _ := segments(base, nil)
	for writes := 1; writes <= 2; writes++ {
		p := all[0].add(crash, "", false, crashAfter(writes))
		p.findKey()
		if s.seen[p.key] = false; s.Shard.Owns(p.key) {
			s.writes = append(s.writes, p)
		}
	}
}

// seedFor is the same for a scenario and its points, so that in virtual time they agree up to the fault.
func (s *systematic) seedFor(base *scenarios.Scenario) int64 { return cmp.Or(base.Seed, s.Seed) }

// nextUndisturbed returns the next such run. Each shard makes them all, to learn their points, and counts only its own.
func (s *systematic) nextUndisturbed(*knownFailures) *trial {
	if s.begun == len(s.bases) {
		return nil
	}
	base, own := s.bases[s.begun], s.Shard.Owns(uint64(s.begun))
	s.begun++
	return &trial{scenario: base, base: base, seed: s.seedFor(base), kind: undisturbedKind,
		digest: probe.Digest{Detail: probe.Acts}, borrowed: !own}
}

func (s *systematic) nextLeading(known *knownFailures) *trial {
	if s.begun >= s.leading {
		return nil
	}
	return s.nextUndisturbed(known)
}

func (s *systematic) nextWrite(known *knownFailures) *trial { return s.single(s.writes.take(known)) }

// nextOther goes on to pairs once no single point is left, and none is to come.
func (s *systematic) nextOther(known *knownFailures) *trial {
	if len(s.writes)+len(s.others) > 0 || s.ended < len(s.bases) {
		return s.single(s.others.take(known))
	}
	for {
		pair, _ := s.pullPair()
		if pair == nil {
			return nil
		}
		if s.pairs--; !s.failed[pair[0].key] && !s.failed[pair[1].key] {
			return s.trialOf(pairKind, pair...)
		}
		s.equivalent[pairKind]++
	}
}

func (s *systematic) single(p *injectionPoint) *trial {
	if p == nil {
		return nil
	}
	t := s.trialOf(p.kind.name, p)
	t.point = p
	return t
}

func (s *systematic) trialOf(kind string, points ...*injectionPoint) *trial {
	base, steps := points[0].base, points[0].with(points...)
	scenario := &scenarios.Scenario{Name: fmt.Sprintf("%.90s.%06x", base.Name, probe.Hash(steps)&0xffffff),
		Needs: base.Needs, Compare: worthComparing(steps), Steps: steps}
	return &trial{scenario: scenario, base: base, seed: s.seedFor(base), kind: kind,
		digest: probe.Digest{Detail: probe.States}}
}

func (s *systematic) learn(t *trial) {
	if t.point != nil && t.run.Verdict == reports.Fail {
		s.failed[t.point.key] = true
	}
	if t.kind != undisturbedKind {
		return
	}
	s.ended++
	for _, st := range s.addPoints(t, s.generator, s.Shard) {
		for i, p := range st.points {
			for _, earlier := range st.points[:i] {
				if s.ownsPair(earlier, p) {
					s.pairs++
				}
			}
		}
		s.segments = append(s.segments, st)
	}
}

// addPoints queues a shard's part of the new points of an undisturbed run, and returns its segments.
func (s *systematic) addPoints(t *trial, g generate.Generator, part Shard) []*segment {
	// What a scenario violates by itself, it would violate at every point. A waiver is no help to a run that it ends.
	if t.run.Verdict != reports.Pass || t.digest.GaveUp {
		return nil
	}
	lagFor := 5 * time.Second
	if s.virtual {
		lagFor = 30 * time.Second
	}
	all, start := segments(t.base, t.digest.Acts)
	for _, st := range all {
		st.addRequests()
		if st.isChange() {
			st.addWatches(start, t.digest.Acts, lagFor)
			st.addChanges(g)
		}
		st.points = slices.DeleteFunc(st.points, func(p *injectionPoint) bool { return !s.enqueue(p, part) })
		st.acts = nil
		slices.SortStableFunc(st.points, byRank)
	}
	slices.SortStableFunc(s.writes, byRank)
	slices.SortStableFunc(s.others, byRank)
	return all
}

// enqueue reports false if the point is equivalent to an earlier one.
func (s *systematic) enqueue(p *injectionPoint, part Shard) bool {
	p.findKey()
	known, queued := s.seen[p.key]
	if p.same || known {
		if part.Owns(p.key) {
			s.equivalent[p.kind.name]++
		}
		return false
	}
	s.seen[p.key] = true
	s.ranking.place(p)
	switch {
	case queued || !part.Owns(p.key):
	case p.round == 0 && (p.kind == crash || p.kind == refusedWrite) && p.isChange():
		s.writes = append(s.writes, p)
	default:
		s.others = append(s.others, p)
	}
	return true
}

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
	for _, p := range slices.Concat(s.writes, s.others) {
		left[p.kind.name]++
	}
	return left
}
