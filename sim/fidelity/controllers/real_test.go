package controllers_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/controlplane"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/kube/live"
	"github.com/seatrial/seatrial/sim/controllers"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const nudgeLabel = "seatrial.dev/nudge"

// kubernetes is kube-controller-manager on kube-apiserver. Sequences go through it side by side, each in a namespace.
type kubernetes struct {
	ctx    context.Context
	api    kube.API
	feed   *live.Feed
	fence  *fence
	serial atomic.Int64
}

// connect starts the plane's controllers. All work ends with ctx, or if they do.
func connect(ctx context.Context, plane *controlplane.Plane) (k *kubernetes, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	plane.OnControllersExit(fail)
	k = &kubernetes{ctx: ctx}
	config := plane.Config()
	config.DisableCompression = true
	if err := live.Install(ctx, config, controllers.ClusterObjects()); err != nil {
		return nil, err
	}
	const workers = 1 // the fence counts on it
	if err := plane.StartControllers(ctx, workers); err != nil {
		return nil, err
	}
	if k.api, err = live.NewAPI(config); err != nil {
		return nil, err
	}
	if k.feed, err = live.Watch(ctx, config); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, k.feed.Close)
	k.fence, err = newFence(ctx, k.api, k.feed)
	return k, err
}

func (k *kubernetes) play(q sequence) ([]moment, error) {
	ctx, fail := context.WithCancelCause(k.ctx)
	defer fail(nil)
	defer k.fence.join()()
	r, s := newRecord(), stage{ctx: ctx, api: k.api, namespace: fmt.Sprint("sequence-", k.serial.Add(1))}
	defer k.feed.Subscribe(s.namespace, kube.Subscriber{
		Changed: r.take,
		Gap:     func(kind schema.GroupVersionKind) { fail(errors.New("the watch lost changes to a " + kind.Kind)) },
	})()
	_, moments, err := play(s, r, q.script(), func(last step) error {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		if err := awaitUnqueued(ctx, r, last); err != nil {
			return err
		}
		return k.settle(ctx, r)
	})
	return moments, err
}

// awaitUnqueued waits for the work of a timer, which is in no queue yet.
func awaitUnqueued(ctx context.Context, r *record, last step) error {
	return r.await(ctx, "time to pass", func(objects []kube.Object) bool {
		return last.until == nil || slices.ContainsFunc(objects, func(obj kube.Object) bool {
			set, ok := obj.(*appsv1.StatefulSet)
			return ok && last.until(set)
		})
	})
}

// settle returns once each controller has had a whole look at the namespace, with full caches, and has changed nothing.
func (k *kubernetes) settle(ctx context.Context, r *record) error {
	for ctx.Err() == nil {
		objects, before, _ := r.look()
		if err := k.fence.pass(1); err != nil {
			return err
		}
		// Orphaning has a queue of its own, which no sentinel goes through.
		if _, changes, _ := r.look(); changes != before || slices.ContainsFunc(objects, orphaning) {
			continue
		}
		nudges, err := nudge(ctx, k.api, objects, k.serial.Add(1))
		if err != nil {
			return err
		}
		// An object that is in work when it is nudged queues again behind the first round.
		// The third brings the watch up to date.
		if err := k.fence.pass(3); err != nil {
			return err
		}
		if _, changes, _ := r.look(); changes == before+nudges {
			return nil
		}
	}
	return fmt.Errorf("the real controllers do not come to rest: %w", context.Cause(ctx))
}

func orphaning(obj kube.Object) bool {
	return kube.Terminating(obj) && slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

// nudge labels the objects whose controllers may be in a back-off, or may have acted on a stale cache
// that no event will make up for. It returns how many changes it made.
func nudge(ctx context.Context, api kube.API, objects []kube.Object, serial int64) (nudges int, err error) {
	unused := map[string]bool{}
	for _, obj := range objects {
		if claim, ok := obj.(*corev1.PersistentVolumeClaim); ok {
			unused[claim.Name] = markedUnused(claim)
		}
	}
	for _, obj := range objects {
		var due bool
		switch typed := obj.(type) {
		case *appsv1.StatefulSet:
			due = true
		case *corev1.PersistentVolumeClaim:
			due = kube.Terminating(typed)
		case *corev1.Pod:
			due = slices.ContainsFunc(control.ClaimNames(typed), func(name string) bool { return unused[name] })
		}
		if !due {
			continue
		}
		_, err := api.Patch(ctx, kube.RefOf(obj), "",
			fmt.Appendf(nil, `{"metadata":{"labels":{%q:"%d"}}}`, nudgeLabel, serial))
		if err == nil {
			nudges++
		} else if !apierrors.IsNotFound(err) {
			return 0, err
		}
	}
	return nudges, nil
}

func markedUnused(claim *corev1.PersistentVolumeClaim) bool {
	return slices.ContainsFunc(claim.Status.Conditions, func(c corev1.PersistentVolumeClaimCondition) bool {
		return c.Type == corev1.PersistentVolumeClaimUnused && c.Status == corev1.ConditionTrue
	})
}
