package gateway

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
)

// log answers a request for a pod's log from the target's logs. It returns nothing if no entry is for that container.
// A log never grows, so a request that follows it ends at once.
func (g *Gateway) log(request *http.Request, ref kube.Ref) (response *http.Response, _ error) {
	query := request.URL.Query()
	err := g.loop.Engine.Call("log "+ref.Name, func() {
		// The operator may have heard of the pod before the state has.
		obj, err := g.loop.Session.API().Get(request.Context(), ref)
		var text []byte
		if pod, ok := obj.(*corev1.Pod); ok && err == nil {
			text, err = g.printed(pod, query.Get("container"))
		}
		switch status, refused := err.(apierrors.APIStatus); {
		case refused:
			response = refusal(request, status.Status()) //nolint:bodyclose // the caller closes it
		case err != nil:
			g.loop.Fail(fmt.Errorf("the log of %s: %w", ref.Name, err))
			response = refusal(request, apierrors.NewInternalError(err).ErrStatus) //nolint:bodyclose // likewise
		case text != nil:
			response = proxy.Respond(request, http.StatusOK, excerpt(text, query)) //nolint:bodyclose // likewise
			response.Header.Set("Content-Type", "text/plain")
		}
	})
	return response, err
}

// printed is nil if the target declares no log for the container.
func (g *Gateway) printed(pod *corev1.Pod, container string) ([]byte, error) {
	if container == "" && len(pod.Spec.Containers) == 1 {
		container = pod.Spec.Containers[0].Name
	}
	named := func(c corev1.Container) bool { return c.Name == container }
	hasRun := func(s corev1.ContainerStatus) bool { return s.Name == container && s.ContainerID != "" }
	switch {
	case container == "":
		return nil, apierrors.NewBadRequest("a container name must be specified for pod " + pod.Name)
	case !slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), named):
		return nil, apierrors.NewBadRequest(fmt.Sprintf("container %s is not valid for pod %s", container, pod.Name))
	case !slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), hasRun):
		return nil, apierrors.NewBadRequest(fmt.Sprintf("container %q in pod %q is waiting to start", container, pod.Name))
	}
	vars := expr.Vars{
		"pod": expr.Object(pod), "container": container, "resource": expr.Object(g.loop.State.Resource.Object),
	}
	for _, log := range g.loop.Target.Logs {
		if log.When != "" {
			if holds, err := expr.Log.Holds(log.When, vars); err != nil {
				return nil, err
			} else if !holds {
				continue
			}
		}
		text, err := expr.Log.Bytes(log.Reply, vars)
		return append([]byte{}, text...), err
	}
	return nil, nil
}

// excerpt applies a request's tailLines and limitBytes.
func excerpt(text []byte, query url.Values) []byte {
	if n, err := strconv.Atoi(query.Get("tailLines")); err == nil && n >= 0 {
		lines := slices.Collect(bytes.Lines(text))
		text = bytes.Join(lines[max(0, len(lines)-n):], nil)
	}
	if n, err := strconv.Atoi(query.Get("limitBytes")); err == nil && n >= 0 {
		text = text[:min(n, len(text))]
	}
	return text
}
