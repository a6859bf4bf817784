package kind

import (
	"context"
	"fmt"

	"github.com/seatrial/seatrial/fakes/member"
	membernode "github.com/seatrial/seatrial/fakes/member/node"
)

// CallMember goes through the API server's proxy for pods, since pod addresses mean nothing outside the node.
func (s *session) CallMember(ctx context.Context, pod string, request member.Request) (member.Reply, error) {
	address := *s.cluster.url
	address.Path = fmt.Sprintf("/api/v1/namespaces/%s/pods/%s:%d/proxy%s", s.namespace, pod, member.ControlPort,
		member.CallPath)
	reply, err := membernode.Call(ctx, s.cluster.transport, address.String(), request)
	if err != nil {
		err = fmt.Errorf("calling %s: %w", pod, err)
	}
	return reply, err
}
