package controllers_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/seatrial/seatrial/internal/kube"
)

const (
	sentinel = "sentinel"
	// timeout only turns a hang into a message.
	timeout = 5 * time.Minute
)

// fence tells how far the real controllers have got. It spoils one sentinel of each kind, and waits until they are
// fixed.
// A watch keeps its order, and each controller has one worker on a first-in, first-out queue. So by then the manager's
// caches and this process's watch hold every earlier write, and all work that was queued before is done.
type fence struct {
	stage
	record *record
	// anchor is an owner that exists, so that the collector only takes away the reference to one that does not.
	anchor string

	mu             sync.Mutex
	round, members int
	waiting        []chan error
}

func newFence(ctx context.Context, api kube.API, feed kube.Feed) (*fence, error) {
	f := &fence{stage: stage{ctx: ctx, api: api, namespace: sentinel}, record: newRecord()}
	feed.Subscribe(sentinel, kube.Subscriber{Changed: f.record.take})
	meta := metav1.ObjectMeta{Name: sentinel}
	home, err := api.Create(ctx, &corev1.Namespace{ObjectMeta: meta})
	if err != nil {
		return nil, err
	}
	f.anchor = fmt.Sprintf(`{"apiVersion":"v1","kind":"Namespace","name":%q,"uid":%q}`, sentinel, home.GetUID())
	set := newSet(sentinel, ordered, 0)
	for _, obj := range []kube.Object{
		set,
		&appsv1.ControllerRevision{ObjectMeta: meta, Data: runtime.RawExtension{Raw: []byte("{}")}},
		&corev1.Pod{ObjectMeta: meta, Spec: set.Spec.Template.Spec},
		&corev1.PersistentVolumeClaim{ObjectMeta: meta, Spec: claimSpec()},
	} {
		if err := f.create(obj); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// join makes each round wait for the caller until it leaves, so that all sequences share as few rounds as can be.
func (f *fence) join() (leave func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.members++
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.members--
		f.runIfAllWait()
	}
}

// pass returns to a member after that many rounds, all begun after the call.
func (f *fence) pass(rounds int) error {
	for range rounds {
		result := make(chan error, 1)
		f.mu.Lock()
		f.waiting = append(f.waiting, result)
		f.runIfAllWait()
		f.mu.Unlock()
		if err := <-result; err != nil {
			return err
		}
	}
	return nil
}

func (f *fence) runIfAllWait() {
	if f.members == 0 || len(f.waiting) < f.members {
		return
	}
	err := f.run()
	for _, member := range f.waiting {
		member <- err
	}
	f.waiting = nil
}

func (f *fence) run() error {
	ctx, cancel := context.WithTimeout(f.ctx, timeout)
	defer cancel()
	f.round++
	var sentinels errgroup.Group
	for _, kind := range comparedKinds {
		sentinels.Go(func() error {
			spec := ""
			if kind == kube.StatefulSetKind {
				spec = fmt.Sprintf(`,"spec":{"revisionHistoryLimit":%d}`, 100+f.round)
			}
			spoilt, err := f.api.Patch(ctx, f.ref(kind, sentinel), "", fmt.Appendf(nil,
				`{"metadata":{"finalizers":null,"ownerReferences":[%s,{"apiVersion":"v1","kind":"Secret","name":"absent","uid":"%d"}]}%s}`, f.anchor, f.round, spec))
			if err != nil {
				return err
			}
			return f.record.await(ctx, "the sentinel "+kind.Kind, func(objects []kube.Object) bool {
				return slices.ContainsFunc(objects, func(obj kube.Object) bool {
					return obj.GetUID() == spoilt.GetUID() && kube.Revision(obj) > kube.Revision(spoilt) && fixed(obj)
				})
			})
		})
	}
	return sentinels.Wait()
}

func fixed(obj kube.Object) bool {
	collected := len(obj.GetOwnerReferences()) == 1
	switch typed := obj.(type) {
	case *appsv1.StatefulSet:
		return collected && typed.Status.ObservedGeneration == typed.Generation
	case *corev1.PersistentVolumeClaim:
		return collected && slices.Contains(typed.Finalizers, protection)
	}
	return collected
}
