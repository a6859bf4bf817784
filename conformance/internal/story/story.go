// Package story picks and words the events that lead up to a violation.
package story

import (
	"cmp"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// A story has at most so many of the scenario's steps, and of the other events. It
// goes back beyond the last settle only for the fewest others. A line is cut at the widest.
const (
	steps  = 6
	others = 9
	fewest = 4
	widest = 160
)

// Scene is a line of a story, and the index of its event in the trace.
type Scene struct {
	reports.Line
	Event int
}

// Tell returns the lines of Scenes.
func Tell(t *trace.Trace, v invariants.Violation) (lines []reports.Line) {
	for _, scene := range Scenes(t, v) {
		lines = append(lines, scene.Line)
	}
	return lines
}

// Scenes returns the last steps and the most telling events before a violation was found, with the write at fault
// marked.
func Scenes(t *trace.Trace, v invariants.Violation) []Scene {
	s, err := model.New(t.Header)
	if err != nil {
		return nil
	}
	var all []candidate
	settled := 0
	for i, e := range s.Replay(t.Events) {
		who, what := narrate(s, e, e.Event == v.Write)
		line := reports.Line{Seconds: e.At.Seconds(), Who: who, What: shorten(what, widest), AtFault: e.Event == v.Write ||
			v.Write == nil && e.Event == v.Found && e.Step == nil}
		repeats := len(all) > 0 && all[len(all)-1].Who == who && all[len(all)-1].What == line.What
		if what != "" && (line.AtFault || !repeats) {
			c := candidate{Scene: Scene{Line: line, Event: i}, rank: rankOf(s, e)}
			if line.AtFault || e.Event == v.Found {
				c.rank = essential
			}
			all = append(all, c)
		}
		if e.Event == v.Found {
			break
		}
		if e.Settles() {
			settled = i
		}
	}
	return choose(all, settled)
}

type candidate struct {
	Scene
	rank rank
}

// choose takes the best ranks first, and of each the latest.
func choose(all []candidate, settled int) (story []Scene) {
	for i, c := range all {
		if c.Event < settled && c.rank != essential {
			all[i].rank = bygone
		}
	}
	slices.SortFunc(all, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.rank, b.rank), b.Event-a.Event) })
	taken := map[bool]int{}
	for _, c := range all {
		isStep, room := c.Who == trace.ByScenario, others
		if isStep {
			room = steps
		} else if c.rank == bygone {
			room = fewest
		}
		if taken[isStep] < room {
			story, taken[isStep] = append(story, c.Scene), taken[isStep]+1
		}
	}
	slices.SortFunc(story, func(a, b Scene) int { return a.Event - b.Event })
	return story
}
