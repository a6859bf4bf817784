// Package trial runs an operator with a draft of its target, and corrects the draft from what the operator does.
// It claims what the operator sets out to do, and not only what it does well, so that it hides no bug.
package trial

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Player makes one run. Its error ends the trial, so a draft that cannot be loaded is a run with the verdict error.
type Player func(*scaffold.Draft, *scenarios.Scenario) (Outcome, error)

// trial corrects one draft.
type trial struct {
	draft *scaffold.Draft
	play  Player
	say   func(finding string)
	// growth is what the draft's run from small to large showed.
	growth *sight
	runs   int
	// wantedList says that in some run the operator got an object where it expected a list.
	wantedList bool
	// err is the player's first. After it, every run shows nothing.
	err error
}

// The sizes of the trial's runs. Many databases want an odd one.
const small, large = 3, 5

// pause is how long the operator gets for each change. A settle will not do, since ready may still be wrong.
const pause = 5 * time.Minute

var waitStep = scenarioOf("create: 1", "wait: "+pause.String()).Steps[1]

func scenarioOf(steps ...string) *scenarios.Scenario {
	s, err := scenarios.Parse("trial", []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: trial\nsteps:\n- "+
		strings.Join(steps, "\n- ")))
	if err != nil {
		panic(err) // the steps are constants
	}
	return s
}

// Correct changes the draft, and tells say of each thing that it finds.
func Correct(draft *scaffold.Draft, play Player, say func(finding string)) error {
	t := &trial{draft: draft, play: play, say: say}
	draft.Seen.Tried = true
	t.growth = t.grow(draft)
	t.improve()
	t.findElector()
	reached := t.growth.stage()
	if reached >= grown {
		t.say(fmt.Sprintf("%s moves the members: %d to %d took %s", draft.Sample.Replicas, small, large,
			t.growth.at(1).took.Round(time.Second)))
		t.findGroups()
	}
	if reached >= calm {
		t.findReady()
		t.findFeatures()
	}
	noteCalls(draft, t.growth, false)
	t.noteWhatIsMissing()
	return t.err
}

// observe plays the steps, with a wait after each.
func (t *trial) observe(draft *scaffold.Draft, steps ...string) *sight {
	var all []string
	for _, step := range steps {
		all = append(all, step, waitStep.String())
	}
	// The last settle then ends at once, whatever the status says.
	lenient := *draft
	lenient.Ready.Clauses, lenient.Seen.StatusResync = []string{"wanted >= 0"}, true
	var outcome Outcome
	if t.runs++; t.err == nil {
		outcome, t.err = t.play(&lenient, scenarioOf(all...))
	}
	t.wantedList = t.wantedList || strings.Contains(outcome.Log, wantsList)
	return look(outcome)
}

func (t *trial) grow(draft *scaffold.Draft) *sight {
	return t.observe(draft, fmt.Sprint("create: ", small), fmt.Sprint("scale: ", large))
}

// stage is how far an operator got in a growth.
type stage int

const (
	nothing stage = iota
	started
	created
	hasPods
	running
	grown
	// calm means that the status gives no sign of trouble either, and settled that it says that all is well.
	calm
	settled
)

func (s *sight) stage() stage {
	before, after := s.at(0), s.at(1)
	for i, reached := range []bool{
		s.listed && s.Trace != nil && slices.ContainsFunc(s.Trace.Events, isStep), before.resource != nil,
		len(before.pods) > 0, before.allReady(), after.allReady() && len(after.pods)-len(before.pods) == large-small,
		troubleIn(before.status()) == "" && troubleIn(after.status()) == "", len(readyClauses(before, after, true)) > 0,
	} {
		if !reached {
			return stage(i)
		}
	}
	return settled
}

// clone shares nothing that a remedy changes.
func clone(d *scaffold.Draft) *scaffold.Draft {
	c := *d
	c.Args, c.Env, c.Missing = slices.Clone(d.Args), maps.Clone(d.Env), slices.Clone(d.Missing)
	c.Seen.Members, c.Seen.AbsentKinds = d.Seen.Members.Clone(), slices.Clone(d.Seen.AbsentKinds)
	return &c
}

func isStep(e trace.Event) bool { return e.Step != nil }
