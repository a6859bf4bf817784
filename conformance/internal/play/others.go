package play

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// others carries the operator's requests to members and remote clusters. Nothing else can be reached.
type others struct {
	*player
	connection *proxy.Connection
}

func (o others) RoundTrip(request *http.Request) (*http.Response, error) {
	host := request.URL.Hostname()
	if o.connection.IsCut() {
		return nil, errors.New("connection closed")
	}
	if o.remotes != nil && o.remotes.Transport(host) != nil {
		return o.remotes.Transport(host).RoundTrip(request)
	}
	call := trace.Call{Method: request.Method, Path: request.URL.Path}
	var response *http.Response
	var err error
	if stepErr := o.Engine.Call("call "+host, func() { err = o.admit(host, &call) }); stepErr != nil {
		return nil, stepErr
	}
	if err == nil {
		port, _ := strconv.Atoi(cmp.Or(request.URL.Port(), "80")) // the URL was parsed
		if response, err = o.space.CallMember(call.Pod, port, request); err == nil {
			call.Code = response.StatusCode
		}
	}
	o.recorder.Add(trace.Event{Actor: trace.ByOperator, Call: &call})
	return response, err
}

// admit finds the pod at a host, which is its address or a name that starts with its own.
func (o others) admit(host string, call *trace.Call) error {
	call.Pod = host
	name, _, _ := strings.Cut(host, ".")
	for _, pod := range kube.List[*corev1.Pod](&o.world.Main, kube.PodKind) {
		if pod.Name != name && pod.Status.PodIP != host {
			continue
		}
		call.Pod = pod.Name
		m := o.world.MemberIn(pod.Name)
		for _, f := range o.faults.active {
			if f.Kind == "member-errors" && m != nil && (f.Member == nil || *f.Member == m.Ordinal) {
				o.fire(f)
				call.Injected = true
				return fmt.Errorf("%s: seatrial injected this error", host)
			}
		}
		return nil
	}
	return fmt.Errorf("no member is at %s", host)
}
