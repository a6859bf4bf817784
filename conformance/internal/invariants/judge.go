package invariants

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/excuse"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// Judgement is what a trace shows.
type Judgement struct {
	// Violations has the first of each invariant, and those that follow a narrowly waived one, in their order.
	Violations []Violation
	// Checked names the invariants that the trace has all the facts for. NotJudged gives the reason for each other.
	Checked   []string
	NotJudged map[string]string
	// Exercised holds the invariants that the run gave a chance to fail.
	Exercised map[string]bool
	Warnings  []reports.Warning
	Waivers   reports.WaiverUse
	// Refusal says why the run cannot be judged at all: the target is wrong, or the run outgrew the harness.
	Refusal string
	// Inconclusive says why the run did not test what its scenario set out to.
	Inconclusive []string
	// NeedsPatience says that a violation was set aside, because a longer quiet period might have avoided it.
	NeedsPatience bool
	// Clues are what may have kept the cluster from settling. NeverSettled says that it did not settle even once.
	Clues        []string
	NeverSettled bool
}

// judging is a Judgement in the making.
type judging struct {
	Judgement
	state *model.State
	// pending are the invariants that are still being checked.
	pending []pendingCheck
	excuses excuse.Tracker
	edits   edits
	clues   clues
	odd     warnings
	ending  ending
	played  playedSteps
	settled bool
	// shape is why the members could not be found when that was last asked; nil if they could.
	shape *excuse.UnknownShape
}

type pendingCheck struct {
	Invariant
	Checker
}

// Judge checks every invariant at every event. The error is the target's: an expression that cannot be evaluated.
func Judge(t *trace.Trace) (Judgement, error) {
	s, err := model.New(t.Header)
	if err != nil {
		return Judgement{}, err
	}
	j := judging{state: s, Judgement: Judgement{NotJudged: map[string]string{}, Exercised: map[string]bool{}}}
	all := BuiltInFor(&s.Contract)
	for _, own := range s.Contract.Invariants {
		all = append(all, customInvariant(own))
	}
	warners := []warner{&j.odd, &j.edits}
	for _, invariant := range all {
		checker := invariant.checkerFor(t.Header)
		j.pending = append(j.pending, pendingCheck{invariant, checker})
		if w, ok := checker.(warner); ok {
			warners = append(warners, w)
		}
	}
	j.setAside(func(i Invariant) string { return whyNot(i, s) })

	s.Visibility.Foresee(t.Events)
	for _, e := range s.Replay(t.Events) {
		j.observe(Event{Transition: e, Excuse: cmp.Or(j.excuses.For(s, e), j.edits.excuse(s, e))})
	}

	for _, f := range s.Faults.All {
		if !f.Fired {
			j.doubt("This never took effect: " + f.Text)
		}
	}
	for _, invariant := range all {
		if j.NotJudged[invariant.Name] == "" {
			j.Checked = append(j.Checked, invariant.Name)
		}
	}
	for _, w := range warners {
		j.Warnings = append(j.Warnings, w.warned()...)
	}
	j.withdrawForShape()
	j.withdrawForTiming(suspensionsIn(t))
	j.noteIdleWaivers()
	return j.Judgement, s.Err
}

func whyNot(i Invariant, s *model.State) string {
	switch {
	case s.Header.Inspected && i.Inspected != nil:
		return i.Inspected.Lacks(&s.Contract)
	case i.Needs != "" && !s.Contract.Has(i.Needs):
		return fmt.Sprintf("the target does not claim %s", i.Needs)
	case i.InsideDatabase && !s.Header.Members:
		return "the members run their own images, and do not report what happens inside the database"
	}
	return ""
}

// setAside stops checking the invariants for which why gives a reason.
func (j *judging) setAside(why func(Invariant) string) {
	j.pending = slices.DeleteFunc(j.pending, func(c pendingCheck) bool {
		if reason := why(c.Invariant); reason != "" {
			j.NotJudged[c.Name] = reason
		}
		return j.NotJudged[c.Name] != ""
	})
}

func (j *judging) observe(e Event) {
	s := j.state
	j.played.observe(e)
	if e.Gap != nil {
		j.setAside(func(i Invariant) string {
			if !i.EveryChange {
				return ""
			}
			return fmt.Sprintf("the watch lost changes to %s objects at %.1fs", e.Gap.Kind, e.At.Seconds())
		})
	}
	j.pending = slices.DeleteFunc(j.pending, func(c pendingCheck) bool {
		v := c.Check(s, e)
		why := j.edits.undermines(s, e, c.Name, v)
		if v != nil && v.Doubt != "" {
			why = cmp.Or(why, v.Message+" "+v.Doubt)
		}
		if v != nil && c.EveryChange {
			why = cmp.Or(why, j.excuses.ForWrite())
		}
		if why != "" {
			j.doubt(why)
			return true
		}
		if v != nil || !j.Exercised[c.Name] && c.Exercises(s, e) {
			j.Exercised[c.Name] = true
		}
		if v == nil {
			return false
		}
		v.Invariant, v.Found = c.Name, e.Event
		return j.record(*v)
	})
	j.excuses.Observe(s, e.Transition)
	j.edits.observe(s, e)
	j.clues.observe(e)
	j.odd.observe(s, e)
	j.observeDoubts(e)
}
