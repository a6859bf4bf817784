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

// syncObject applies the spec's reports, triggers and heartbeat to their objects, which may be new ones.
func (p *Process) syncObject(ctx context.Context, view *View) error {
	if err := p.keepApplied(ctx, view, "", p.spec.Reports[p.saved.Phase]); err != nil {
		return err
	}
	if err := p.runTriggers(ctx, view); err != nil {
		return err
	}
	return p.beat(ctx, view)
}

func (p *Process) vars(view *View) expr.Vars {
	return p.varsWith(view, p.saved)
}

// keepApplied patches the object of that name, if it is there and lacks something.
func (p *Process) keepApplied(ctx context.Context, view *View, name string, template []byte) error {
	if template == nil {
		return nil
	}
	object := view.named(name)
	if object == nil {
		return nil
	}
	patch, err := expr.Sidecar.Fill(template, p.vars(view))
	if err != nil {
		return err
	}
	if done, err := kube.IsPatched(object, patch); err != nil || done {
		return err
	}
	return p.write(ctx, view, name, patch)
}

func (p *Process) beat(ctx context.Context, view *View) error {
	heartbeat, now := p.spec.Heartbeat, time.Now()
	if heartbeat == nil || !p.ready || view.named(heartbeat.Object) == nil {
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
		err = p.write(ctx, view, heartbeat.Object, patch)
	}
	p.nextBeat = now.Add(heartbeat.Every)
	return err
}

func (p *Process) write(ctx context.Context, view *View, name string, patch []byte) error {
	object := view.named(name)
	if object == nil {
		return nil
	}
	patched, err := kube.PatchVersion(ctx, p.host, object, patch)
	if err == nil && view.Object != nil && view.Object.GetUID() == patched.GetUID() {
		view.Object = patched
	} else if err != nil && !apierrors.IsNotFound(err) && !kube.IsRefusal(err) {
		err = fmt.Errorf("%w: %w", ErrRetry, err)
	}
	return err
}
