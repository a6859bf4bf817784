package endpoints

import (
	"context"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// Kubernetes has deprecated these, and operators still read them.
type (
	endpoints = corev1.Endpoints      //nolint:staticcheck // see above
	subset    = corev1.EndpointSubset //nolint:staticcheck // see above
)

var endpointsKind = corev1.SchemeGroupVersion.WithKind("Endpoints")

// NewLegacy is New for the Endpoints objects of Services.
func NewLegacy(ctx context.Context, env control.Env, addressing Addressing) *Controller {
	c := &Controller{env: env, addressing: addressing}
	c.loop = control.NewLoop(ctx, env, "endpoints-controller", c.syncLegacy)
	c.belongs = func(obj kube.Object, service *corev1.Service) bool {
		return kube.KindOf(obj) == endpointsKind && obj.GetName() == service.Name
	}
	env.Watch(c.observe)
	return c
}

func (c *Controller) syncLegacy(ref kube.Ref) error {
	have := kube.Get[*endpoints](c.env.Cache, endpointsKind, ref.Namespace, ref.Name)
	service, ok := c.env.Cache.Get(ref).(*corev1.Service)
	switch {
	case ok:
		return c.loop.Do(PlanLegacy(service, have, control.List[*corev1.Pod](c.env, kube.PodKind), c.addressing)...)
	case have == nil || kube.Terminating(have):
		return nil
	}
	// Endpoints have no owner, so they go here and not by the garbage collector.
	if successor, err := c.loop.Read(ref); successor != nil || err != nil {
		return err
	}
	return c.loop.Do(control.Delete(have, control.Exactly(have)))
}

// PlanLegacy returns the write that a Service's Endpoints need; have is nil if there are none.
// The Endpoints of a Service with no selector are left to whoever makes them.
func PlanLegacy(service *corev1.Service, have *endpoints, pods []*corev1.Pod, addressing Addressing) []control.Action {
	if len(service.Spec.Selector) == 0 || service.Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	want := &endpoints{ObjectMeta: metav1.ObjectMeta{Namespace: service.Namespace, Name: service.Name}}
	if have != nil {
		want = have.DeepCopy()
	}
	want.Labels = map[string]string{"endpoints.kubernetes.io/managed-by": "endpoint-controller"}
	maps.Copy(want.Labels, service.Labels)
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		want.Labels[corev1.IsHeadlessService] = ""
	}
	want.Subsets = subsets(service, pods, addressing)
	switch {
	case have == nil:
		return []control.Action{control.Confirm(service), control.Create(want)}
	case !equality.Semantic.DeepEqual(want, have):
		return []control.Action{control.Update(want, "")}
	}
	return nil
}

// subsets groups the pods by their ports, which differ where a port is named.
func subsets(service *corev1.Service, pods []*corev1.Pod, addressing Addressing) (all []subset) {
	selector, everyPod := labels.SelectorFromValidatedSet(service.Spec.Selector), service.Spec.PublishNotReadyAddresses
	for _, pod := range pods {
		if pod.Status.PodIP == "" || kube.PodFinished(pod) || kube.Terminating(pod) && !everyPod ||
			!selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		var open []corev1.EndpointPort
		for _, port := range ports(service, pod) {
			open = append(open, corev1.EndpointPort{
				Name: *port.Name, Port: *port.Port, Protocol: *port.Protocol, AppProtocol: port.AppProtocol,
			})
		}
		if len(open) == 0 && (len(service.Spec.Ports) > 0 || service.Spec.ClusterIP != corev1.ClusterIPNone) {
			continue
		}
		i := slices.IndexFunc(all, func(s subset) bool { return reflect.DeepEqual(s.Ports, open) })
		if i < 0 {
			i, all = len(all), append(all, subset{Ports: open})
		}
		e := endpoint(service, pod, addressing)
		address := corev1.EndpointAddress{IP: addressing.inEndpoints(pod), NodeName: e.NodeName, TargetRef: e.TargetRef}
		if e.Hostname != nil {
			address.Hostname = *e.Hostname
		}
		if everyPod || kube.PodReady(pod) {
			all[i].Addresses = append(all[i].Addresses, address)
		} else {
			all[i].NotReadyAddresses = append(all[i].NotReadyAddresses, address)
		}
	}
	return all
}
