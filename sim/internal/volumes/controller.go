package volumes

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Timing is how long storage takes to come.
type Timing struct{ Bind, Grow time.Duration }

// Behaviour is what the controller does besides being a storage driver.
type Behaviour struct {
	// Protects holds a deleted claim while a pod uses it.
	Protects bool
	// MarksUnused keeps the Unused condition of bound claims.
	MarksUnused bool
}

// BehaviourOf returns what the kube-controller-manager of a version does.
func BehaviourOf(v *version.Version) Behaviour {
	return Behaviour{Protects: true, MarksUnused: v.AtLeast(version.MajorMinor(1, 37))}
}

const actor = "volume-controller"

// Controller looks after the claims of one namespace.
type Controller struct {
	ctx       context.Context //nolint:containedctx // steps take no arguments
	env       control.Env
	timing    Timing
	behaviour Behaviour
	loop      *control.Loop
	users     *control.Index[*corev1.Pod]
	due       map[types.UID]time.Time
	// provisioner is nil until volumes are published.
	provisioner *provisioner
}

// Start starts the controller.
func Start(ctx context.Context, env control.Env, timing Timing, behaviour Behaviour) *Controller {
	c := &Controller{
		ctx: ctx, env: env, timing: timing, behaviour: behaviour,
		users: control.NewIndex(env, control.ClaimNames), due: map[types.UID]time.Time{},
	}
	c.loop = control.NewLoop(ctx, env, actor, c.sync)
	env.Watch(c.observe)
	return c
}

func (c *Controller) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *corev1.PersistentVolumeClaim:
		if after == nil || !lacksStorage(obj) {
			delete(c.due, obj.UID)
		} else if _, known := c.due[obj.UID]; !known {
			delay := c.timing.Bind
			if obj.Status.Phase == corev1.ClaimBound {
				delay = c.timing.Grow
			}
			c.due[obj.UID] = time.Now().Add(delay)
		}
		if after != nil {
			c.loop.Add(kube.RefOf(obj))
		}
	case *corev1.Pod:
		was, _ := before.(*corev1.Pod)
		if after != nil && was != nil && kube.PodFinished(was) == kube.PodFinished(obj) {
			return
		}
		for _, name := range control.ClaimNames(obj) {
			ref := kube.Ref{Kind: kube.ClaimKind, Namespace: obj.Namespace, Name: name}
			if claim := c.env.Cache.Get(ref); claim != nil && (kube.Terminating(claim) || c.behaviour.MarksUnused) {
				c.loop.Add(ref)
			}
		}
	}
}

func (c *Controller) sync(ref kube.Ref) error {
	claim, ok := c.env.Cache.Get(ref).(*corev1.PersistentVolumeClaim)
	if !ok {
		return nil
	}
	if claim.Spec.VolumeName == "" {
		if err := c.provide(claim); err != nil {
			return err
		}
	}
	plan := func() []control.Action {
		return Plan(State{Behaviour: c.behaviour, Claim: claim, Pods: c.users.Get(claim.Name), Due: c.due[claim.UID]},
			time.Now())
	}
	if kube.Terminating(claim) && len(plan()) > 0 {
		// Letting go of a volume cannot be undone, so the pods that may use it are read live.
		if err := c.loop.ReadAll(kube.PodKind); err != nil {
			return err
		}
	}
	return c.loop.Do(plan()...)
}

// provide makes what exists on a cluster by the time that a claim is bound. Without its class, the API server would
// not let the claim grow.
func (c *Controller) provide(claim *corev1.PersistentVolumeClaim) error {
	if err := c.ProvideClasses(ptr.Deref(claim.Spec.StorageClassName, "")); err != nil || c.provisioner == nil {
		return err
	}
	return c.provisioner.sync(volumeOf(claim))
}
