package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/conformance/internal/podexec"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/kube"
)

// subresourcePath matches the subresources that an API server passes on to a node.
var subresourcePath = regexp.MustCompile(
	`^/api/v1/namespaces/([^/]+)/(pods|services)/([^/]+)/(exec|log|proxy|portforward|attach)(/|$)`)

// commandNotFound is a shell's exit code for that.
const commandNotFound = 127

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

// Intercept answers the API requests that would go to seatrial's own members, which have no shell and may have no node.
// It also notices an operator that reads EndpointSlices.
func (g *Gateway) Intercept(next http.RoundTripper) http.RoundTripper {
	header := g.loop.State.Header
	if !header.Members {
		return next
	}
	return transport(func(request *http.Request) (*http.Response, error) {
		path := request.URL.Path
		if strings.HasPrefix(path, "/apis/discovery.k8s.io/") && strings.Contains(path, "/endpointslices") {
			g.loop.Engine.Post("endpoints", 0, g.loop.Session.PublishEndpoints)
		}
		switch match := subresourcePath.FindStringSubmatch(path); {
		case match != nil && match[4] == "exec":
			return g.exec(request, kube.Ref{Kind: kube.PodKind, Namespace: match[1], Name: match[3]})
		case match != nil && !header.RealNodes:
			message := fmt.Sprintf("seatrial does not simulate %s/%s", match[2], match[4])
			return refusal(request, metav1.Status{Status: metav1.StatusFailure, Code: http.StatusNotImplemented,
				Message: message}), nil
		}
		return next.RoundTrip(request)
	})
}

func (g *Gateway) exec(request *http.Request, pod kube.Ref) (*http.Response, error) {
	var (
		caller *Caller
		r      = route{err: errCut}
		exists bool
	)
	err := g.loop.Engine.Call("exec "+pod.Name, func() {
		if caller = g.caller; caller != nil {
			r, exists = caller.admit(pod.Name, member.ControlPort), g.loop.State.Objects.Main.Get(pod) != nil
		}
	})
	if err != nil || errors.Is(r.err, errCut) {
		return nil, errCut
	}
	if !exists {
		return refusal(request, apierrors.NewNotFound(corev1.Resource("pods"), pod.Name).ErrStatus), nil
	}
	line := strings.Join(request.URL.Query()["command"], " ")
	output, err := member.Output{}, r.err
	if r.arrives() {
		direct := transport(func(call *http.Request) (*http.Response, error) {
			return g.loop.Session.CallMember(pod.Name, member.ControlPort, call)
		})
		output, err = member.Handle{Pod: pod.Name, Transport: direct}.Exec(request.Context(), line)
	}
	if r.call.Applied {
		r.call.Applied, err = err == nil, r.err
	}
	switch {
	case errors.Is(err, member.ErrUndeclared):
		caller.record(r, member.ExecMethod, line, http.StatusNotFound)
		return podexec.Respond(request, podexec.Result{Stderr: fmt.Sprintf("seatrial: %v\n", err), ExitCode: commandNotFound})
	case err != nil:
		caller.record(r, member.ExecMethod, line, 0)
		return refusal(request, apierrors.NewInternalError(err).ErrStatus), nil
	}
	caller.record(r, member.ExecMethod, line, http.StatusOK)
	return podexec.Respond(request, podexec.Result{Stdout: output.Stdout, ExitCode: output.ExitCode})
}

func refusal(request *http.Request, status metav1.Status) *http.Response {
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	body, _ := json.Marshal(status) // a Status always encodes
	return proxy.Respond(request, int(status.Code), body)
}
