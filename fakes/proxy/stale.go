package proxy

import (
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/sim/trace"
)

// StaleView makes a connection look like one to an API server whose cache of
// one resource is behind. Only a list that accepts any version gets the old
// state; the watch that follows it brings the rest, late.
type StaleView struct {
	Resource string
	// Revision is the resourceVersion to go back to.
	Revision string
	// For is how long after that list the view catches up.
	For time.Duration
	// Fired is called in a step when the old state is served.
	Fired func()

	until time.Time
}

// rewind changes a request so that it reads the past, or refuses it.
func (v *StaleView) rewind(x *exchange) *http.Response {
	if v == nil || !v.until.IsZero() || x.record.Resource != v.Resource {
		return nil
	}
	query := x.request.URL.Query()
	switch {
	case x.record.Verb == "watch" && query.Get("sendInitialEvents") == "true":
		// A streaming list is always current. A server may have them turned off, and clients then fall back to a list.
		return x.refusal(http.StatusUnprocessableEntity, "sendInitialEvents is not enabled on this server")
	case x.record.Verb == "list" && query.Get("resourceVersion") == "0":
		query.Set("resourceVersion", v.Revision)
		query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
		query.Del("limit")
		x.request.URL.RawQuery = query.Encode()
		v.until = time.Now().Add(v.For)
		v.Fired()
	}
	return nil
}

// remaining is how much longer the events of a watch are held back.
func (v *StaleView) remaining(watch *trace.Request) time.Duration {
	if v == nil || watch.Resource != v.Resource {
		return 0
	}
	return max(0, time.Until(v.until))
}
