package simulated

import (
	"net/http"

	"github.com/seatrial/seatrial/fakes/proxy"
)

// CallMember implements clusters.Space.
func (s *Space) CallMember(pod string, port int, request *http.Request) (*http.Response, error) {
	var (
		code int
		body []byte
		err  error
	)
	stepErr := s.run.Engine.Call("call "+pod, func() { code, body, err = s.fleet.Answer(pod, port, request.Method, request.URL.Path) })
	if stepErr != nil {
		return nil, stepErr
	}
	if err != nil {
		return nil, err
	}
	return proxy.Respond(request, code, body), nil
}
