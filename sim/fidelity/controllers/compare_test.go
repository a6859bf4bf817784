package controllers_test

import (
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// sideBySide is how many sequences are on the real cluster at once. They share the rounds of the fence.
const sideBySide = 128

// trial is a sequence, and what Kubernetes made of it.
type trial struct {
	name   string
	steps  sequence
	actual []moment
}

func (k *kubernetes) try(trials []*trial) error {
	var lanes errgroup.Group
	lanes.SetLimit(sideBySide)
	for _, t := range trials {
		lanes.Go(func() (err error) {
			if t.actual, err = k.play(t.steps); err != nil {
				return fmt.Errorf("%s: %w", t.name, err)
			}
			return nil
		})
	}
	return lanes.Wait()
}

// disagreement is a sequence after whose last step, and no earlier, the two sides differ.
type disagreement struct {
	steps         sequence
	before        state
	actual, model moment
}

func (d *disagreement) String() string {
	return fmt.Sprintf("%sbefore      %s\nKubernetes  %s\nmodel       %s\n%s", d.steps, d.before, d.actual.state,
		d.model.state, difference(d.actual, d.model))
}

// modelSeeds is in how many orders the model plays each sequence. All must agree with Kubernetes.
const modelSeeds = 2

// compare returns nil if the model does what Kubernetes did.
func (m model) compare(t *trial) (*disagreement, error) {
	for seed := range int64(modelSeeds) {
		_, moments, err := m.play(seed, t.steps.script())
		if err != nil {
			return nil, fmt.Errorf("%s, in the model: %w", t.name, err)
		}
		var before state
		for i, actual := range t.actual {
			if difference(actual, moments[i]) != "" {
				return &disagreement{steps: t.steps[:i+1], before: before, actual: actual, model: moments[i]}, nil
			}
			before = actual.state
		}
	}
	return nil, nil
}

// shrink leaves out ever shorter runs of steps, while the two sides still disagree.
func (k *kubernetes) shrink(m model, d *disagreement) (*disagreement, error) {
	for size := max(1, len(d.steps)/3); size > 0; {
		var trials []*trial
		for from := 0; from+size <= len(d.steps); from += max(1, size/2) {
			trials = append(trials, &trial{name: "shrinking", steps: slices.Delete(slices.Clone(d.steps), from, from+size)})
		}
		if err := k.try(trials); err != nil {
			return d, err
		}
		length := len(d.steps)
		for _, t := range trials {
			shorter, err := m.compare(t)
			if err != nil {
				return d, err
			}
			if shorter != nil && len(shorter.steps) < len(d.steps) {
				d = shorter
			}
		}
		if len(d.steps) == length {
			size /= 2
		}
	}
	return d, nil
}
