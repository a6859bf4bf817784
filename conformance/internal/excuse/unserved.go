package excuse

import (
	"fmt"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// unattendedKinds says what a real cluster would do for an object of each kind.
var unattendedKinds = map[string]string{
	"DaemonSet.apps":            "nothing here runs the pods of a DaemonSet",
	"CronJob.batch":             "nothing here starts the Jobs of a CronJob",
	"Ingress.networking.k8s.io": "nothing here gives an Ingress an address",
}

// unattended words an object that a controller would look after in a real cluster; empty if none would.
func unattended(s *model.State, e model.Transition) string {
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

// absent words a request for something that a real cluster has, and this one lacks; empty if it is for nothing such.
func absent(header *trace.Header, r *trace.Request) string {
	switch {
	case r.Code == http.StatusNotImplemented && r.Subresource == "log":
		return fmt.Sprintf("nothing here answers pods/log for %s; the target's logs can declare it", r.Name)
	case r.Code == http.StatusNotImplemented:
		return fmt.Sprintf("nothing here serves %s", strings.TrimSuffix(r.Resource+"/"+r.Subresource, "/"))
	case r.Code == http.StatusNotFound && r.Name == "" && !r.Writes():
		return fmt.Sprintf("nothing here serves %s; put its CRD under install",
			strings.TrimSuffix(r.Resource+"."+r.Group, "."))
	case r.Resource == "certificatesigningrequests" && r.Verb == "create":
		return "nothing here signs a CertificateSigningRequest"
	case header.StandInEndpoints && (r.Group == "" && r.Resource == "endpoints" || r.Resource == "endpointslices"):
		return "the addresses in endpoints only stand for those of the pods here; on sim and kind they are the same"
	}
	return ""
}

// undeclared words a call that the target gives members no answer to; empty if it does.
func undeclared(c *trace.Call) string {
	switch {
	case !c.Undeclared:
		return ""
	case c.NoBackend && c.Message != "":
		return c.Message
	case c.Method == trace.MethodDial:
		return fmt.Sprintf("nothing here speaks the operator's protocol at %s; a member does if members.tls, "+
			"members.program or members.coded declares it", c.Path)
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

// guessedLeave words a restart in the middle of a decommission, if the target does not say what the database then
// does; empty for any other act.
func guessedLeave(spec *member.Spec, act *trace.Member) string {
	if act.Act != trace.Booted || act.Found != trace.Leaving || spec.InterruptedLeave != "" || !spec.LeavesByCall() {
		return ""
	}
	return "a member restarted while it was leaving, and went on; members.interruptedLeave says whether a real one does"
}
