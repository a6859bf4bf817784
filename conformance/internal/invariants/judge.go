package invariants

import (
	"fmt"
	"slices"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// Judgement is what a trace shows.
type Judgement struct {
	// Violations has the first of each invariant, in the order in which they happened.
	Violations []Violation
	// NotJudged gives the reason for each invariant that the trace cannot show in full.
	NotJudged map[string]string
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
	j := Judgement{NotJudged: map[string]string{}}
	w, err := model.New(t.Header)
	if err != nil {
		return j, err
	}
	w.Sight.Foresee(t.Events)
	all, own := All(), []*custom(nil)
	for _, i := range w.Invariants {
		own = append(own, newCustom(i))
		all = append(all, own[len(own)-1].invariant())
	}
	settled := false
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
		pending = slices.DeleteFunc(pending, func(invariant Invariant) bool {
			breach := invariant.Check(w, e)
			if breach != nil {
				j.Violations = append(j.Violations, Violation{
					Invariant: invariant.Name, Breach: *breach, Found: e, Waiver: w.Waives(invariant.Name, t.Header.Scenario),
				})
			}
			return breach != nil
		})
		if doubt := doubtAbout(w, e); doubt != "" {
			j.Inconclusive = append(j.Inconclusive, doubt)
		}
		if missed(e, model.Settle) {
			j.Clues, j.NeverSettled = w.Clues(), !settled
		}
		w.Apply(e)
		settled = settled || w.HasSettled()
	}
	for _, c := range own {
		if !c.applied && j.NotJudged[c.Name] == "" {
			j.NotJudged[c.Name] = "the run never came to a state with all that it reads"
		}
	}
	for _, f := range w.Faults() {
		if !f.Fired {
			j.Inconclusive = append(j.Inconclusive, fmt.Sprintf("This never took effect: %s", f.Text))
		}
	}
	return j, w.Err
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

// doubtAbout explains a wait that failed through no fault of the operator's.
func doubtAbout(w *model.World, e *trace.Event) string {
	switch {
	case missed(e, model.Await):
		return fmt.Sprintf("This never came: %s", e.Outcome.Condition)
	case missed(e, model.Settle) && w.Excuse() != "":
		return w.Excuse()
	case missed(e, model.Settle):
		if cause, _, _ := w.Unsettled(e.Outcome.Since); cause == model.None {
			return "The runner gave up on a settle, but the trace shows nothing wrong."
		}
	case w.Completes(e) && w.Header.Undisturbed != nil && w.Header.Undisturbed.Failure != "":
		return "The end cannot be compared with that of the same changes without faults: " + w.Header.Undisturbed.Failure
	case missed(e, model.Neighbour) && w.SharedObstacle() != "":
		return fmt.Sprintf("The neighbour could not settle with this in its way; heal first: %s", w.SharedObstacle())
	}
	return ""
}
