package kind

import (
	"context"
	"errors"
	"fmt"

	"github.com/seatrial/seatrial/internal/kube"
)

// Cordon stops the pods of every run, since all share the node. So a scenario that drains runs alone.
func (s *session) Cordon(ctx context.Context, node string, cordoned bool) error {
	if cordoned {
		s.cordoned[node] = true // a request that fails may still have landed
	}
	return s.run.Engine.Aside(func() error { return s.cluster.cordon(ctx, node, cordoned) })
}

// uncordonAll leaves no cordon behind a run that was cut short.
func (s *session) uncordonAll(ctx context.Context) (err error) {
	for node := range s.cordoned {
		err = errors.Join(err, s.cluster.cordon(ctx, node, false))
	}
	return err
}

func (c *cluster) cordon(ctx context.Context, node string, cordoned bool) error {
	_, err := c.api.Patch(ctx, kube.Ref{Kind: kube.NodeKind, Name: node}, "",
		fmt.Appendf(nil, `{"spec":{"unschedulable":%t}}`, cordoned))
	return err
}
