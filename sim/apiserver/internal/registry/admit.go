package registry

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/admission"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/webhook"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// maxAttempts ends a write whose object changes each time that it is with a webhook.
const maxAttempts = 100

// errOvertaken says that the object was changed while a write to it was with a webhook.
var errOvertaken = errors.New("another write came first")

// untilCurrent repeats a write that was overtaken, webhooks included, as a real server does.
func (req *Request) untilCurrent(write func() error) error {
	complaints := req.Complaints
	for range maxAttempts {
		if err := write(); !errors.Is(err, errOvertaken) {
			return err
		}
		req.Complaints = complaints
	}
	return apierrors.NewTimeoutError("request did not complete within requested timeout", 0)
}

// admitter takes a write through admission.
type admitter struct {
	registry *Registry
	// client is nil if the server can call no webhook, and webhooks is nil while none is configured.
	client   *webhook.Client
	webhooks *webhook.Chain
}

func (a *admitter) loadWebhooks() {
	stored := &a.registry.store
	a.webhooks = webhook.NewChain(a.client, Values(slices.Concat(
		stored.List(webhook.MutatingConfigurations, ""), stored.List(webhook.ValidatingConfigurations, ""))))
}

// hasWebhooks reports whether a webhook might want to see the request.
func (a *admitter) hasWebhooks(req *Request) bool { return a.webhooks != nil && req.Context != nil }

// mutate is mutating admission: Kubernetes' own, and then the webhooks. For a create, live and old are nil.
// The object that it returns may be another one.
func (a *admitter) mutate(req *Request, live *wire.Object, obj, old kube.Object) (kube.Object, error) {
	builtIn := func(obj kube.Object) error {
		if req.Kind.Mutate == nil || req.Subresource != "" {
			return nil
		}
		return req.Kind.Mutate(cluster{a.registry}, obj, old)
	}
	if err := builtIn(obj); err != nil || !a.hasWebhooks(req) {
		return obj, err
	}
	if req.Subresource == "status" && req.Kind.Type != nil && old != nil {
		obj = kind.OnlyStatus(obj, old) // its spec may have been left out, to save copying
	}
	w := a.describe(req, obj, old)
	err := a.consult(req, live, w, func(chain *webhook.Chain) error {
		return chain.Mutate(req.Context, w, func(obj kube.Object) error {
			a.registry.mu.Lock()
			defer a.registry.mu.Unlock()
			return builtIn(obj)
		})
	})
	if err != nil || w.Object == obj {
		return obj, err
	}
	// Fields that a webhook adds and the schema lacks are dropped without a complaint.
	req.FromJSON = true
	lenient := Request{Kind: req.Kind, Namespace: req.Namespace, Name: req.Name, Subresource: req.Subresource}
	return w.Object, lenient.receive(w.Object)
}

// validate asks the validating webhooks about an object that is ready to be stored.
func (a *admitter) validate(req *Request, live *wire.Object, obj, old kube.Object) error {
	if !a.hasWebhooks(req) {
		return nil
	}
	if req.Subresource == "scale" {
		obj, old = asScale(req.Kind, obj), asScale(req.Kind, old)
	}
	w := a.describe(req, obj, old)
	return a.consult(req, live, w, func(chain *webhook.Chain) error { return chain.Validate(req.Context, w) })
}

// admitDelete shows the object to both kinds of webhook.
func (a *admitter) admitDelete(req *Request, live *wire.Object, options *metav1.DeleteOptions) error {
	if !a.hasWebhooks(req) {
		return nil
	}
	w := a.describe(req, nil, live.ForUpdate(req.Kind).Value)
	w.Operation, w.Options = admission.Delete, withKind(options.DeepCopy(), "DeleteOptions")
	if req.collection {
		w.Name = ""
	}
	return a.consult(req, live, w, func(chain *webhook.Chain) error {
		if err := chain.Mutate(req.Context, w, nil); err != nil {
			return err
		}
		return chain.Validate(req.Context, w)
	})
}

// admitAction admits a Binding or an Eviction, which is created but never stored.
func admitAction[T kube.Object](a *admitter, req *Request, action T) (T, error) {
	if !a.hasWebhooks(req) {
		return action, nil
	}
	if err := a.registry.admitTo(req, req.Name); err != nil {
		return action, err
	}
	action.GetObjectKind().SetGroupVersionKind(req.Body().GVK)
	action.SetNamespace(req.Namespace)
	mutated, err := a.mutate(req, nil, action, nil)
	if err != nil {
		return action, err
	}
	return mutated.(T), a.validate(req, nil, mutated, nil) //nolint:forcetypeassert // decoded as the request's Body
}

// consult releases the lock while it calls webhooks, because they may send requests of their own.
// It returns errOvertaken if live is then out of date.
func (a *admitter) consult(req *Request, live *wire.Object, w *webhook.Write, call func(*webhook.Chain) error) error {
	err := func(chain *webhook.Chain) error {
		a.registry.mu.Unlock()
		defer a.registry.mu.Lock()
		return call(chain)
	}(a.webhooks)
	for _, warning := range w.Warnings {
		if warning != "" && !slices.Contains(req.Warnings, warning) {
			req.Warnings = append(req.Warnings, warning)
		}
	}
	if now, _ := a.registry.live(req); err == nil && live != nil && now != live {
		return errOvertaken
	}
	return err
}

// describe returns a create or an update as webhooks see it.
func (a *admitter) describe(req *Request, obj, old kube.Object) *webhook.Write {
	w := &webhook.Write{
		Kinds: a.registry.Kinds(), Kind: req.Kind, Body: req.Body(), Namespace: req.Namespace, Name: req.Name,
		Subresource: req.Subresource, DryRun: req.DryRun, Object: obj, Old: old,
		InNamespace: cluster{a.registry}.Find(namespaces, req.Namespace),
	}
	if w.Name == "" {
		w.Name = obj.GetName()
	}
	options := req.Options
	if old == nil {
		w.Operation, w.Options = admission.Create, withKind(new(metav1.CreateOptions(options)), "CreateOptions")
	} else {
		w.Operation, w.Options = admission.Update, withKind(&options, "UpdateOptions")
	}
	return w
}

func withKind(options runtime.Object, name string) runtime.Object {
	options.GetObjectKind().SetGroupVersionKind(metav1.SchemeGroupVersion.WithKind(name))
	return options
}
