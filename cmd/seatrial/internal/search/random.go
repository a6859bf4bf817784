package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	// candidates is how many scenarios are drawn for one that is run. Drawing costs next to nothing.
	candidates = 8
	// corpusSize is how many scenarios that reached new states are kept, and longest how many steps they may have.
	corpusSize = 256
	longest    = 12
)

// wanderer draws scenarios. It favours what it has tried least, and varies those that reached new states.
type wanderer struct {
	*Options
	random *rand.Rand
	drawn  int
	tried  map[uint64]int
	corpus [][]scenarios.Step
}

func newWanderer(o *Options) *wanderer {
	return &wanderer{Options: o, random: rand.New(rand.NewPCG(uint64(o.Seed), uint64(o.Shard.Item(0)))), tried: map[uint64]int{}}
}

// next returns nil only if the cluster suits nothing that it draws.
func (w *wanderer) next() *trial {
	const patience = 100 * candidates
	var best *scenarios.Scenario
	bestScore, vary := -1.0, len(w.corpus) > 0 && w.random.IntN(4) == 0
	for n := 0; n < candidates || best == nil && n < patience; n++ {
		s := &scenarios.Scenario{}
		if vary {
			s.Steps = w.Generator.Vary(w.random, w.corpus[w.random.IntN(len(w.corpus))])
		} else {
			s.Steps = w.Generator.Draw(w.random)
		}
		if score := w.score(s.Steps); score > bestScore && w.Suits(s) && !w.Alone(s) {
			best, bestScore = s, score
		}
	}
	if best == nil {
		return nil
	}
	for _, combination := range combinations(best.Steps) {
		w.tried[combination]++
	}
	number := w.Shard.Item(w.drawn)
	w.drawn++
	best.Name = fmt.Sprintf("random-%d", number+1)
	// With few changes the undisturbed runs are soon all known, and comparing is free.
	best.Compare = len(slices.DeleteFunc(slices.Clone(best.Steps), func(s scenarios.Step) bool { return !s.ChangesSpec() })) <= 2 &&
		w.Virtual && worthComparing(best.Steps)
	// No two runs of a search have the same seed, in any shard.
	seed := 1 + (w.Seed*100_000+int64(number))%math.MaxInt32
	return &trial{scenario: best, seed: seed, kind: randomKind, detail: States}
}

// score is how new a scenario is, for what it costs.
func (w *wanderer) score(steps []scenarios.Step) float64 {
	sum := 0.0
	for _, combination := range combinations(steps) {
		n := float64(1 + w.tried[combination])
		sum += 1 / n
	}
	return sum / float64(len(steps)+4)
}

// combinations are the ways in which a scenario's steps meet: each fault with its change, and each change with those before it.
func combinations(steps []scenarios.Step) []uint64 {
	var (
		all                   []uint64
		armed                 []string
		last, earlier, moment string
	)
	for i, name := range labels(steps) {
		switch step := steps[i]; {
		case step.ChangesSpec():
			all = append(all, hash(last, moment, name), hash(earlier, last, name, moment == "settle"))
			for _, fault := range armed {
				all = append(all, hash(fault, "before", name))
			}
			earlier, last, moment, armed = last, name, "", nil
		case step.Settles():
			moment, armed = name, nil
		case step.Await != nil:
			moment = name
		case step.Expect != "":
			all = append(all, hash(name, last))
		case !step.Blocks() && step.Heal == nil:
			all, armed = append(all, hash(last, moment == "settle", name)), append(armed, name)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (w *wanderer) learn(t *trial, newStates int) {
	steps := t.scenario.Steps
	if newStates == 0 || t.run.Verdict != reports.Pass || len(steps) > longest || !w.Generator.Fair(steps) {
		return
	}
	if len(w.corpus) < corpusSize {
		w.corpus = append(w.corpus, steps)
	} else {
		w.corpus[w.random.IntN(corpusSize)] = steps
	}
}
