package probe

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"regexp"
	"strings"

	"github.com/seatrial/seatrial/scenarios"
)

// Labels says what kind of thing each step does, without its numbers: "grow", or "hold leaving".
func Labels(steps []scenarios.Step) []string {
	all, size := make([]string, len(steps)), 0
	for i, step := range steps {
		t := step.Traits()
		switch {
		case step.Scale == nil:
			all[i] = strings.TrimSpace(step.Name() + " " + cmp.Or(t.Subkind, t.Variant))
		case *t.Size > size:
			all[i] = "grow"
		default:
			all[i] = "shrink"
		}
		if t.Class == scenarios.SpecChange && t.Size != nil {
			size = *t.Size
		}
	}
	return all
}

// Hash is the same in every process.
func Hash(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	// FNV's low bits are poor, and they pick the shard.
	sum := h.Sum64()
	return sum ^ sum>>32
}

var numbers = regexp.MustCompile(`(0x[0-9a-f]+|\d+(\.\d+)?)`)

// Unnumbered makes alike what differs only in an ordinal, a count or a time.
func Unnumbered(text string) string { return numbers.ReplaceAllString(text, "N") }
