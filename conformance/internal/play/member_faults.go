package play

import (
	"errors"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func (p *player) disturbMember(step scenarios.Step) error {
	var (
		about  trace.Fault
		first  int
		length time.Duration
		set    func(*clusters.Faults)
		shows  = func(m *model.Member) bool { return m.Pod() != nil }
	)
	switch {
	case step.Hold != nil:
		at := step.Hold.At
		first, length, about.Variant = step.Hold.Member, step.Hold.For, at
		shows = func(m *model.Member) bool { return m.Is(at) }
		set = func(f *clusters.Faults) {
			f.HoldPending, f.HoldJoining = f.HoldPending || at == "pending", f.HoldJoining || at == "joining"
			f.HoldLeaving, f.HoldTerminating = f.HoldLeaving || at == "leaving", f.HoldTerminating || at == "terminating"
		}
	case step.NoRoom != nil:
		first, length, set = step.NoRoom.From, step.NoRoom.For, func(f *clusters.Faults) { f.HoldPending = true }
		shows = func(m *model.Member) bool { return m.Is("pending") }
	case step.CrashLoop != nil:
		first, length, set = step.CrashLoop.Member, step.CrashLoop.For, func(f *clusters.Faults) { f.CrashLoop = true }
		// Ending a running member's process is an effect, even if heal comes before the first back-off.
		running := p.world.At(first).Is("ready")
		shows = func(m *model.Member) bool { return running || m.Is("crashlooping") || m.Restarts() > 0 }
	case step.LoseNode != nil:
		first, length, set = step.LoseNode.Member, step.LoseNode.For, func(f *clusters.Faults) { f.NodeLost = true }
	default:
		first, length, set = step.Partition.Member, step.Partition.For, func(f *clusters.Faults) { f.Partitioned = true }
	}
	end := first + 1
	if step.NoRoom != nil {
		end = max(end, LargestSize(p.Scenario))
	}

	about.Member = &first
	f := p.arm(step, about, length)
	f.apply = func(ordinal int, to *clusters.Faults) {
		if first <= ordinal && ordinal < end {
			set(to)
		}
	}
	f.undo = func() error { return p.pushFaults(first, end) }
	if err := p.pushFaults(first, end); err != nil {
		return err
	}
	f.shows = func() bool {
		m := p.world.At(first)
		return m != nil && shows(m)
	}
	p.checkFired()
	return nil
}

// pushFaults tells the cluster the sum of the active faults of each of those ordinals.
func (p *player) pushFaults(first, end int) error {
	var err error
	for ordinal := first; ordinal < end; ordinal++ {
		var sum clusters.Faults
		for _, f := range p.faults.active {
			if f.apply != nil {
				f.apply(ordinal, &sum)
			}
		}
		err = errors.Join(err, p.space.Disturb(p.ctx, ordinal, sum))
	}
	return err
}

// LargestSize is the most members that a scenario asks for.
func LargestSize(s *scenarios.Scenario) int {
	sizes := []int{0}
	for _, step := range s.Steps {
		sizes = append(sizes, ptr.Deref(step.Create, 0), ptr.Deref(step.Scale, 0))
	}
	return slices.Max(sizes)
}

func (p *player) killPod(step scenarios.Step) error {
	f := p.arm(step, trace.Fault{Member: &step.KillPod.Member}, 0)
	if m := p.world.At(step.KillPod.Member); !m.Is("gone") && !m.Is("terminating") {
		pod := m.Pod()
		killed, err := p.seenDeleted(pod, p.space.KillPod(p.ctx, pod))
		if err != nil {
			return err
		}
		if killed {
			p.fire(f)
		}
	}
	return p.end(f)
}
