package simulated

import (
	"cmp"
	"context"
	"strconv"

	"github.com/seatrial/seatrial/fakes/member"
)

// CallMember implements clusters.Session.
func (s *Session) CallMember(_ context.Context, pod string, request member.Request) (reply member.Reply, err error) {
	defer s.operator.begin()()
	stepErr := s.run.Engine.CallRanked("call "+pod, strconv.Itoa(request.Rank), func() {
		reply, err = s.fleet.Call(pod, request)
	})
	return reply, cmp.Or(stepErr, err)
}
