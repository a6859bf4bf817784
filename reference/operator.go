// Package reference is an operator for a replicated database and the machines
// under it, which gets right what real operators have got wrong. It knows
// nothing of the harness, and the harness knows it only through target.yaml.
package reference

import (
	"context"
	"embed"
	"errors"
	"net/http"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/control"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// Files holds target.yaml and the manifests that it names.
//
//go:embed target.yaml config
var Files embed.FS

// Decisions are the judgements that a seeded bug may replace.
type Decisions = plan.Decisions

// Options are the operator's surroundings.
type Options struct {
	Config *rest.Config
	// Namespace is the one to watch; empty means all.
	Namespace string
	// Getenv supplies NODE_NAME and OPERATOR_RELEASE.
	Getenv func(string) string
	Logger logr.Logger
	// Transport reaches members and remote clusters; nil means the network.
	Transport http.RoundTripper
	// Replace, if set, changes the decisions before the operator starts.
	Replace func(*Decisions)
}

// Run operates until the context ends. It elects no leader, so run one copy.
func Run(ctx context.Context, o Options) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), appsv1.AddToScheme(scheme), policyv1.AddToScheme(scheme),
		api.AddToScheme(scheme)); err != nil {
		return err
	}
	options := manager.Options{
		Scheme:         scheme,
		Logger:         o.Logger,
		MapperProvider: newMapper,
		Metrics:        server.Options{BindAddress: "0"},
		Cache:          cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
		// Run may be called more than once in a process.
		Controller: config.Controller{SkipNameValidation: ptr.To(true)},
	}
	if o.Namespace != "" {
		options.Cache.DefaultNamespaces = map[string]cache.Config{o.Namespace: {}}
	}
	mgr, err := manager.New(o.Config, options)
	if err != nil {
		return err
	}

	decide := plan.Correct()
	if o.Replace != nil {
		o.Replace(&decide)
	}
	databases := &control.Databases{Client: mgr.GetClient(), Live: mgr.GetAPIReader(),
		Transport: o.Transport, Release: o.Getenv("OPERATOR_RELEASE"), Decide: &decide}
	machines := &control.Machines{Client: mgr.GetClient(), Live: mgr.GetAPIReader(),
		NodeName: o.Getenv("NODE_NAME"), Decide: &decide}
	if err := errors.Join(databases.Register(mgr), machines.Register(mgr)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
