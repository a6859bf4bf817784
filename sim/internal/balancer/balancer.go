// Package balancer gives each Service of type LoadBalancer an address on loopback, as a cloud's controller would
// give it a public one. It passes over spec.loadBalancerIP, which is an address of somebody's real network.
package balancer

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// lease is a Service's address, and when it will be there.
type lease struct {
	address string
	due     time.Time
}

// Start starts the controller. An address comes after that delay.
func Start(ctx context.Context, env control.Env, delay time.Duration) {
	leases := map[types.UID]lease{}
	var loop *control.Loop
	loop = control.NewLoop(ctx, env, "service-controller", func(ref kube.Ref) error {
		service, ok := env.Cache.Get(ref).(*corev1.Service)
		if !ok || !lacksAddress(service) {
			return nil
		}
		lease := leases[service.UID]
		if time.Now().Before(lease.due) {
			return loop.Do(control.Wait(lease.due))
		}
		service = service.DeepCopy()
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{
			{IP: lease.address, IPMode: new(corev1.LoadBalancerIPModeVIP)},
		}
		return loop.Do(control.Update(service, "status"))
	})
	env.Watch(func(_, after kube.Object) {
		service, ok := after.(*corev1.Service)
		if !ok || !lacksAddress(service) {
			return
		}
		if _, known := leases[service.UID]; !known {
			leases[service.UID] = lease{kube.BalancerAddress(env.Namespace, len(leases)).String(), time.Now().Add(delay)}
		}
		loop.Add(kube.RefOf(service))
	})
}

func lacksAddress(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 &&
		!kube.Terminating(service)
}
