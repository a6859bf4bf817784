package explore

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/seatrial/seatrial/conformance"
	"github.com/seatrial/seatrial/conformance/internal/finding"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

const (
	// defaultSeed is the one that "seatrial run" takes.
	defaultSeed = 1
	// repeats is how often a finding is run again in real time.
	repeats = 5
)

// counterexample is a failure that has been shrunk as far as there was time for.
type counterexample struct {
	*trial
	// symptom is that of the failure that it came from.
	symptom finding.Symptom
	// sure says that it fails under two seeds, and so needs to win no race.
	sure    bool
	example reports.Example
}

func (w *counterexample) shows(symptom finding.Symptom) bool {
	return w.symptom == symptom ||
		slices.ContainsFunc(w.run.Violations, func(v reports.Violation) bool { return finding.SymptomOf(v) == symptom })
}

func (w *counterexample) beats(other *counterexample) bool {
	if w.sure != other.sure {
		return w.sure
	}
	return len(w.scenario.Steps) < len(other.scenario.Steps)
}

// shrinker keeps one violation while it takes away the rest.
type shrinker struct {
	*Search
	counterexample
	original  *trial
	violation reports.Violation
	// other is the second seed.
	other int64
	// failed holds the variants that did not keep the violation.
	failed map[uint64]bool
}

func (s *Search) shrink(ctx context.Context, t *trial, v reports.Violation) *counterexample {
	k := &shrinker{Search: s, counterexample: counterexample{trial: t}, original: t, violation: v,
		other: max(t.seed, defaultSeed+1), failed: map[uint64]bool{}}
	// If it does not come back, no variant that passes proves anything.
	if k.recheck(ctx) {
		for progress := true; progress && ctx.Err() == nil; {
			progress = k.pass(ctx)
		}
		k.example.Shrunk = ctx.Err() == nil
	}
	if !k.sure && k.example.Shrunk {
		k.recheck(ctx)
	}
	k.example.Sure = k.sure
	k.repeat(ctx)
	return &k.counterexample
}

// recheck runs the scenario as it is under both seeds, and reports whether it failed under either.
func (k *shrinker) recheck(ctx context.Context) bool {
	seeds := []int64{defaultSeed, k.other}
	if k.seed != defaultSeed {
		seeds[1] = k.seed
	}
	again := k.attempts(ctx, variant{k.scenario.Steps, k.scenario.Compare}, seeds...)
	if len(again) > 0 {
		k.other, k.sure = seeds[1], len(again) == len(seeds)
		k.adopt(again)
	}
	return len(again) > 0
}

// pass tries each simpler variant once, some side by side, and reports whether it took any.
func (k *shrinker) pass(ctx context.Context) (progress bool) {
	for next := 0; ctx.Err() == nil; {
		all := variants(k.generator, variant{k.scenario.Steps, k.scenario.Compare})
		var batch []int
		for ; next < len(all) && len(batch) < k.parallel; next++ {
			if !k.failed[all[next].key()] && k.allows(all[next]) {
				batch = append(batch, next)
			}
		}
		if len(batch) == 0 {
			break
		}
		results := sideBySide(batch, func(i int) []*trial { return k.try(ctx, all[i]) })
		taken := false
		for n, i := range batch {
			switch {
			case taken:
				discard(results[n]...)
			case len(results[n]) == 0:
				k.failed[all[i].key()] = true
			default:
				k.adopt(results[n])
				taken, progress, next = true, true, i
			}
		}
	}
	return progress
}

// allows keeps a variant from failing for a reason of its own making.
func (k *shrinker) allows(v variant) bool {
	steps := v.steps
	s := &scenarios.Scenario{Name: "variant", Compare: v.compare, Steps: steps}
	if _, err := scenarios.Parse(s.Name, s.YAML()); err != nil || k.fit(s) == conformance.Skipped {
		return false
	}
	switch base := k.original.base; {
	case k.generator.Fair(k.original.scenario.Steps):
		return k.generator.Fair(steps)
	case k.violation.Invariant == "expectation" && base != nil:
		// Only its author knows which steps an expectation rests on.
		return finding.IsSubsequence(texts(base.Steps), texts(steps))
	}
	return true
}

// try returns the runs that show that a variant keeps the violation; none if it does not.
// What is sure must stay so. What is not may have only lost its race, and gets other seeds.
func (k *shrinker) try(ctx context.Context, v variant) []*trial {
	var kept []*trial
	switch {
	case !k.sure:
		for _, seed := range []int64{k.seed, k.seed ^ 2, k.seed ^ 4} {
			if kept = k.attempts(ctx, v, max(seed, defaultSeed)); len(kept) > 0 {
				break
			}
		}
		return kept
	case !k.virtual:
		kept = k.attempts(ctx, v, defaultSeed, k.other)
	default:
		if kept = k.attempts(ctx, v, defaultSeed); len(kept) > 0 {
			kept = append(kept, k.attempts(ctx, v, k.other)...)
		}
	}
	if len(kept) < 2 {
		discard(kept...)
		return nil
	}
	return kept
}

// attempts runs a variant under some seeds, and returns the runs that have the violation.
func (k *shrinker) attempts(ctx context.Context, v variant, seeds ...int64) []*trial {
	return slices.DeleteFunc(k.runs(ctx, v, seeds), func(t *trial) bool { return !k.keeps(t) })
}

func (k *shrinker) runs(ctx context.Context, v variant, seeds []int64) []*trial {
	invariant := k.violation.Invariant
	scenario := &scenarios.Scenario{
		Name:  fmt.Sprintf("%.90s-%06x", invariant, v.key()&0xffffff),
		About: "A search found that these steps violate " + invariant + ".",
		Needs: k.original.scenario.Needs, Compare: v.compare, Steps: v.steps,
	}
	return sideBySide(seeds, func(seed int64) *trial {
		t := &trial{scenario: scenario, seed: seed}
		if ctx.Err() == nil {
			k.runTrial(ctx, t)
			k.progress.extra.Add(1)
		}
		if !k.keeps(t) {
			discard(t)
		}
		return t
	})
}

func (k *shrinker) keeps(t *trial) bool {
	return slices.ContainsFunc(t.run.Violations, func(v reports.Violation) bool {
		return finding.CauseOf(v) == finding.CauseOf(k.violation)
	})
}

// adopt takes the first of some runs. The original's files stay, since another of its violations may need them.
func (k *shrinker) adopt(runs []*trial) {
	if k.trial != k.original {
		discard(k.trial)
	}
	k.trial = runs[0]
	discard(runs[1:]...)
}

// repeat counts how often the finding comes back. Runs that were picked for failing would not say.
func (k *shrinker) repeat(ctx context.Context) {
	seeds := []int64{k.seed}
	if !k.virtual {
		seeds = slices.Repeat(seeds, repeats)
	}
	for _, t := range k.runs(ctx, variant{k.scenario.Steps, k.scenario.Compare}, seeds) {
		if t.run.Verdict != "" {
			k.example.Repeats.Tried++
		}
		if k.keeps(t) {
			k.example.Repeats.CameBack++
			discard(t)
		}
	}
}

// discard removes the files of trials. What it cannot remove goes with the scratch folder.
func discard(trials ...*trial) {
	for _, t := range trials {
		if t.run.Dir != "" {
			_ = os.RemoveAll(t.folder)
		}
	}
}

func sideBySide[In, Out any](inputs []In, do func(In) Out) []Out {
	outputs := make([]Out, len(inputs))
	var group sync.WaitGroup
	for i, input := range inputs {
		group.Go(func() { outputs[i] = do(input) })
	}
	group.Wait()
	return outputs
}
