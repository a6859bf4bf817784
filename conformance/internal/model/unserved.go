package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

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
	case w.Header.Cluster == "kind":
	case Creates(e):
		obj := e.Change.Object
		if kind := kube.KindOf(obj); slices.Contains([]string{"Job.batch", "Deployment.apps", "DaemonSet.apps"}, kind.GroupKind().String()) {
			what = fmt.Sprintf("nothing here runs the pods of a %s", kind.Kind)
		}
	case e.Call != nil && !e.Call.Injected:
		pod, _, _ := strings.Cut(e.Call.Pod, ".")
		if e.Call.Code == http.StatusNotFound || e.Call.Code == 0 && w.MemberIn(pod) == nil && strings.Contains(e.Call.Pod, ".svc") {
			what = fmt.Sprintf("nothing here answers %s %s; a member does if members.http declares it", e.Call.Method, e.Call.Path)
		}
	case e.Request != nil && e.Request.Subresource == "exec" && !e.Request.Injected:
		what = "nothing here answers exec"
	}
	const most = 100 // paths may be endless
	if u := &w.unserved; what != "" && len(u.asked) < most && !slices.Contains(u.asked, what) && !slices.Contains(u.spare, what) {
		u.asked = append(u.asked, what)
	}
}

// Excuse says why a settle that fails now is not the operator's fault; empty if it is.
func (w *World) Excuse() string {
	if obstacle := w.obstacle(); obstacle != "" {
		return "No operator could settle with this in its way; heal first: " + obstacle
	}
	if asked := w.unserved.asked; len(asked) > 0 {
		return "The operator may be waiting for what is not simulated: " + asked[0]
	}
	return ""
}
