package member

import (
	"context"
	"encoding/json"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// Trigger is something that a member does by itself, whenever a condition holds.
type Trigger struct {
	// When is that condition. With none, the trigger always applies.
	When string `json:"when,omitempty"`
	// Object is what Patch is for: pod, resource, or a key of objects. The default is the member's own object.
	Object string `json:"object,omitempty"`
	// Patch is a merge patch, which the member keeps applied.
	Patch json.RawMessage `json:"patch,omitempty"`
	Action
}

func (p *Process) runTriggers(ctx context.Context, view *View) error {
	for _, trigger := range p.spec.Triggers {
		if trigger.When != "" {
			if holds, err := expr.Sidecar.Holds(trigger.When, p.vars(view)); err != nil {
				return err
			} else if !holds {
				continue
			}
		}
		// The patch may tell of the action, so it waits for that.
		err := p.act(view, trigger.Action)
		if err == nil {
			err = p.keepApplied(ctx, view, trigger.Object, trigger.Patch)
		}
		// What is refused now is tried again when something has changed.
		if err != nil && !errors.Is(err, ErrRefused) && (trigger.Object == "" || !apierrors.IsNotFound(err)) {
			return err
		}
	}
	return nil
}

// act carries out a trigger's action, which falls on the member itself.
func (p *Process) act(view *View, action Action) error {
	if action.Does == "" {
		return nil
	}
	state := view.State(p.saved)
	effects, err := action.effects(expr.Sidecar, call{state: state, vars: p.vars(view)})
	for i := 0; i < len(effects) && err == nil; i++ {
		_, err = p.carryOut(*view, state, effects[i], func(e Effect) error { return p.Do(*view, e) })
	}
	return err
}

// named returns the object that a patch is for; nil if it is not there.
func (v *View) named(name string) kube.Object {
	if name == "" {
		return v.Object
	}
	return v.Reader.find(name)
}
