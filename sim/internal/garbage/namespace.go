package garbage

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// PlanNamespace returns the next writes for a namespace with that content. If it is
// terminating, its pods go first, then all else, and then the namespace is let go.
func PlanNamespace(namespace *corev1.Namespace, content []kube.Object) []control.Action {
	if !kube.Terminating(namespace) {
		return nil
	}
	if len(content) == 0 {
		if !slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
			return nil
		}
		namespace = namespace.DeepCopy()
		namespace.Spec.Finalizers = slices.DeleteFunc(namespace.Spec.Finalizers, func(name corev1.FinalizerName) bool {
			return name == corev1.FinalizerKubernetes
		})
		return []control.Action{control.Update(namespace, "finalize")}
	}
	podsRemain := slices.ContainsFunc(content, isPod)
	var actions []control.Action
	for _, obj := range content {
		if !kube.Terminating(obj) && isPod(obj) == podsRemain {
			actions = append(actions,
				control.Delete(obj, metav1.DeleteOptions{PropagationPolicy: ptr.To(metav1.DeletePropagationBackground)}))
		}
	}
	return actions
}

func isPod(obj kube.Object) bool {
	_, ok := obj.(*corev1.Pod)
	return ok
}

type namespaceController struct {
	env  control.Env
	ref  kube.Ref
	loop *control.Loop
	// kinds are those that the namespace has held, in the order in which they came.
	kinds []schema.GroupVersionKind
	// deleted is the namespace's last state, once it is terminating. It outlasts
	// the namespace, so that an object that the watch brings late goes too.
	deleted *corev1.Namespace
}

// StartNamespace starts the controller that empties the namespace when it is deleted.
func StartNamespace(ctx context.Context, env control.Env) {
	c := &namespaceController{env: env, ref: kube.Ref{Kind: kube.NamespaceKind, Name: env.Namespace}}
	c.loop = control.NewLoop(ctx, env, "namespace-controller", c.sync)
	env.Watch(c.observe)
}

func (c *namespaceController) observe(before, after kube.Object) {
	if namespace, ok := control.Latest(before, after).(*corev1.Namespace); ok {
		if c.deleted = nil; kube.Terminating(namespace) {
			c.deleted = namespace
		}
	} else if before == nil && !slices.Contains(c.kinds, kube.KindOf(after)) {
		c.kinds = append(c.kinds, kube.KindOf(after))
	}
	if c.deleted != nil {
		c.loop.Add(c.ref)
	}
}

func (c *namespaceController) sync(kube.Ref) error {
	if c.deleted == nil {
		return nil
	}
	if len(c.content()) == 0 {
		if c.env.Cache.Gone(c.deleted.UID) || len(PlanNamespace(c.deleted, nil)) == 0 {
			return nil
		}
		for _, kind := range c.kinds {
			if err := c.loop.ReadAll(kind); err != nil && !unserved(err) {
				return err
			}
		}
	}
	return c.loop.Do(PlanNamespace(c.deleted, c.content())...)
}

func (c *namespaceController) content() []kube.Object {
	return slices.DeleteFunc(c.env.Cache.All(), func(obj kube.Object) bool {
		return obj.GetNamespace() != c.env.Namespace
	})
}
