package explore

import (
	"fmt"
	"hash/fnv"
	"regexp"

	"github.com/seatrial/seatrial/scenarios"
)

// labels says what kind of thing each step does, without its numbers: "grow", or "hold leaving".
func labels(steps []scenarios.Step) []string {
	all, size := make([]string, len(steps)), 0
	for i, step := range steps {
		all[i] = label(step, size)
		if step.Create != nil {
			size = *step.Create
		} else if step.Scale != nil {
			size = *step.Scale
		}
	}
	return all
}

func label(step scenarios.Step, size int) string {
	variant := step.Upgrade + step.Change + step.Delete + step.DeleteMachine
	switch {
	case step.Scale != nil && *step.Scale > size:
		return "grow"
	case step.Scale != nil:
		return "shrink"
	case step.Hold != nil:
		variant = step.Hold.At
	case step.Await != nil:
		variant = step.Await.Is + step.Await.Remote
	case step.Remote != nil:
		variant = step.Remote.Is
	case step.DeleteChildren != nil:
		variant = step.DeleteChildren.Kind
	case step.APIError != nil && step.APIError.Applied:
		variant = "applied"
	case step.CrashOperator != nil && step.CrashOperator.StaleFor > 0:
		variant = "stale"
	}
	if variant == "" {
		return step.Name()
	}
	return step.Name() + " " + variant
}

// hash is the same in every process.
func hash(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	// FNV's low bits are poor, and they pick the shard.
	sum := h.Sum64()
	return sum ^ sum>>32
}

var numbers = regexp.MustCompile(`(0x[0-9a-f]+|\d+(\.\d+)?)`)

// unnumbered makes alike what differs only in an ordinal, a count or a time.
func unnumbered(text string) string { return numbers.ReplaceAllString(text, "N") }
