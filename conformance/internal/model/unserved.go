package model

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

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
	case Creates(e) && kube.KindOf(e.Change.Object).GroupKind().String() == "DaemonSet.apps" && w.Owns(e.Change.Object):
		what = "nothing here runs the pods of a DaemonSet"
	case e.Call != nil && !e.Call.Injected:
		what = w.undeclared(e.Call)
	}
	const most = 100 // paths may be endless
	if u := &w.unserved; what != "" && len(u.asked) < most && !slices.Contains(u.asked, what) && !slices.Contains(u.spare, what) {
		u.asked = append(u.asked, what)
	}
}

// undeclared words a call that the target gives members no answer to; empty if it does.
func (w *World) undeclared(c *trace.Call) string {
	pod, _, _ := strings.Cut(c.Pod, ".")
	unrouted := c.Code == 0 && w.MemberIn(pod) == nil && strings.Contains(c.Pod, ".svc") && c.Method != "LOOKUP"
	switch _, declared := w.Members.Effect(c.Method, c.Path); {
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
	if asked := w.unserved.asked; len(asked) > 0 {
		return "The operator may be waiting for what is not simulated: " + asked[0]
	}
	return ""
}
