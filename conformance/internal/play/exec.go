package play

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

var execPath = regexp.MustCompile(`^/api/v1/namespaces/([^/]+)/pods/([^/]+)/exec$`)

// nodePath matches the subresources that an API server passes on to a node.
var nodePath = regexp.MustCompile(`^/api/v1/namespaces/[^/]+/(pods|services)/[^/]+/(log|proxy|portforward|attach)(/|$)`)

// commandNotFound is a shell's exit code for that.
const commandNotFound = 127

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

// withExec answers exec for seatrial's own members, which have no shell, and notices an operator that reads endpoints.
func (p *player) withExec(next http.RoundTripper) http.RoundTripper {
	if !p.world.Header.Members {
		return next
	}
	return transport(func(request *http.Request) (*http.Response, error) {
		path := request.URL.Path
		if strings.HasPrefix(path, "/apis/discovery.k8s.io/") && strings.Contains(path, "/endpointslices") {
			p.Engine.Post("endpoints", 0, p.space.PublishEndpoints)
		}
		if match := nodePath.FindStringSubmatch(path); match != nil && p.world.Header.Cluster != "kind" {
			message := fmt.Sprintf("seatrial does not simulate %s/%s", match[1], match[2])
			return refusal(request, &apierrors.StatusError{ErrStatus: metav1.Status{Status: metav1.StatusFailure, Code: http.StatusNotImplemented, Message: message}}), nil
		}
		if match := execPath.FindStringSubmatch(path); match != nil {
			return p.exec(request, kube.Ref{Kind: kube.PodKind, Namespace: match[1], Name: match[2]})
		}
		return next.RoundTrip(request)
	})
}

func (p *player) exec(request *http.Request, pod kube.Ref) (*http.Response, error) {
	var (
		caller others
		w      = way{err: errCut}
		exists bool
	)
	err := p.Engine.Call("exec "+pod.Name, func() {
		if l := p.operator.life; l != nil {
			caller, exists = others{p, l.connection}, p.world.Main.Get(pod) != nil
			w = caller.admit(pod.Name, member.ControlPort)
		}
	})
	if err != nil || errors.Is(w.err, errCut) {
		return nil, errCut
	}
	if !exists {
		return refusal(request, apierrors.NewNotFound(corev1.Resource("pods"), pod.Name)), nil
	}
	line := strings.Join(request.URL.Query()["command"], " ")
	output, err := member.Output{}, w.err
	if err == nil || w.call.Applied {
		direct := transport(func(r *http.Request) (*http.Response, error) {
			return p.space.CallMember(pod.Name, member.ControlPort, r)
		})
		output, err = member.Handle{Pod: pod.Name, Transport: direct}.Exec(request.Context(), line)
	}
	if w.call.Applied {
		w.call.Applied, err = err == nil, w.err
	}
	switch {
	case errors.Is(err, member.ErrUndeclared):
		caller.record(w, member.ExecMethod, line, http.StatusNotFound)
		return podexec.Respond(request, podexec.Result{Stderr: fmt.Sprintf("seatrial: %v\n", err), ExitCode: commandNotFound})
	case err != nil:
		caller.record(w, member.ExecMethod, line, 0)
		return refusal(request, apierrors.NewInternalError(err)), nil
	}
	caller.record(w, member.ExecMethod, line, http.StatusOK)
	return podexec.Respond(request, podexec.Result{Stdout: output.Stdout, ExitCode: output.ExitCode})
}

func refusal(request *http.Request, err *apierrors.StatusError) *http.Response {
	status := err.ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	body, _ := json.Marshal(status) // a Status always encodes
	return proxy.Respond(request, int(status.Code), body)
}
