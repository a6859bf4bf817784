package simulated

import (
	"net/http"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/proxy"
)

// CallMember implements clusters.Session.
func (s *Session) CallMember(pod string, port int, request *http.Request) (*http.Response, error) {
	defer s.operator.begin()()
	call, err := member.ReadRequest(port, request)
	if err != nil {
		return nil, err
	}
	var reply member.Reply
	if stepErr := s.run.Engine.Call("call "+pod, func() { reply, err = s.fleet.Answer(pod, call) }); stepErr != nil {
		return nil, stepErr
	}
	if err != nil {
		return nil, err
	}
	return proxy.Respond(request, reply.Status, reply.Body), nil
}

// PublishEndpoints implements clusters.Session.
func (s *Session) PublishEndpoints() { s.controllers.PublishEndpoints() }
