package explore

import (
	"cmp"
	"slices"
)

// queue holds points, the most telling first.
type queue []*injectionPoint

func byRank(a, b *injectionPoint) int { return cmp.Or(a.round-b.round, cmp.Compare(a.rank, b.rank)) }

// take removes the first point that is not bound to fail in a known way; nil if there is none.
func (q *queue) take(known *knownFailures) *injectionPoint {
	i := slices.IndexFunc(*q, func(p *injectionPoint) bool {
		if known.isEmpty() {
			return true
		}
		if p.patterns == nil {
			p.patterns = patternsOf(p.with(p))
		}
		return !known.expects(p.patterns)
	})
	if i < 0 {
		return nil
	}
	p := (*q)[i]
	*q = slices.Delete(*q, i, i+1)
	return p
}

// ranking puts each kind, verb, object and phase once before any repeat. Within a round, kinds and phases take turns.
type ranking struct{ repeats, turns map[rankGroup]int }

type rankGroup struct {
	kind        kind
	phase, what string
	round       int
}

func newRanking() ranking { return ranking{repeats: map[rankGroup]int{}, turns: map[rankGroup]int{}} }

// place gives a point its round and its rank, after those that were placed before it.
func (r ranking) place(p *injectionPoint) {
	distinct := rankGroup{kind: p.kind, phase: p.phase, what: p.what}
	p.round = r.repeats[distinct]
	turn := rankGroup{kind: p.kind, phase: p.phase, round: p.round}
	r.repeats[distinct]++
	r.turns[turn]++
	p.rank = float64(r.turns[turn]) / float64(p.kind.weight)
}
