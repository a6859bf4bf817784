package invariants

import (
	"fmt"
	"maps"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// Judgement is what a trace shows.
type Judgement struct {
	// Violations has the first of each invariant, in the order in which they happened.
	Violations []Violation
	// NotJudged gives the reason for each invariant that the trace cannot show in full.
	NotJudged map[string]string
	// Exercised holds the invariants that the run gave a chance to fail.
	Exercised map[string]bool
	Warnings  []reports.Warning
	// Refusal says why the run cannot be judged at all: the target is wrong, or the run outgrew the harness.
	Refusal string
	// NeedsPatience says that a violation was set aside, because a longer quiet period might have avoided it.
	NeedsPatience bool
	// Inconclusive says why the run did not test what its scenario set out to.
	Inconclusive []string
	// Clues are what may have kept the cluster from settling. NeverSettled says that it did not settle even once.
	Clues        []string
	NeverSettled bool
}

// Violation is a broken promise.
type Violation struct {
	Invariant string
	Breach
	// Found is the event that revealed it.
	Found *trace.Event
	// Waiver is the target's reason to let it pass; empty if it has none.
	Waiver string
}

// Judge checks every invariant at every event. The error is the target's: an expression that cannot be evaluated.
func Judge(t *trace.Trace) (Judgement, error) {
	j := Judgement{NotJudged: map[string]string{}, Exercised: map[string]bool{}}
	w, err := model.New(t.Header)
	if err != nil {
		return j, err
	}
	w.Sight.Foresee(t.Events)
	all := All()
	for _, i := range w.Invariants {
		all = append(all, newCustom(i).invariant())
	}
	var (
		settled bool
		odd     warnings
		shape   *model.UnknownShape
	)
	pending := j.setAside(all, func(i Invariant) string { return whyNot(i, w) })
	for i := range t.Events {
		e := &t.Events[i]
		w.Now = max(w.Now, e.At)
		if e.Gap != nil {
			pending = j.setAside(pending, func(i Invariant) string {
				if i.EveryChange {
					return fmt.Sprintf("the watch lost changes to %s objects at %.1fs", e.Gap.Kind, e.At.Seconds())
				}
				return ""
			})
		}
		pending = slices.DeleteFunc(pending, func(invariant Invariant) bool { return j.check(invariant, w, e) })
		odd.observe(w, e)
		if doubt := doubtAbout(w, e); doubt != "" {
			j.Inconclusive = append(j.Inconclusive, doubt)
		}
		if e.Outcome != nil && !e.Outcome.Met {
			j.noteFailedWait(w, e, settled)
		}
		if (e.Outcome != nil || e.Step != nil) && !settled && w.Deletion() == nil {
			shape = w.UnknownShape()
		}
		w.Apply(e)
		settled = settled || w.HasSettled()
	}
	for _, f := range w.Faults() {
		if !f.Fired {
			j.Inconclusive = append(j.Inconclusive, fmt.Sprintf("This never took effect: %s", f.Text))
		}
	}
	j.Warnings = odd.all
	j.excuseShape(shape)
	j.excuseTiming(w, suspensionsIn(t))
	return j, w.Err
}

// check reports whether an event breaks an invariant.
func (j *Judgement) check(invariant Invariant, w *model.World, e *trace.Event) bool {
	breach := invariant.Check(w, e)
	if !j.Exercised[invariant.Name] && (breach != nil || invariant.Exercised(w, e)) {
		j.Exercised[invariant.Name] = true
	}
	if breach != nil {
		j.Violations = append(j.Violations, Violation{
			Invariant: invariant.Name, Breach: *breach, Found: e, Waiver: w.Waives(invariant.Name, w.Header.Scenario),
		})
	}
	return breach != nil
}

func (j *Judgement) noteFailedWait(w *model.World, e *trace.Event, settled bool) {
	switch e.Outcome.Of {
	case model.Settle:
		j.Clues, j.NeverSettled = w.Clues(), !settled
	case model.Flood:
		if len(j.Violations) == 0 {
			j.Refusal = "the run has outgrown the harness: " + e.Outcome.Condition
		}
	}
}

// excuseShape withdraws what was said of members that could not be found.
func (j *Judgement) excuseShape(shape *model.UnknownShape) {
	if shape == nil || len(j.Violations)+len(j.Inconclusive) == 0 {
		return
	}
	j.Violations = slices.DeleteFunc(j.Violations, func(v Violation) bool { return v.Invariant != NoCrash.Name })
	maps.DeleteFunc(j.Exercised, func(name string, _ bool) bool { return name != NoCrash.Name })
	j.Inconclusive, j.Clues, j.NeverSettled = []string{shape.Reason}, nil, false
	j.Warnings = slices.DeleteFunc(j.Warnings, func(w reports.Warning) bool { return w.Kind == SlowStatus })
	if shape.InTarget {
		j.Refusal = shape.Reason
	}
}

// excuseTiming withdraws the violations that the harness's own timing may have caused, and names the timeout of those that rest on a promise.
func (j *Judgement) excuseTiming(w *model.World, suspensions []suspension) {
	var standing []Violation
	for _, v := range j.Violations {
		doubt := suspendedAt(suspensions, v.Found.At)
		switch {
		case doubt != "":
		case w.Timeouts.IsPromised(v.Timeout):
			v.Message += fmt.Sprintf(" (timeouts.%s is %s.)", v.Timeout, w.Timeouts.Of(v.Timeout))
		case v.Timeout == target.QuietTimeout && w.Timeouts.Quiet < target.PatientQuiet && !w.Header.Prompt:
			j.NeedsPatience = true
			doubt = fmt.Sprintf("This may be late work of a slow operator, and has not been confirmed: %s", v.Message)
		}
		if doubt == "" {
			standing = append(standing, v)
			continue
		}
		delete(j.Exercised, v.Invariant)
		if !slices.Contains(j.Inconclusive, doubt) {
			j.Inconclusive = append(j.Inconclusive, doubt)
		}
	}
	j.Violations = standing
	j.Warnings = slices.DeleteFunc(j.Warnings, func(warning reports.Warning) bool {
		return warning.Kind == SlowStatus && slices.ContainsFunc(standing, func(v Violation) bool { return v.Invariant == TruthfulStatus.Name })
	})
}

func (j *Judgement) setAside(invariants []Invariant, why func(Invariant) string) []Invariant {
	return slices.DeleteFunc(invariants, func(i Invariant) bool {
		reason := why(i)
		if reason != "" {
			j.NotJudged[i.Name] = reason
		}
		return reason != ""
	})
}

func whyNot(i Invariant, w *model.World) string {
	switch {
	case i.Needs != "" && !w.Has(i.Needs):
		return fmt.Sprintf("the target does not claim %s", i.Needs)
	case i.InsideDatabase && !w.Header.Members:
		return "the members run their own images, and do not report what happens inside the database"
	}
	return ""
}
