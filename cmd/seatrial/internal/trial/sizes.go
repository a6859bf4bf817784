package trial

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/scenarios"
)

// findSizes finds the sizes that a webhook turns down or the operator ignores. Those that the CRD forbids are known.
func (t *trial) findSizes() {
	seen := &t.draft.Seen
	zero := slices.Contains(seen.Features, string(scenarios.ScaleIn)) && t.declinesZero()
	one, two := t.declines(1), t.declines(2)
	if two && t.declines(4) {
		seen.Sizes = []int{1, 3, 5, 7}
		if one {
			seen.Sizes = seen.Sizes[1:]
		}
		t.say("it takes only odd sizes")
		return
	}
	switch {
	case one && two:
		seen.MinSize = 3
	case one:
		seen.MinSize = 2
	case zero:
		seen.MinSize = 1
	default:
		return
	}
	t.say(fmt.Sprint("its smallest size is ", seen.MinSize))
}

func (t *trial) declines(size int) bool {
	s := t.observe(t.draft, fmt.Sprint("create: ", size))
	return s.wasRefused() || s.endedAfter(1) && len(s.at(0).pods) == 0
}

// declinesZero is false for an operator that removes some members and then stops, since that is a bug to be shown.
// It is also false for one that calls its members, since it may be waiting for a real reply.
func (t *trial) declinesZero() bool {
	s := t.observe(t.draft, fmt.Sprint("create: ", small), "scale: 0")
	return s.wasRefused() || s.endedAfter(2) && len(s.calls) == 0 && len(s.at(1).pods) == len(s.at(0).pods)
}

func (s *sight) wasRefused() bool { return s.Run.Error.Code == reports.StepRefused }

// endedAfter reports whether the run got through so many waits with no crash, which is no way to decline a size.
func (s *sight) endedAfter(waits int) bool { return len(s.rests) == waits && !s.panicked }
