package gateway

import (
	"context"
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

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

// Intercept answers the API requests that would go to seatrial's own members, which have no shell and may have no node.
func (g *Gateway) Intercept(next http.RoundTripper) http.RoundTripper {
	header := g.loop.State.Header
	if !header.Members {
		return next
	}
	return transport(func(request *http.Request) (*http.Response, error) {
		path := request.URL.Path
		match := subresourcePath.FindStringSubmatch(path)
		if match != nil && match[4] == "log" && len(g.loop.Target.Logs) > 0 {
			if response, err := g.log(request,
				kube.Ref{Kind: kube.PodKind, Namespace: match[1], Name: match[3]}); response != nil || err != nil {
				return response, err
			}
		}
		switch {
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
	args := request.URL.Query()["command"]
	run := func(input string) (podexec.Result, error) {
		// A command runs to its end even if its caller has gone.
		reply, err := caller.send(context.WithoutCancel(request.Context()), r,
			member.Request{Method: member.ExecMethod, Path: strings.Join(args, " "), Args: args, Body: input})
		return podexec.Result{Stdout: string(reply.Body), Stderr: reply.Stderr, ExitCode: reply.ExitCode}, err
	}
	if r.arrives() && podexec.HasInput(request) {
		return podexec.Respond(request, run)
	}
	// With no input to wait for, a failure can come as it does from a kubelet: before the streams are opened.
	result, err := run("")
	if err != nil {
		return refusal(request, apierrors.NewInternalError(err).ErrStatus), nil
	}
	return podexec.Respond(request, func(string) (podexec.Result, error) { return result, nil })
}

func refusal(request *http.Request, status metav1.Status) *http.Response {
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	body, _ := json.Marshal(status) // a Status always encodes
	return proxy.Respond(request, int(status.Code), body)
}
