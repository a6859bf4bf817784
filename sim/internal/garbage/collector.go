package garbage

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

type collector struct {
	env        control.Env
	loop       *control.Loop
	dependents *control.Index[kube.Object]
	// absent holds the owners that a live read did not find. A UID never comes back.
	absent map[ownerKey]bool
}

// ownerKey is an owner as the dependents of one namespace look for it.
type ownerKey struct {
	namespace string
	uid       types.UID
}

// StartCollector starts the garbage collector.
func StartCollector(ctx context.Context, env control.Env) {
	c := &collector{env: env, absent: map[ownerKey]bool{}}
	c.loop = control.NewLoop(ctx, env, "garbage-collector", c.sync)
	c.dependents = control.NewIndex(env, func(obj kube.Object) []string {
		var uids []string
		for _, ref := range obj.GetOwnerReferences() {
			uids = append(uids, string(ref.UID))
		}
		return uids
	})
	env.Watch(c.observe)
}

func (c *collector) observe(before, after kube.Object) {
	obj := control.Latest(before, after)
	if after == nil && obj.GetNamespace() == "" {
		c.absent[ownerKey{uid: obj.GetUID()}] = true
	}
	beginsToWait := after != nil && waits(after) && (before == nil || !waits(before))
	if after == nil || beginsToWait {
		for _, dependent := range c.dependents.Get(string(obj.GetUID())) {
			c.loop.Add(kube.RefOf(dependent))
		}
	}
	if after != nil && (orphans(after) || beginsToWait || !kube.Terminating(after) && c.inDoubt(after)) {
		c.loop.Add(kube.RefOf(after))
	}
	if before == nil {
		return
	}
	for _, ref := range before.GetOwnerReferences() {
		if owner := c.env.Cache.ByUID(ref.UID); owner != nil && waits(owner) && (after == nil || !blocks(after, owner)) {
			c.loop.Add(kube.RefOf(owner))
		}
	}
}

// inDoubt reports whether an object that has changed may be garbage. As in Kubernetes, a
// newcomer to an owner in foreground deletion is left until that owner loses another dependent.
func (c *collector) inDoubt(obj kube.Object) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
		owner := c.env.Cache.ByUID(ref.UID)
		return owner == nil || waits(owner) && c.loop.Syncing(kube.RefOf(obj))
	})
}

func (c *collector) sync(ref kube.Ref) error {
	obj := c.env.Cache.Get(ref)
	if obj == nil {
		return nil
	}
	state := State{Object: obj, Owners: map[types.UID]OwnerState{}, Dependents: c.dependents.Get(string(obj.GetUID()))}
	for _, dependent := range state.Dependents {
		if waits(obj) && blocks(dependent, obj) && !kube.Terminating(dependent) {
			c.loop.Add(kube.RefOf(dependent))
		}
	}
	if !kube.Terminating(obj) {
		for _, owner := range obj.GetOwnerReferences() {
			var err error
			if state.Owners[owner.UID], err = c.ownerState(owner, obj.GetNamespace()); err != nil {
				return err
			}
		}
	}
	return c.loop.Do(Plan(state)...)
}

func (c *collector) ownerState(ref metav1.OwnerReference, namespace string) (OwnerState, error) {
	owner, key := c.env.Cache.ByUID(ref.UID), ownerKey{namespace, ref.UID}
	if owner != nil && owner.GetNamespace() != "" && owner.GetNamespace() != namespace {
		owner = nil
	}
	if owner == nil && !c.absent[key] {
		if namespace == "" {
			return Present, nil // its kind may be namespaced, and then Kubernetes never collects
		}
		// The watch may bring a dependent before its owner.
		var err error
		owner, err = c.loop.Read(kube.Ref{Kind: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind),
			Namespace: namespace, Name: ref.Name})
		switch {
		case unserved(err) && !c.env.Cache.Gone(ref.UID):
			return Present, nil // for a kind that it does not serve, Kubernetes collects only if it saw the owner go
		case err != nil && !unserved(err):
			return Present, err
		}
	}
	switch {
	case owner == nil || owner.GetUID() != ref.UID:
		c.absent[key] = true
		return Absent, nil
	case waits(owner):
		return Waiting, nil
	}
	return Present, nil
}

// unserved reports whether a read failed because the API server has no such kind.
func unserved(err error) bool { return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) }
