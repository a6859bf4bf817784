package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// unserved tracks what the operator asked of a simulated cluster and a real one would have given.
type unserved struct {
	// asked is what it has asked since the last settle, and spare what it has settled without.
	asked, spare []string
}

func (w *World) trackUnserved(e *trace.Event) {
	var what string
	switch {
	case w.Header.Cluster == "kind" && (e.Call == nil || !w.Header.Members):
	case e.Change != nil && e.Cluster == trace.Main && e.Change.Type != watch.Deleted:
		what = w.unattended(e)
	case e.Request != nil && e.Actor == trace.ByOperator && e.Cluster == trace.Main && !e.Request.Injected && !e.Request.Denied:
		what = absent(e.Request)
	case e.Call != nil && !e.Call.Injected:
		what = w.undeclared(e.Call)
	}
	const most = 100 // paths may be endless
	if u := &w.unserved; what != "" && len(u.asked) < most && !slices.Contains(u.asked, what) && !slices.Contains(u.spare, what) {
		u.asked = append(u.asked, what)
	}
}

// unattendedKinds says what a real cluster would do for an object of each kind.
var unattendedKinds = map[string]string{
	"DaemonSet.apps":            "nothing here runs the pods of a DaemonSet",
	"Job.batch":                 "a Job completes here without a pod",
	"CronJob.batch":             "nothing here starts the Jobs of a CronJob",
	"Ingress.networking.k8s.io": "nothing here gives an Ingress an address",
}

// unattended words an object that a controller would look after in a real cluster; empty if none would.
func (w *World) unattended(e *trace.Event) string {
	if service, ok := e.Change.Object.(*corev1.Service); ok && service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		return "nothing here gives a Service of type LoadBalancer an address"
	}
	if !Creates(e) || !w.Owns(e.Change.Object) {
		return ""
	}
	kind := kube.KindOf(e.Change.Object)
	if _, custom := e.Change.Object.(*unstructured.Unstructured); custom && !w.isOperatorsKind(e.Change.Object) {
		return fmt.Sprintf("no controller here acts on a %s of the group %s", kind.Kind, kind.Group)
	}
	return unattendedKinds[kind.GroupKind().String()]
}

// isOperatorsKind reports whether a custom object is one that the operator itself, or the target, looks after.
func (w *World) isOperatorsKind(obj kube.Object) bool {
	_, ofMember := w.Members.Object.PodOf(obj)
	return ofMember || w.IsMachine(obj) || kube.KindOf(obj).Group == w.ResourceRef().Kind.Group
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
		return r.Group == "" && !r.Writes() && (r.Verb != "get" || r.Code == http.StatusNotFound && (name == "" || r.Name == name))
	}
	switch {
	case r.Code == http.StatusNotImplemented:
		return fmt.Sprintf("nothing here serves %s", strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/"))
	case r.Code == http.StatusNotFound && r.Name == "" && !r.Writes():
		return fmt.Sprintf("nothing here serves %s; put its CRD under install", strings.TrimSuffix(r.Resource+"."+r.Group, "."))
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
func (w *World) undeclared(c *trace.Call) string {
	pod, _, _ := strings.Cut(c.Pod, ".")
	unrouted := c.Code == 0 && w.MemberIn(pod) == nil && strings.Contains(c.Pod, ".svc") && c.Method != "LOOKUP"
	switch _, declared := w.Members.Effect(c.Method, c.Path); {
	case c.Method == "LOOKUP" && c.Code == http.StatusNotImplemented:
		return fmt.Sprintf("nothing here answers the SRV lookup of %s", c.Path)
	case declared || c.Code != http.StatusNotFound && !unrouted:
		return ""
	case c.Method == "DIAL":
		return fmt.Sprintf("nothing here speaks the operator's protocol at %s%s; a member does if members.coded declares it", c.Pod, c.Path)
	case c.Method == member.ExecMethod:
		return fmt.Sprintf("nothing here answers the exec of %q; a member does if members.exec declares it", c.Path)
	}
	return fmt.Sprintf("nothing here answers %s %s; a member does if members.http declares it", c.Method, c.Path)
}

// Excuse says why a settle that fails now is not the operator's fault; empty if it is.
func (w *World) Excuse() string {
	if obstacle := w.obstacle(); obstacle != "" {
		return "No operator could settle with this in its way; heal first: " + obstacle
	}
	return w.Unserved()
}

// Unserved says what the cluster has not given, and the operator may be waiting for; empty if there is nothing.
func (w *World) Unserved() string {
	if stuck := w.stuckPod(); stuck != "" {
		return stuck
	}
	const shown = 4
	if asked := w.unserved.asked; len(asked) > 0 {
		return "The operator may be waiting for what is not simulated: " + strings.Join(asked[max(0, len(asked)-shown):], "; ")
	}
	return ""
}

// imageWaits are the kubelet's reasons for a container that does not have its image yet.
var imageWaits = []string{"ContainerCreating", "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull"}

// stuckPod words a wanted member that real nodes cannot schedule, or cannot pull the image of.
// A pod of an old revision does not count, since the operator may have to replace it.
func (w *World) stuckPod() string {
	if w.Header.Cluster != "kind" {
		return ""
	}
	for _, m := range w.placed() {
		pod := m.Pod()
		if pod == nil || m.Rank() >= w.Wanted() || pod.Labels[appsv1.ControllerRevisionHashLabelKey] != m.Set().Object.Status.UpdateRevision {
			continue
		}
		for _, c := range pod.Status.Conditions {
			if c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable {
				return fmt.Sprintf("The cluster cannot schedule %s: %s", m.Name, c.Message)
			}
		}
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := c.State.Waiting; waiting != nil && slices.Contains(imageWaits, waiting.Reason) {
				return strings.TrimSpace(fmt.Sprintf("The cluster has not started the image %s of %s: %s %s", c.Image, m.Name, waiting.Reason, waiting.Message))
			}
		}
	}
	return ""
}
