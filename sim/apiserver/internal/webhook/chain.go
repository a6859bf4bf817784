// Package webhook calls admission webhooks as kube-apiserver does. It shares the real server's code for rules,
// selectors, conditions and denials. The real dispatchers are left out, because they need informers and gRPC.
package webhook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// The resources that configure webhooks.
var (
	MutatingConfigurations   = registrationv1.Resource("mutatingwebhookconfigurations")
	ValidatingConfigurations = registrationv1.Resource("validatingwebhookconfigurations")
)

// IsConfiguration reports whether objects of a kind configure webhooks.
func IsConfiguration(k *kind.Kind) bool {
	return k.Resource() == MutatingConfigurations || k.Resource() == ValidatingConfigurations
}

// Client is one API server's way to its webhooks.
type Client struct {
	// Dial connects to a webhook. The address of a Service is NAME.NAMESPACE.svc:PORT.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	reviews atomic.Uint64
}

// newUID counts, so that a seed repeats what a webhook is sent.
func (c *Client) newUID() types.UID {
	return types.UID(fmt.Sprintf("00000000-0000-4000-8000-%012x", c.reviews.Add(1)))
}

// Chain is the webhooks of some configurations. It is immutable, and any goroutine may use it.
type Chain struct{ mutating, validating []*hook }

// NewChain takes valid configurations, each kind in the order of its names. It returns nil if they hold no webhook.
func NewChain(client *Client, configurations []kube.Object) *Chain {
	var chain Chain
	for _, configuration := range configurations {
		_, mutating := configuration.(*registrationv1.MutatingWebhookConfiguration)
		for _, spec := range Specs(configuration) {
			if h := newHook(client, spec, mutating); mutating {
				chain.mutating = append(chain.mutating, h)
			} else {
				chain.validating = append(chain.validating, h)
			}
		}
	}
	if chain.mutating == nil && chain.validating == nil {
		return nil
	}
	return &chain
}

// Mutate calls the mutating webhooks in order, and replaces w.Object with what they make of it. If one changes the
// object, builtIn runs Kubernetes' own mutating admission on it again, and webhooks that ask for it get a second turn.
func (c *Chain) Mutate(ctx context.Context, w *Write, builtIn func(kube.Object) error) error {
	// A webhook that asks for it is called again if anything has changed the object since its turn.
	lastSeen := map[*hook]int{}
	changes := 0
	call := func(h *hook) error {
		view, err := h.match(ctx, w)
		if view == nil {
			return err
		}
		changed, err := h.admit(ctx, view)
		if changed {
			changes++
		}
		if *h.ReinvocationPolicy == registrationv1.IfNeededReinvocationPolicy {
			lastSeen[h] = changes
		}
		return err
	}
	for _, h := range c.mutating {
		if err := call(h); err != nil {
			return err
		}
	}
	if changes == 0 {
		return nil
	}
	before := kube.Copy(w.Object)
	if err := builtIn(w.Object); err != nil {
		return err
	}
	if !equality.Semantic.DeepEqual(before, w.Object) {
		changes++
	}
	for _, h := range c.mutating {
		if seen, asks := lastSeen[h]; asks && seen < changes {
			if err := call(h); err != nil {
				return err
			}
		}
	}
	return nil
}

// Validate calls every validating webhook, and returns the first refusal. A real server calls them all at once.
// Here they take turns, so that a seed repeats their order.
func (c *Chain) Validate(ctx context.Context, w *Write) (refusal error) {
	views := make([]*view, len(c.validating))
	for i, h := range c.validating {
		if views[i], refusal = h.match(ctx, w); refusal != nil {
			return refusal
		}
	}
	for i, h := range c.validating {
		if views[i] != nil {
			_, err := h.admit(ctx, views[i])
			refusal = cmp.Or(refusal, err)
		}
	}
	return refusal
}

// callError says that a webhook gave no usable answer, which its failure policy may forgive.
type callError struct{ error }

// admit calls the webhook, and applies its answer or its failure policy.
func (h *hook) admit(ctx context.Context, view *view) (changed bool, err error) {
	response, err := h.call(ctx, view)
	if err == nil {
		changed, err = h.obey(response, view)
	}
	if failed, ok := errors.AsType[callError](err); ok {
		switch {
		case *h.FailurePolicy != registrationv1.Ignore:
			err = apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: %w", h.Name, failed.error))
		case ctx.Err() != nil:
			err = apierrors.NewTimeoutError("request did not complete within requested timeout", 0)
		default:
			err = nil
		}
	}
	return changed, err
}

func (h *hook) obey(response *admissionv1.AdmissionResponse, view *view) (changed bool, err error) {
	view.write.Warnings = append(view.write.Warnings, response.Warnings...)
	if !response.Allowed {
		return false, webhookerrors.ToStatusErr(h.Name, response.Result)
	}
	if !h.mutating || len(response.Patch) == 0 {
		return false, nil
	}
	return view.patch(h.Name, response.Patch)
}
