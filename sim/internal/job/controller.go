package job

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Start starts the controller. A Job runs for the time that work gives, and then fails if one of its images is broken.
func Start(ctx context.Context, env control.Env, work time.Duration, broken func(image string) bool) {
	// A Job's own startTime is too coarse to count from.
	due := map[types.UID]time.Time{}
	crashes := func(c corev1.Container) bool { return broken(c.Image) }
	var loop *control.Loop
	loop = control.NewLoop(ctx, env, "job-controller", func(ref kube.Ref) error {
		job, ok := env.Cache.Get(ref).(*batchv1.Job)
		if !ok {
			return nil
		}
		pod := &job.Spec.Template.Spec
		state := State{
			Job: job, Due: due[job.UID], Broken: slices.ContainsFunc(slices.Concat(pod.InitContainers, pod.Containers), crashes),
		}
		return loop.Do(Plan(state, time.Now())...)
	})
	env.Watch(func(before, after kube.Object) {
		job, ok := control.Latest(before, after).(*batchv1.Job)
		if !ok {
			return
		}
		if after == nil || !works(job) {
			delete(due, job.UID)
		} else if _, known := due[job.UID]; !known {
			due[job.UID] = time.Now().Add(work)
		}
		loop.Add(kube.RefOf(job))
	})
}
