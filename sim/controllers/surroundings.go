package controllers

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
	"github.com/seatrial/seatrial/sim/internal/defaults"
	"github.com/seatrial/seatrial/sim/internal/endpoints"
	"github.com/seatrial/seatrial/sim/internal/volumes"
)

// Surroundings say what the cluster has before the first pod or claim asks for anything.
type Surroundings struct {
	// Nodes is the least number of nodes, and NodeLabels go on those that are made to reach it.
	Nodes      int
	NodeLabels map[string]string
	// StorageClasses are made unless they exist.
	StorageClasses []string
	// Labels go on every Node and PersistentVolume, which are not in the namespace.
	Labels map[string]string
	// PodIPs puts the pods' own addresses into endpoints. They are on loopback, which only the simulator's server takes.
	PodIPs bool
}

// The resources whose objects exist only once Publish has been called for them. They cost writes, and few operators
// read them.
var (
	Nodes           = schema.GroupResource{Resource: "nodes"}
	Volumes         = schema.GroupResource{Resource: "persistentvolumes"}
	StorageClasses  = schema.GroupResource{Group: "storage.k8s.io", Resource: "storageclasses"}
	Endpoints       = schema.GroupResource{Resource: "endpoints"}
	EndpointSlices  = schema.GroupResource{Group: "discovery.k8s.io", Resource: "endpointslices"}
	ServiceAccounts = schema.GroupResource{Resource: "serviceaccounts"}
	ConfigMaps      = schema.GroupResource{Resource: "configmaps"}
)

// startPublishers must come before the workloads' controllers. The cache's handlers run in order, and a Service's
// endpoints should show a pod before the status of its workload does.
func (c *Controllers) startPublishers(
	ctx context.Context, env control.Env, s Surroundings, claims *volumes.Controller,
) {
	addressing := endpoints.StandIns
	if s.PodIPs {
		addressing = endpoints.PodIPs
	}
	c.publishers = map[schema.GroupResource]func() error{
		Nodes:           func() error { return c.pool.Publish(s.Nodes, s.NodeLabels) },
		Volumes:         func() error { return claims.PublishVolumes(s.Labels, c.pool.Zone) },
		StorageClasses:  func() error { return claims.ProvideClasses(s.StorageClasses...) },
		Endpoints:       endpoints.NewLegacy(ctx, env, addressing).Enable,
		EndpointSlices:  endpoints.New(ctx, env, addressing).Enable,
		ServiceAccounts: defaults.ServiceAccount(ctx, env).Enable,
		ConfigMaps:      defaults.RootCA(ctx, env).Enable,
	}
}

// Publishes reports whether a resource is one that waits for Publish. It may be called from any goroutine.
func (c *Controllers) Publishes(resource schema.GroupResource) bool {
	return c.publishers[resource] != nil
}

// Publish makes the objects of a resource that a real cluster would have by now, and keeps them from now on.
// After an error it may be called again.
func (c *Controllers) Publish(resource schema.GroupResource) error { return c.publishers[resource]() }

// ObserveNode takes in a change to a Node, so that the scheduler follows the labels, taints and cordons of others.
func (c *Controllers) ObserveNode(change kube.Change) { c.pool.ObserveNode(change) }

// Cordon keeps new pods off a node, or lets them on again.
func (c *Controllers) Cordon(node string, cordoned bool) error { return c.pool.Cordon(node, cordoned) }
