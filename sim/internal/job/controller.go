package job

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

type controller struct {
	env     control.Env
	loop    *control.Loop
	backOff time.Duration
	pods    *control.Index[*corev1.Pod]
	// tallies are by the UID of a Job.
	tallies map[types.UID]*Tally
}

// Start starts the controller. backOff is the pause after a Job's first failed pod.
func Start(ctx context.Context, env control.Env, backOff time.Duration) {
	c := &controller{env: env, backOff: backOff, tallies: map[types.UID]*Tally{}}
	c.pods = control.NewIndex(env, func(pod *corev1.Pod) []string {
		if owner := jobOf(pod); owner != nil {
			return []string{string(owner.UID)}
		}
		return nil
	})
	c.loop = control.NewLoop(ctx, env, "job-controller", c.sync)
	env.Watch(c.observe)
}

func jobOf(pod *corev1.Pod) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind == kind.Kind {
		return owner
	}
	return nil
}

func (c *controller) observe(before, after kube.Object) {
	switch obj := control.Latest(before, after).(type) {
	case *batchv1.Job:
		if after == nil {
			delete(c.tallies, obj.UID)
		}
		c.loop.Add(kube.RefOf(obj))
	case *corev1.Pod:
		if owner := jobOf(obj); owner != nil && !c.env.Cache.Gone(owner.UID) {
			c.tally(owner.UID).Count(obj, after == nil, time.Now())
			c.loop.Add(kube.Ref{Kind: kind, Namespace: obj.Namespace, Name: owner.Name})
		}
	}
}

func (c *controller) tally(job types.UID) *Tally {
	if c.tallies[job] == nil {
		c.tallies[job] = NewTally()
	}
	return c.tallies[job]
}

func (c *controller) sync(ref kube.Ref) error {
	job, ok := c.env.Cache.Get(ref).(*batchv1.Job)
	if !ok {
		return nil
	}
	tally := c.tally(job.UID)
	for _, action := range Plan(State{Job: job, Pods: c.pods.Get(string(job.UID)), Tally: tally, BackOff: c.backOff},
		time.Now()) {
		if pod, ok := action.Object.(*corev1.Pod); ok && action.Verb == control.Deletes && !failing(job) {
			tally.Excuse(pod)
		}
		if err := c.loop.Do(action); action.Verb == control.Creates && control.Refusal(err) {
			return fmt.Errorf("%w: %w", control.ErrRefused, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
