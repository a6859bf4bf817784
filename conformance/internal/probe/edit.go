package probe

import (
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Edit is what came of the fields that a scenario set.
type Edit struct {
	// Refused says that the API server turned one down.
	Refused bool `json:",omitempty"`
	// Effective says that the operator changed another object after the first, and Restarts that a pod went.
	Effective, Restarts bool `json:",omitempty"`
}

func editOf(t *trace.Trace) (edit Edit) {
	edited := false
	for _, e := range t.Events {
		switch {
		case e.Step != nil:
			edited = edited || e.Step.Edits
		case !edited:
		case e.Request != nil && e.Actor == trace.ByScenario:
			edit.Refused = edit.Refused || e.Request.Code >= http.StatusBadRequest
		case e.Change != nil:
			_, isPod := e.Change.Object.(*corev1.Pod)
			edit.Restarts = edit.Restarts || isPod && e.Change.Type == watch.Deleted
			kind := kube.KindOf(e.Change.Object).Kind
			edit.Effective = edit.Effective ||
				e.Actor == trace.ByOperator && kind != t.Header.Resource.Kind && kind != "Lease" && kind != "Event"
		}
	}
	return edit
}
