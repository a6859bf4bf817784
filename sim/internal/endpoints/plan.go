// Package endpoints gives each Service with a selector one EndpointSlice, and its Endpoints.
package endpoints

import (
	"fmt"
	"hash/crc32"
	"maps"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const (
	manager = "endpointslice-controller.k8s.io"
	// maxEndpoints is all that an API server lets a slice hold.
	maxEndpoints = 1000
)

var (
	serviceKind = corev1.SchemeGroupVersion.WithKind("Service")
	sliceKind   = discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice")
)

// State is all that one sync of a Service looks at.
type State struct {
	Service *corev1.Service
	// Slice is the one that SliceName names, or nil. Pods are all of the namespace's.
	Slice *discoveryv1.EndpointSlice
	Pods  []*corev1.Pod

	Addressing Addressing
}

// SliceName differs from that of an earlier Service of the same name, whose slice may not have been collected yet.
func SliceName(service *corev1.Service) string {
	return fmt.Sprintf("%s-%05x", service.Name, crc32.ChecksumIEEE([]byte(service.UID))>>12)
}

// Plan returns the write that a Service's slice needs.
func Plan(s State) []control.Action {
	switch {
	case kube.Terminating(s.Service):
		return nil
	case len(s.Service.Spec.Selector) == 0 || s.Service.Spec.Type == corev1.ServiceTypeExternalName:
		if s.Slice == nil || kube.Terminating(s.Slice) {
			return nil
		}
		return []control.Action{control.Delete(s.Slice, control.Exactly(s.Slice))}
	case s.Slice == nil:
		slice := &discoveryv1.EndpointSlice{AddressType: s.Addressing.sliceType(), ObjectMeta: metav1.ObjectMeta{
			// GenerateName tells, as in Kubernetes, that a successor will have another name.
			Name: SliceName(s.Service), GenerateName: s.Service.Name + "-", Namespace: s.Service.Namespace,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(s.Service, serviceKind)},
		}}
		return []control.Action{control.Confirm(s.Service), control.Create(s.fill(slice))}
	}
	if slice := s.fill(s.Slice.DeepCopy()); !equality.Semantic.DeepEqual(slice, s.Slice) {
		return []control.Action{control.Update(slice, "")}
	}
	return nil
}

func (s State) fill(slice *discoveryv1.EndpointSlice) *discoveryv1.EndpointSlice {
	slice.Labels = map[string]string{}
	maps.Copy(slice.Labels, s.Service.Labels)
	slice.Labels[discoveryv1.LabelServiceName], slice.Labels[discoveryv1.LabelManagedBy] = s.Service.Name, manager
	if s.Service.Spec.ClusterIP == corev1.ClusterIPNone {
		slice.Labels[corev1.IsHeadlessService] = ""
	}
	selector := labels.SelectorFromValidatedSet(s.Service.Spec.Selector)
	slice.Endpoints, slice.Ports = nil, nil
	for _, pod := range s.Pods {
		if pod.Status.PodIP == "" || kube.PodFinished(pod) || !selector.Matches(labels.Set(pod.Labels)) {
			continue
		}
		if slice.Endpoints == nil {
			slice.Ports = ports(s.Service, pod)
		}
		if len(slice.Endpoints) < maxEndpoints {
			slice.Endpoints = append(slice.Endpoints, endpoint(s.Service, pod, s.Addressing))
		}
	}
	return slice
}

func endpoint(service *corev1.Service, pod *corev1.Pod, addressing Addressing) discoveryv1.Endpoint {
	serving, terminating := kube.PodReady(pod), kube.Terminating(pod)
	e := discoveryv1.Endpoint{
		Addresses: []string{addressing.inSlice(pod)},
		Conditions: discoveryv1.EndpointConditions{
			Ready: new(service.Spec.PublishNotReadyAddresses || serving && !terminating), Serving: &serving,
			Terminating: &terminating,
		},
		TargetRef: &corev1.ObjectReference{Kind: kube.PodKind.Kind, Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
	}
	if pod.Spec.NodeName != "" {
		e.NodeName = new(pod.Spec.NodeName)
	}
	if pod.Spec.Hostname != "" && pod.Spec.Subdomain == service.Name {
		e.Hostname = new(pod.Spec.Hostname)
	}
	return e
}

// ports leaves out a named port that the pod does not have.
func ports(service *corev1.Service, pod *corev1.Pod) []discoveryv1.EndpointPort {
	var found []discoveryv1.EndpointPort
	for _, port := range service.Spec.Ports {
		if number := kube.TargetPort(port, pod); number != 0 {
			found = append(found, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &number,
				AppProtocol: port.AppProtocol})
		}
	}
	return found
}
