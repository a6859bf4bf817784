package kind

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CallMember goes through the API server's proxy for pods, since pod addresses mean nothing outside the node.
func (s *session) CallMember(pod string, port int, request *http.Request) (*http.Response, error) {
	proxied := request.Clone(request.Context())
	address := *s.cluster.url
	address.Path = fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy/%s", s.namespace, pod, port,
		strings.TrimPrefix(request.URL.Path, "/"))
	address.RawQuery = request.URL.RawQuery
	proxied.URL, proxied.Host, proxied.RequestURI = &address, "", ""
	proxied.Header.Del("Authorization")
	response, err := s.cluster.transport.RoundTrip(proxied)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	// A Status in the body means that the API server could not reach the pod.
	body := bufio.NewReader(response.Body)
	start, _ := body.Peek(body.Size()) // less than was asked for is usual
	var status metav1.Status
	if json.Unmarshal(start, &status) == nil && status.Kind == "Status" && status.APIVersion == "v1" {
		response.Body.Close()
		return nil, fmt.Errorf("calling %s: %s", pod, status.Message)
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	return response, nil
}

// PublishEndpoints has nothing to do, since the real controller does.
func (s *session) PublishEndpoints() {}
