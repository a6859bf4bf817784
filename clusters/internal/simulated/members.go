package simulated

import (
	"context"

	"github.com/seatrial/seatrial/fakes/member"
)

// CallMember implements clusters.Session.
func (s *Session) CallMember(_ context.Context, pod string, request member.Request) (reply member.Reply, err error) {
	defer s.operator.begin()()
	if stepErr := s.run.Engine.Call("call "+pod, func() { reply, err = s.fleet.Call(pod, request) }); stepErr != nil {
		return reply, stepErr
	}
	return reply, err
}
