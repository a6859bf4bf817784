// Package memory is the cluster "sim": a fresh API server in memory for each run, with simulated controllers.
package memory

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/clusters/internal/simulated"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/controllers"
)

type cluster struct {
	kinds   *apiserver.Kinds
	objects []kube.Object
}

// New prepares a cluster that has those cluster-wide objects. Call it outside any synctest bubble.
func New(install []kube.Object) (clusters.Cluster, error) { return NewFor("", install) }

// NewFor is New for a version of Kubernetes from "1.34" to "1.37", with or without a patch number.
// Empty means the newest.
func NewFor(kubernetes string, install []kube.Object) (clusters.Cluster, error) {
	isCRD := func(obj kube.Object) bool { return kube.KindOf(obj).Kind == "CustomResourceDefinition" }
	kinds, err := apiserver.CompileFor(cmp.Or(kubernetes, apiserver.Version),
		slices.DeleteFunc(slices.Clone(install), func(obj kube.Object) bool { return !isCRD(obj) }))
	if err != nil {
		return nil, err
	}
	return &cluster{kinds: kinds, objects: slices.DeleteFunc(slices.Concat(controllers.ClusterObjects(), install), isCRD)},
		nil
}

func (c *cluster) Traits() clusters.Traits {
	return clusters.Traits{Name: "sim", Kubernetes: c.kinds.Version(), Members: true, InMemory: true}
}

func (c *cluster) Close() error { return nil }

func (c *cluster) Open(ctx context.Context, run clusters.Run) (clusters.Session, error) {
	server := apiserver.New(apiserver.Options{
		Kinds: c.kinds, Seed: run.Seed, Unsupported: run.Fail, DialWebhook: run.DialWebhook,
	})
	for _, obj := range c.objects {
		if _, err := server.API().Create(ctx, obj); err != nil {
			return nil, fmt.Errorf("installing %s: %w", kube.RefOf(obj), err)
		}
	}
	simulation, err := simulated.Open(ctx, simulated.Server{
		API: server.API(), Feed: server, URL: &url.URL{Scheme: "http", Host: "kubernetes.invalid"}, Transport: server,
		Kubernetes: c.kinds.Version(), InMemory: true,
	}, run)
	if err != nil {
		return nil, err
	}
	return &session{Session: simulation, server: server}, nil
}

type session struct {
	*simulated.Session
	server *apiserver.Server
}

func (s *session) RestartAPI(context.Context) error {
	s.server.Restart()
	return nil
}

func (s *session) Close(context.Context, string) error {
	s.Stop()
	s.server.Close()
	return nil
}
