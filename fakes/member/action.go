package member

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/sim/trace"
)

type (
	// Act is what a request makes a member do.
	Act = trace.Action
	// Effect is an action, and the member that it falls on.
	Effect = trace.Effect
)

const (
	// Start lets the database run. If a route or command does this, each new container waits for it.
	Start = trace.Start
	// Leave asks the member to leave.
	Leave = trace.Leave
	// Stay takes back a request to leave.
	Stay = trace.Stay
)

// ErrRefused marks an action that a member cannot carry out now. The caller is told, and the run goes on.
var ErrRefused = errors.New("refused")

// Action declares something for a member to do.
type Action struct {
	Does Act `json:"does,omitempty" file:"oneof=start|leave|stay|promote|detach|follow"`
	// On is a CEL expression for the member that the action falls on, or a list of them. The default is this member.
	On string `json:"on,omitempty"`
	// Follows is a CEL expression for the member to follow.
	Follows string `json:"follows,omitempty"`
}

// acts reads the choices of Action.Does, so that they are listed once.
func acts() (all []Act) {
	field, _ := reflect.TypeFor[Action]().FieldByName("Does")
	for name := range strings.SplitSeq(strings.TrimPrefix(field.Tag.Get("file"), "oneof="), "|") {
		all = append(all, Act(name))
	}
	return all
}

func unknownAct(act Act) error {
	var names []string
	for _, known := range acts() {
		names = append(names, string(known))
	}
	return suggest.Unknown("action", string(act), names)
}

// effects finds the members that the action's expressions name.
func (a Action) effects(scope *expr.Scope, c call) (effects []Effect, err error) {
	if a.Does == "" {
		return nil, nil
	}
	on, follows := []string{c.state.Member.Name}, []string{""}
	if a.On != "" {
		if on, err = c.pods(scope, a.On); err != nil {
			return nil, err
		}
	}
	if a.Follows != "" {
		named, err := c.pods(scope, a.Follows)
		if err != nil {
			return nil, err
		}
		follows = slices.Concat(named, []string{""})
	} else if a.Does == Follow {
		follows[0] = c.upstreamFor(on)
	}
	for _, pod := range on {
		effects = append(effects, Effect{Does: a.Does, On: pod, Follows: follows[0]})
	}
	return effects, nil
}

// Do carries out an action that falls on this member.
func (p *Process) Do(view View, e Effect) error {
	switch e.Does {
	case Start: // the host lets the process run
		return nil
	case Promote, Detach, Follow, trace.Exit:
		return view.Roles.do(e)
	default:
		return unknownAct(e.Does)
	}
}

// Answer replies to a request, and carries out what it asks. deliver takes an effect to the Do of the member that it
// falls on, which may be this one. The reply lists the effects that took place.
func (p *Process) Answer(view View, request Request, deliver func(Effect) error) (Reply, error) {
	state := view.State(p.saved)
	reply, err := p.spec.Answer(state, request)
	if err != nil {
		return Reply{}, err
	}
	var done []Effect
	for _, effect := range reply.Effects {
		changed, err := p.carryOut(view, state, effect, deliver)
		if errors.Is(err, ErrRefused) {
			return refusal(done, err), nil
		} else if err != nil {
			return Reply{}, err
		}
		if changed && !slices.Contains(done, effect) {
			done = append(done, effect)
		}
	}
	reply.Effects = done
	return reply, p.remember(view, reply.Remember)
}

// carryOut reports whether the effect changed anything.
func (p *Process) carryOut(view View, state State, e Effect, deliver func(Effect) error) (bool, error) {
	if e.Does == Leave || e.Does == Stay {
		return p.noteDecommission(view, state, e)
	}
	return true, deliver(e)
}

func refusal(done []Effect, err error) Reply {
	message := err.Error()
	return Reply{
		Status: http.StatusServiceUnavailable, Header: map[string]string{"Content-Type": "text/plain"},
		Body: []byte(message), Stderr: message + "\n", ExitCode: 1, Refusal: message, Change: Change{Effects: done},
	}
}

// OutOfReach is the refusal of an effect on a member that the called one cannot reach.
func OutOfReach(e Effect) error {
	return fmt.Errorf("%w: %s is not running, or is out of reach", ErrRefused, e.On)
}
