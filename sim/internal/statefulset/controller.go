package statefulset

import (
	"context"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const actor = "statefulset-controller"

// Controller syncs the StatefulSets of one namespace.
type Controller struct {
	env       control.Env
	behaviour Behaviour
	loop      *control.Loop
	podsBySet *control.Index[*corev1.Pod]
	notes     map[types.UID]*notes
}

// notes is what the controller keeps of a set between syncs.
type notes struct {
	generation int64
	spec       Spec
	// refusal is the last one that an Event told of.
	refusal string
}

// Start starts the controller.
func Start(ctx context.Context, env control.Env, behaviour Behaviour) *Controller {
	c := &Controller{env: env, behaviour: behaviour, notes: map[types.UID]*notes{}}
	c.loop = control.NewLoop(ctx, env, actor, c.sync)
	c.podsBySet = control.NewIndex(env, func(pod *corev1.Pod) []string {
		if set, ordinal, ok := kube.SplitOrdinal(pod.Name); ok && pod.Name == kube.PodName(set, ordinal) {
			return []string{set}
		}
		return nil
	})
	env.Watch(c.observe)
	return c
}

// Pause stops or resumes the controller.
func (c *Controller) Pause(paused bool) { c.loop.Pause(paused) }

func (c *Controller) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *appsv1.StatefulSet:
		if after == nil {
			delete(c.notes, obj.UID)
		}
		c.wake(obj.Name)
	case *corev1.Pod:
		set, _, _ := kube.SplitOrdinal(obj.Name)
		c.wake(set)
	case *appsv1.ControllerRevision:
		// A set that is being deleted makes its revision again at each sync, and would never let the collector finish.
		name := obj.Name[:max(0, strings.LastIndexByte(obj.Name, '-'))]
		if set := c.env.Cache.Get(kube.Ref{Kind: kube.StatefulSetKind, Namespace: obj.Namespace, Name: name}); set != nil &&
			!kube.Terminating(set) {
			c.wake(name)
		}
	case *corev1.PersistentVolumeClaim:
		// In <template>-<set>-<ordinal>, any dash may be the one before the set's name.
		for rest, _, more := kube.SplitOrdinal(obj.Name); more; {
			if _, rest, more = strings.Cut(rest, "-"); more {
				c.wake(rest)
			}
		}
	}
}

func (c *Controller) wake(set string) {
	if ref := (kube.Ref{Kind: kube.StatefulSetKind, Namespace: c.env.Namespace, Name: set}); c.env.Cache.Get(ref) != nil {
		c.loop.Add(ref)
	}
}

func (c *Controller) sync(ref kube.Ref) error {
	set, ok := c.env.Cache.Get(ref).(*appsv1.StatefulSet)
	if !ok {
		return nil
	}
	known := c.notes[set.UID]
	if known == nil || known.generation != set.Generation {
		spec, err := Digest(set)
		if err != nil {
			c.env.Fail(fmt.Errorf("%s: %w", ref, err))
			return nil
		}
		known = &notes{generation: set.Generation, spec: spec}
		c.notes[set.UID] = known
	}
	state := State{
		Behaviour: c.behaviour, Set: set, Spec: known.spec,
		Pods:      c.podsBySet.Get(set.Name),
		Revisions: control.List[*appsv1.ControllerRevision](c.env, kube.RevisionKind),
		Claim: func(name string) *corev1.PersistentVolumeClaim {
			return kube.Get[*corev1.PersistentVolumeClaim](c.env.Cache, kube.ClaimKind, set.Namespace, name)
		},
	}
	return c.carryOut(set, known, Plan(state, time.Now()))
}

// carryOut goes on to the status when the API server refuses a pod or a claim: that is the fault of the set's author.
func (c *Controller) carryOut(set *appsv1.StatefulSet, known *notes, actions []control.Action) error {
	var refusal error
	for _, action := range actions {
		if refusal != nil && action.Subresource != "status" {
			continue
		}
		switch err := c.loop.Do(action); {
		case action.Verb == control.Creates && control.Refusal(err):
			refusal = err
		case err != nil:
			return err
		}
	}
	if refusal == nil {
		return nil
	}
	if known.refusal != refusal.Error() && c.loop.Do(control.Create(warning(set, refusal, time.Now()))) == nil {
		known.refusal = refusal.Error()
	}
	return fmt.Errorf("%w: %w", control.ErrRefused, refusal)
}

func warning(set *appsv1.StatefulSet, refusal error, now time.Time) *corev1.Event {
	apiVersion, kind := kube.StatefulSetKind.ToAPIVersionAndKind()
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", set.Name, now.UnixNano()), Namespace: set.Namespace},
		InvolvedObject: corev1.ObjectReference{APIVersion: apiVersion, Kind: kind, Namespace: set.Namespace,
			Name: set.Name, UID: set.UID},
		Type: corev1.EventTypeWarning, Reason: "FailedCreate", Message: refusal.Error(),
		Source:         corev1.EventSource{Component: actor},
		FirstTimestamp: metav1.NewTime(now), LastTimestamp: metav1.NewTime(now), Count: 1,
	}
}
