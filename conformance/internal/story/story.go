// Package story picks and words the events that lead up to a violation.
package story

import (
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// How many of the scenario's steps, and of the other events, a story has at most.
const (
	steps  = 6
	others = 7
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

// Scenes returns the last steps and the last events before a violation was found, with the write at fault marked.
func Scenes(t *trace.Trace, v invariants.Violation) []Scene {
	w, err := model.New(t.Header)
	if err != nil {
		return nil
	}
	var lines []Scene
	for i := range t.Events {
		e := &t.Events[i]
		who, what := narrate(w, e, e == v.Write)
		line := reports.Line{Seconds: e.At.Seconds(), Who: who, What: what, AtFault: e == v.Write || v.Write == nil && e == v.Found && e.Step == nil}
		if n := len(lines); n > 0 && lines[n-1].Who == who && lines[n-1].What == what && !line.AtFault {
			what = ""
		}
		if what != "" {
			lines = append(lines, Scene{Line: line, Event: i})
		}
		if e == v.Found {
			break
		}
		w.Apply(e)
	}

	var story []Scene
	room := map[bool]int{true: steps, false: others}
	for _, line := range slices.Backward(lines) {
		isStep := line.Who == trace.ByScenario
		if room[isStep]--; room[isStep] >= 0 || line.AtFault {
			story = append(story, line)
		}
	}
	slices.Reverse(story)
	return story
}
