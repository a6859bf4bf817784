package excuse

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// unattendedKinds says what a real cluster would do for an object of each kind.
var unattendedKinds = map[string]string{
	"DaemonSet.apps":            "nothing here runs the pods of a DaemonSet",
	"Job.batch":                 "a Job completes here without a pod",
	"CronJob.batch":             "nothing here starts the Jobs of a CronJob",
	"Ingress.networking.k8s.io": "nothing here gives an Ingress an address",
}

// unattended words an object that a controller would look after in a real cluster; empty if none would.
func unattended(s *model.State, e model.Transition) string {
	if service, ok := e.Change.Object.(*corev1.Service); ok && service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		return "nothing here gives a Service of type LoadBalancer an address"
	}
	if !e.Creates() || !s.Objects.Owned(e.Change.Object) {
		return ""
	}
	kind := kube.KindOf(e.Change.Object)
	if _, custom := e.Change.Object.(*unstructured.Unstructured); custom && !isOperatorsKind(s, e.Change.Object) {
		return fmt.Sprintf("no controller here acts on a %s of the group %s", kind.Kind, kind.Group)
	}
	return unattendedKinds[kind.GroupKind().String()]
}

// isOperatorsKind reports whether a custom object is one that the operator itself, or the target, looks after.
func isOperatorsKind(s *model.State, obj kube.Object) bool {
	_, ofMember := s.Contract.Members.Object.PodOf(obj)
	return ofMember || s.Objects.IsMachine(obj) || kube.KindOf(obj).Group == s.Resource.Ref().Kind.Group
}

// absentResources says what is missing where an operator reads each of these from the core group.
var absentResources = map[string]string{
	"nodes":             "pods have no Nodes here",
	"persistentvolumes": "claims have no PersistentVolumes here",
	"endpoints":         "Services have EndpointSlices here, and no Endpoints",
}

// absent words a request for something that a real cluster has, and this one lacks; empty if it is for nothing such.
func absent(r *trace.Request) string {
	// A cache asks for no name, so it may be looking for any.
	seeks := func(name string) bool {
		return r.Group == "" && !r.Writes() &&
			(r.Verb != "get" || r.Code == http.StatusNotFound && (name == "" || r.Name == name))
	}
	switch {
	case r.Code == http.StatusNotImplemented:
		return fmt.Sprintf("nothing here serves %s", strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/"))
	case r.Code == http.StatusNotFound && r.Name == "" && !r.Writes():
		return fmt.Sprintf("nothing here serves %s; put its CRD under install",
			strings.TrimSuffix(r.Resource+"."+r.Group, "."))
	case r.Resource == "certificatesigningrequests" && r.Verb == "create":
		return "nothing here signs a CertificateSigningRequest"
	case r.Resource == "serviceaccounts" && r.Verb == "get" && seeks("default"):
		return "the namespace has no default ServiceAccount here; put one under install"
	case r.Resource == "configmaps" && r.Verb == "get" && seeks("kube-root-ca.crt"):
		return "the namespace has no ConfigMap kube-root-ca.crt here; put one under install"
	case seeks(""):
		return absentResources[r.Resource]
	}
	return ""
}

// undeclared words a call that the target gives members no answer to; empty if it does.
func undeclared(c *trace.Call) string {
	switch {
	case c.Method == "LOOKUP" && c.Code == http.StatusNotImplemented:
		return fmt.Sprintf("nothing here answers the SRV lookup of %s", c.Path)
	case !c.Undeclared:
		return ""
	case c.NoBackend && c.Message != "":
		return c.Message
	case c.Method == trace.MethodDial:
		return fmt.Sprintf("nothing here speaks the operator's protocol at %s%s; a member does if members.tls, "+
			"members.program or members.coded declares it", c.Pod, c.Path)
	case c.Method == trace.MethodTLS:
		return fmt.Sprintf("no TLS handshake at %s had worked, so members.tls may be wrong (%s)", c.Path, c.Message)
	case c.Method == trace.MethodProgram:
		return fmt.Sprintf("members.program does not know %q", c.Path)
	case c.Method == member.RESPMethod:
		return fmt.Sprintf("nothing here answers the command %s; a member does if members.resp.commands declares it", c.Path)
	case c.Method == member.ExecMethod:
		return fmt.Sprintf("nothing here answers the exec of %q; a member does if members.exec declares it", c.Path)
	}
	return fmt.Sprintf("nothing here answers %s %s; a member does if members.http declares it", c.Method, c.Path)
}

// imageWaits are the kubelet's reasons for a container that does not have its image yet.
var imageWaits = []string{"ContainerCreating", "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull"}

// stuckPod words a wanted member that real nodes cannot schedule, or cannot pull the image of.
// A pod of an old revision does not count, since the operator may have to replace it.
func stuckPod(s *model.State) string {
	if !s.Header.RealNodes {
		return ""
	}
	for _, m := range s.Members.All() {
		pod := m.Pod()
		if pod == nil || !m.InRange() || !m.Wanted() || m.Set() != nil && (m.Set().Object == nil ||
			pod.Labels[appsv1.ControllerRevisionHashLabelKey] != m.Set().Object.Status.UpdateRevision) {
			continue
		}
		for _, c := range pod.Status.Conditions {
			if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
				return fmt.Sprintf("The cluster cannot schedule %s: %s", m.Name, c.Message)
			}
		}
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := c.State.Waiting; waiting != nil && slices.Contains(imageWaits, waiting.Reason) {
				return strings.TrimSpace(fmt.Sprintf("The cluster has not started the image %s of %s: %s %s", c.Image, m.Name,
					waiting.Reason, waiting.Message))
			}
		}
	}
	return ""
}
