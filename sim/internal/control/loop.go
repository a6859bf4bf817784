package control

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
)

const (
	firstBackOff   = 5 * time.Millisecond
	virtualBackOff = 1000 * time.Second
	realBackOff    = time.Second
	// deniedFor is how long a denial may last: an API server that is starting denies what it will allow.
	deniedFor = time.Minute
)

// Env is the surroundings of the controllers of one namespace.
type Env struct {
	Engine    *engine.Engine
	Cache     *kube.Cache
	API       func(actor string) kube.API
	Namespace string
	// Everywhere takes in every namespace, and cluster-wide objects.
	Everywhere bool
	Fail       func(error)
}

// Watch calls handle for each object in the namespace that the cache holds now, and for each change from now on.
func (e Env) Watch(handle func(before, after kube.Object)) {
	filtered := func(before, after kube.Object) {
		if e.covers(Latest(before, after)) {
			handle(before, after)
		}
	}
	for _, obj := range e.Cache.All() {
		filtered(nil, obj)
	}
	e.Cache.OnChange(filtered)
}

func (e Env) covers(obj kube.Object) bool {
	if e.Everywhere {
		return true
	}
	if namespace, ok := obj.(*corev1.Namespace); ok {
		return namespace.Name == e.Namespace
	}
	return obj.GetNamespace() == e.Namespace
}

// Latest is the newest known state in a change.
func Latest(before, after kube.Object) kube.Object {
	if after == nil {
		return before
	}
	return after
}

// Loop syncs the objects that it is given, each as a step in a lane of its own.
type Loop struct {
	ctx   context.Context //nolint:containedctx // steps take no arguments
	env   Env
	actor string
	api   kube.API
	sync  func(kube.Ref) error

	items   map[kube.Ref]*item
	current *item
	paused  bool
	held    []kube.Ref
}

type item struct {
	ref          kube.Ref
	queued       bool
	cancelTimer  func()
	backOff      time.Duration
	failingSince time.Time
}

// NewLoop returns a loop that writes as actor. A sync that returns an error is run again after a back-off.
func NewLoop(ctx context.Context, env Env, actor string, sync func(kube.Ref) error) *Loop {
	return &Loop{ctx: ctx, env: env, actor: actor, api: env.API(actor), sync: sync, items: map[kube.Ref]*item{}}
}

// Add asks for a sync, unless one is queued already.
func (l *Loop) Add(ref kube.Ref) {
	it := l.items[ref]
	if it == nil {
		it = &item{ref: ref}
		l.items[ref] = it
	}
	if !it.queued {
		it.queued = true
		l.post(ref)
	}
}

// SyncNow syncs an object in the caller's own step. The sync must not ask to wait, and an error is not retried.
func (l *Loop) SyncNow(ref kube.Ref) error {
	if err := l.sync(ref); !namespaceIsGoing(err) {
		return err
	}
	return nil
}

// Syncing reports whether the caller is inside the sync of ref, so that a change to it is the loop's own doing.
func (l *Loop) Syncing(ref kube.Ref) bool { return l.current != nil && l.current.ref == ref }

// Pause holds syncs back, or lets those that were held run.
func (l *Loop) Pause(paused bool) {
	l.paused = paused
	if !paused {
		for _, ref := range l.held {
			l.post(ref)
		}
		l.held = nil
	}
}

func (l *Loop) post(ref kube.Ref) {
	l.env.Engine.Post(l.actor+"/"+ref.Kind.Kind+"/"+ref.Name, 0, func() { l.step(ref) })
}

func (l *Loop) step(ref kube.Ref) {
	if l.ctx.Err() != nil {
		return
	}
	if l.paused {
		l.held = append(l.held, ref)
		return
	}
	it := l.items[ref]
	it.queued = false
	it.stopTimer()
	l.current = it
	err := l.sync(ref)
	l.current = nil
	if err != nil && l.ctx.Err() == nil && !namespaceIsGoing(err) {
		l.retry(it, err)
		return
	}
	it.backOff = 0
	if !it.queued && it.cancelTimer == nil {
		delete(l.items, ref)
	}
}

func (l *Loop) retry(it *item, err error) {
	if it.backOff == 0 {
		it.failingSince = time.Now()
	}
	if isPermanent(err) || denied(err) && time.Since(it.failingSince) > deniedFor {
		it.backOff = 0
		l.env.Fail(fmt.Errorf("the simulated %s cannot sync %s: %w", l.actor, it.ref, err))
		return
	}
	longest := realBackOff
	if l.env.Engine.IsVirtual() {
		longest = virtualBackOff
	}
	it.backOff = min(max(2*it.backOff, firstBackOff), longest)
	l.wakeAfter(it, it.backOff)
}

func (l *Loop) wakeAfter(it *item, delay time.Duration) {
	it.stopTimer()
	it.cancelTimer = l.env.Engine.After(delay, func() { l.Add(it.ref) })
}

func (it *item) stopTimer() {
	if it.cancelTimer != nil {
		it.cancelTimer()
		it.cancelTimer = nil
	}
}

// List returns the cached objects of a kind in the namespace, sorted by name.
func List[T kube.Object](env Env, kind schema.GroupVersionKind) []T {
	return slices.DeleteFunc(kube.List[T](env.Cache, kind), func(obj T) bool { return !env.covers(obj) })
}
