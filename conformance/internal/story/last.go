package story

import (
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// LastWrites are where to look when the fault is that something never happened. Each is nil if there is none.
type LastWrites struct {
	// Related is the operator's last write to an object or a member that the violation names, and About that name.
	Related *Scene
	About   string
	// Any is its last of all.
	Any *Scene
}

var word = regexp.MustCompile(`[A-Za-z0-9]([-.A-Za-z0-9]*[A-Za-z0-9])?`)

// Last finds the operator's last writes before a violation was found. A call that a member acts on counts as one.
func Last(t *trace.Trace, v invariants.Violation) (last LastWrites) {
	s, err := model.New(t.Header)
	if err != nil {
		return last
	}
	words := " " + strings.Join(word.FindAllString(v.Message, -1), " ") + " "
	named := func(name string) bool { return strings.Contains(words, " "+name+" ") }
	for i, e := range s.Replay(t.Events) {
		if e.Event == v.Found {
			break
		}
		if names := writesTo(s, e); names != nil {
			who, what := narrate(s, e, false)
			last.Any = &Scene{Line: reports.Line{Seconds: e.At.Seconds(), Who: who, What: what}, Event: i}
			if n := slices.IndexFunc(names, named); n >= 0 {
				last.Related, last.About = last.Any, names[n]
			}
		}
	}
	return last
}

// writesTo returns the names by which a message may know what the operator wrote to; nil if the event is no such write.
func writesTo(s *model.State, e model.Transition) []string {
	switch {
	case e.Actor != trace.ByOperator:
	case e.Call != nil:
		var pods []string
		for _, effect := range e.Call.Effects {
			pods = append(pods, effect.On)
		}
		return pods
	case e.Change != nil && !isHousekeeping(e.Change.Object):
		names := []string{kube.RefOf(e.Change.Object).String()}
		if m := memberBehind(s, e.Change.Object); m != nil {
			names = append(names, m.Name)
		}
		return names
	}
	return nil
}
