// Package serve puts the simulated cluster on loopback, in real time, for kubectl or any operator.
package serve

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/controllers"
)

// Options say what to serve.
type Options struct {
	// Kubeconfig is the file to write, and Kubernetes a version such as "1.34".
	Kubeconfig, Kubernetes string
	// Ready is called once the file leads to the cluster, with the full version.
	Ready func(kubernetes string)
	// Warn is told, from any goroutine, of what the simulation cannot do or had to leave.
	Warn func(error)
}

// Run serves until ctx ends, and then takes its kubeconfig away.
func Run(ctx context.Context, o Options) error {
	kinds, err := apiserver.CompileFor(o.Kubernetes, nil)
	if err != nil {
		return err
	}
	server := apiserver.New(apiserver.Options{
		Kinds: kinds, Seed: rand.Int64(), Unsupported: o.Warn, DialWebhook: dialWebhook,
	})
	defer server.Close()
	everywhere := controllers.NewEverywhere(ctx, server.API(), kinds.Version(), o.Warn)
	defer server.Subscribe(metav1.NamespaceAll, kube.Subscriber{Changed: everywhere.Observe})()
	if err := furnish(ctx, server.API(), everywhere); err != nil {
		return err
	}

	front, err := proxy.ServeAPI(timedWatches{server})
	if err != nil {
		return fmt.Errorf("listening on loopback: %w", err)
	}
	defer front.Close()
	content, err := front.Kubeconfig(metav1.NamespaceDefault)
	if err != nil {
		return err
	}
	file, err := lend(o.Kubeconfig, content)
	if err != nil {
		return err
	}
	o.Ready(kinds.Version())
	everywhere.Run()
	if err = file.withdraw(); errors.Is(err, errChanged) {
		o.Warn(err)
		return nil
	}
	return err
}

// furnish tells the controllers of the namespaces that a server is born with, and adds what they need.
func furnish(ctx context.Context, api kube.API, everywhere *controllers.Everywhere) error {
	namespaces, err := api.List(ctx, kube.NamespaceKind, "")
	if err != nil {
		return err
	}
	for _, namespace := range namespaces {
		everywhere.Observe(kube.Change{Type: watch.Added, Object: namespace, At: time.Now()})
	}
	for _, obj := range controllers.ClusterObjects() {
		if _, err := api.Create(ctx, obj); err != nil {
			return fmt.Errorf("installing %s: %w", kube.RefOf(obj), err)
		}
	}
	return nil
}
