package explore

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	// candidates is how many scenarios are drawn for one that is run. Drawing costs next to nothing.
	candidates = 6
	// corpusSize is how many scenarios that reached new states are kept, and longest how many steps they may have.
	corpusSize = 256
	longest    = 12
)

// randomSearch draws scenarios. It favours what it has tried least, and varies those that reached new states.
type randomSearch struct {
	*config
	// generator is the config's, with the edits that are known to work so far.
	generator generate.Generator
	random    *rand.Rand
	drawn     int
	tried     map[uint64]int
	corpus    [][]scenarios.Step
}

func newRandomSearch(o *config) *randomSearch {
	return &randomSearch{config: o, generator: o.generator,
		random: rand.New(rand.NewPCG(uint64(o.Seed), uint64(o.Shard.Item(0)))),
		tried:  map[uint64]int{}}
}

// next returns nil only if nothing that it draws suits the cluster, and has a chance to pass.
func (w *randomSearch) next(known *knownFailures) *trial {
	const maxDraws = 100 * candidates
	var best *scenarios.Scenario
	bestScore, vary := -1.0, len(w.corpus) > 0 && w.random.IntN(4) == 0
	for n := 0; n < candidates || best == nil && n < maxDraws; n++ {
		s := &scenarios.Scenario{}
		if vary {
			s.Steps = w.generator.Vary(w.random, w.corpus[w.random.IntN(len(w.corpus))])
		} else {
			s.Steps = w.generator.Draw(w.random)
		}
		if score := w.score(s.Steps); score > bestScore && w.fit(s) == conformance.Shared && !known.dooms(s.Steps) {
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
	best.Compare = len(slices.DeleteFunc(slices.Clone(best.Steps),
		func(s scenarios.Step) bool { return !s.ChangesSpec() })) <= 2 &&
		w.virtual && worthComparing(best.Steps)
	// No two runs of a search have the same seed, in any shard.
	seed := 1 + (w.Seed*100_000+int64(number))%math.MaxInt32
	return &trial{scenario: best, seed: seed, kind: randomKind, digest: probe.Digest{Detail: probe.States}}
}

// score is how seldom a scenario's rarest combination has been tried.
// Of equals the shorter wins, so what is simple comes first.
func (w *randomSearch) score(steps []scenarios.Step) float64 {
	least := math.MaxInt
	for _, combination := range combinations(steps) {
		least = min(least, w.tried[combination])
	}
	return 1 / (1 + float64(least)) / float64(len(steps)+4)
}

// combinations are the ways in which a scenario's steps meet: a change with those before it, a fault with its change,
// and a wait with both.
func combinations(steps []scenarios.Step) []uint64 {
	var (
		all []uint64
		// armed are the faults since the last change, and newest the last of those that have not been healed.
		armed                         []string
		last, earlier, moment, newest string
		calm                          bool
	)
	for i, name := range probe.Labels(steps) {
		switch step := steps[i]; {
		case step.ChangesSpec():
			all = append(all, probe.Hash(last, moment, name))
			if calm = calm && moment == "settle"; calm {
				all = append(all, probe.Hash(earlier, last, name))
			}
			for _, fault := range armed {
				all = append(all, probe.Hash(fault, "before", name))
			}
			earlier, last, calm, moment, armed = last, name, moment == "settle", "", nil
		case step.Await != nil:
			moment = name
		case step.Heal != nil:
			newest = ""
		case step.Blocks():
			if strings.HasPrefix(newest, "hold") || step.Expect != "" {
				all = append(all, probe.Hash(newest, earlier, last, name))
			}
			if step.Settles() {
				moment, armed = name, nil
			}
		default:
			if newest, armed = name, append(armed, name); step.Hold == nil {
				all = append(all, probe.Hash(last, moment == "settle", name))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (w *randomSearch) learn(t *trial, newStates int) {
	steps := t.scenario.Steps
	if newStates == 0 || t.run.Verdict != reports.Pass || len(steps) > longest || !w.generator.Fair(steps) {
		return
	}
	if len(w.corpus) < corpusSize {
		w.corpus = append(w.corpus, steps)
	} else {
		w.corpus[w.random.IntN(corpusSize)] = steps
	}
}
