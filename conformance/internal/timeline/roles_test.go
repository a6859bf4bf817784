package timeline

import (
	"slices"
	"testing"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/fakes/member/replication"
)

func TestTheChartHasRolesAndLostWrites(t *testing.T) {
	s := tracetest.New()
	d := s.Replicating(2, replication.Spec{ElectedBy: replication.ByOperator})
	d.Lag(1)
	d.Crash(0)
	d.Detach(1)
	d.MoveLabel(0, 1)
	recorded, _ := s.Trace()
	c := draw(recorded, nil)

	var roles, lost []string
	for _, r := range c.Members[1].Roles {
		roles = append(roles, r.State)
	}
	want := []string{"replica of nobody", "replica of mq-node-0", "replica of nobody", "primary"}
	if !slices.Equal(roles, want) {
		t.Errorf("got the roles %q, want %q", roles, want)
	}
	for _, e := range c.Events {
		if e.Kind == "lost" {
			lost = append(lost, e.What)
		}
	}
	want = []string{
		"mq-node-0 acknowledged write 4, with no copy on mq-node-1; lost later: write 4",
		"mq-node-0 acknowledged writes 5-6, with no copy on mq-node-1; lost later: writes 5-6",
	}
	if !slices.Equal(lost, want) {
		t.Errorf("got the lost writes %q, want %q", lost, want)
	}
}
