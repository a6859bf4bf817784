package member

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/expr"
)

// Response is what a member says and does when it is called, in any declared protocol.
type Response struct {
	// When is a further condition for the entry to answer, usually on the request.
	When string `json:"when,omitempty"`
	// Reply is a CEL expression. A string or bytes are sent as they are, anything else as JSON.
	Reply string `json:"reply,omitempty"`
	Action
	// Also lists further actions of the same call.
	Also []Action `json:"also,omitempty"`
	// Remember is a CEL expression for a merge patch of the settings that the cluster keeps.
	Remember string `json:"remember,omitempty"`
}

// call is a request at a member, with the variables that the member's expressions see.
type call struct {
	state State
	vars  expr.Vars
	// request is empty for a trigger.
	request Request
}

func newCall(state State, request Request, params map[string]string) call {
	vars := varsOf(&state.view, state.Member, func() State { return state })
	vars["request"] = func() any { return request.fields(params) }
	return call{state: state, vars: vars, request: request}
}

// Answer is what a member in that state replies, and what it is then to do. The error is that of an expression.
func (s Spec) Answer(state State, request Request) (Reply, error) {
	switch {
	case request.Change != nil:
		return request.Change.answer(state)
	case request.Method == ExecMethod:
		return s.answerExec(state, request)
	case request.Method == RESPMethod && s.RESP != nil:
		return s.answerRESP(state, request)
	}
	return s.answerHTTP(state, request)
}

func (s Spec) answerHTTP(state State, request Request) (Reply, error) {
	for _, route := range s.HTTP {
		params, ok := route.match(request.Method, request.Path)
		if !ok || route.Port != request.Port {
			continue
		}
		c := newCall(state, request, params)
		if fits, err := route.fits(c); err != nil {
			return Reply{}, err
		} else if !fits {
			continue
		}
		reply, err := route.answer(c)
		reply.Status, reply.Header = cmp.Or(route.Status, reply.Status), route.Headers
		if route.ContentType != "" {
			reply.Header = map[string]string{"Content-Type": route.ContentType}
			maps.Copy(reply.Header, route.Headers)
		}
		return reply, err
	}
	return Reply{Status: http.StatusNotFound, Undeclared: true}, nil
}

func (s Spec) answerExec(state State, request Request) (Reply, error) {
	c := newCall(state, request, nil)
	for _, command := range s.Exec {
		if !strings.Contains(request.Path, command.Contains) {
			continue
		}
		if fits, err := command.fits(c); err != nil {
			return Reply{}, err
		} else if !fits {
			continue
		}
		reply, err := command.answer(c)
		stderr, stderrErr := render(command.Stderr, c.vars)
		reply.Stderr, reply.ExitCode = string(stderr), command.ExitCode
		return reply, cmp.Or(err, stderrErr)
	}
	return Reply{Status: http.StatusNotFound, Undeclared: true, ExitCode: commandNotFound,
		Stderr: fmt.Sprintf("seatrial: %v\n", ErrUndeclared)}, nil
}

// commandNotFound is a shell's exit code for that.
const commandNotFound = 127

func (c Change) answer(state State) (Reply, error) {
	c.Effects = slices.Clone(c.Effects)
	for i := range c.Effects {
		e := &c.Effects[i]
		if !slices.Contains(acts(), e.Does) {
			return Reply{}, unknownAct(e.Does)
		}
		e.On, e.Follows = state.podOf(cmp.Or(e.On, state.Member.Name)), state.podOf(e.Follows)
	}
	return Reply{Status: http.StatusOK, State: &state, Change: c}, nil
}

func (r Response) can(act Act) bool {
	return r.Does == act || slices.ContainsFunc(r.Also, func(a Action) bool { return a.Does == act })
}

func (r Response) fits(c call) (bool, error) {
	if r.When == "" {
		return true, nil
	}
	return expr.Reply.Holds(r.When, c.vars)
}

// answer evaluates every expression on the state before the call.
func (r Response) answer(c call) (reply Reply, err error) {
	reply.Status = http.StatusOK
	for _, action := range append([]Action{r.Action}, r.Also...) {
		effects, err := action.effects(expr.Reply, c)
		if err != nil {
			return Reply{}, err
		}
		reply.Effects = append(reply.Effects, effects...)
	}
	if reply.Remember, err = render(r.Remember, c.vars); err != nil {
		return Reply{}, err
	}
	reply.Body, err = render(r.Reply, c.vars)
	return reply, err
}

func render(source string, vars expr.Vars) ([]byte, error) {
	if source == "" {
		return nil, nil
	}
	return expr.Reply.Bytes(source, vars)
}
