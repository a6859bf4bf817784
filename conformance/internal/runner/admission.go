package runner

import (
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/supervisor"
	"github.com/seatrial/seatrial/conformance/internal/webhook"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// webhookPoll is the pause between two tries at a write that waits for the operator's webhook server.
const webhookPoll = 50 * time.Millisecond

// RefusedError says that the API server turned down one of the scenario's own writes.
type RefusedError struct{ error }

func (e RefusedError) Error() string { return "the API server refused: " + e.error.Error() }
func (e RefusedError) Unwrap() error { return e.error }

// admission makes the scenario's own writes.
type admission struct {
	loop     *loop.Loop
	operator *supervisor.Supervisor
	waiter   *waiter
	log      *operator.Log
}

// send makes a write once the operator's webhooks can be asked. A denial is the API server's own error.
func (a admission) send(write func() (kube.Object, error)) (obj kube.Object, _ error) {
	l, webhooks, since := a.loop, a.operator.Webhooks(), a.loop.Now()
	if webhooks == nil {
		return write()
	}
	for {
		// A webhook that may be ignored would be passed over while its server is down.
		err := l.Engine.Aside(func() error { return webhooks.Probe(l.Ctx) })
		if err == nil {
			obj, err = write()
		}
		switch {
		case !webhook.Unanswered(err):
			return obj, err
		case l.Now() < a.waiter.deadline(since):
		case a.waiter.faults.Active():
			// A fault may be what keeps the operator down.
			return nil, a.waiter.record(trace.Outcome{
				Of: model.Await, Condition: "an answer from the operator's webhooks", Since: since,
			})
		default:
			return nil, a.log.Errorf("the operator admitted no write for %s: %v", (l.Now() - since).Round(time.Second), err)
		}
		if _, err := l.Until(l.Now()+webhookPoll, nil); err != nil {
			return nil, err
		}
	}
}

// seen waits until the watch has brought a write, so that the next step does not act on the state before it.
func (a admission) seen(obj kube.Object, err error) error {
	if err != nil {
		return RefusedError{err}
	}
	return a.untilWatched(obj, func(now kube.Object) bool { return kube.Revision(now) >= kube.Revision(obj) })
}

// delete reports false if the object had gone already.
func (a admission) delete(obj kube.Object, policy metav1.DeletionPropagation) (bool, error) {
	options := metav1.DeleteOptions{
		PropagationPolicy: &policy, Preconditions: &metav1.Preconditions{UID: new(obj.GetUID())},
	}
	_, err := a.send(func() (kube.Object, error) { return obj, a.loop.API.Delete(a.loop.Ctx, kube.RefOf(obj), options) })
	return a.seenDeleted(obj, err)
}

func (a admission) seenDeleted(obj kube.Object, err error) (bool, error) {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return false, nil
	}
	if err != nil {
		return false, RefusedError{err}
	}
	return true, a.untilWatched(obj, kube.Terminating)
}

func (a admission) untilWatched(obj kube.Object, shows func(kube.Object) bool) error {
	objects := &a.loop.State.Objects.Main
	shown, err := a.loop.Until(a.loop.Now()+time.Minute, func() bool {
		now := objects.ByUID(obj.GetUID())
		return objects.Gone(obj.GetUID()) || now != nil && shows(now)
	})
	if err == nil && !shown {
		err = fmt.Errorf("the watch never showed the change to %s", kube.RefOf(obj))
	}
	return err
}
