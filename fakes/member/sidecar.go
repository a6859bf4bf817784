package member

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// syncObject applies the spec's reports, triggers and heartbeat to the member's object, which may be a new one.
func (p *Process) syncObject(ctx context.Context, view *View) error {
	if view.Object == nil {
		p.nextBeat = time.Time{}
		return nil
	}
	if err := p.keepApplied(ctx, view, p.spec.Reports[p.saved.Phase]); err != nil {
		return err
	}
	for _, trigger := range p.spec.Triggers {
		holds, err := expr.Sidecar.Holds(trigger.When, p.vars(view))
		if holds {
			err = p.keepApplied(ctx, view, trigger.Patch)
		}
		if err != nil {
			return err
		}
	}
	return p.beat(ctx, view)
}

func (p *Process) vars(view *View) expr.Vars {
	return varsOf(func() State { return view.State(p.saved) })
}

func (p *Process) keepApplied(ctx context.Context, view *View, template []byte) error {
	if template == nil {
		return nil
	}
	patch, err := expr.Sidecar.Fill(template, p.vars(view))
	if err != nil {
		return err
	}
	if done, err := kube.IsPatched(view.Object, patch); err != nil || done {
		return err
	}
	return p.write(ctx, view, patch)
}

func (p *Process) beat(ctx context.Context, view *View) error {
	heartbeat, now := p.spec.Heartbeat, time.Now()
	if heartbeat == nil || !p.ready {
		p.nextBeat = time.Time{}
		return nil
	}
	if now.Before(p.nextBeat) {
		return nil
	}
	vars := p.vars(view)
	vars["now"] = now.UTC().Format(metav1.RFC3339Micro)
	patch, err := expr.Heartbeat.Fill(heartbeat.Patch, vars)
	if err == nil {
		err = p.write(ctx, view, patch)
	}
	p.nextBeat = now.Add(heartbeat.Every)
	return err
}

func (p *Process) write(ctx context.Context, view *View, patch []byte) error {
	patched, err := kube.PatchVersion(ctx, p.host, view.Object, patch)
	if err == nil {
		view.Object = patched
	} else if !apierrors.IsNotFound(err) && !kube.IsRefusal(err) {
		err = fmt.Errorf("%w: %w", ErrRetry, err)
	}
	return err
}
