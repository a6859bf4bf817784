package simulated

import (
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/sim/trace"
)

// RecordReplication implements clusters.Replicating.
func (s *Session) RecordReplication(record func(trace.Event)) { s.fleet.RecordReplication(record) }

// RouteWrites implements clusters.Replicating.
func (s *Session) RouteWrites(routes replication.Routes) { s.fleet.RouteWrites(routes) }
