package clusters

import (
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/sim/trace"
)

// Replicating is a Session whose members can have roles and data, with a client that writes to them.
type Replicating interface {
	// RecordReplication names the receiver of the trace's Replication and Ack events, before any member starts.
	RecordReplication(func(trace.Event))
	// RouteWrites tells the client where it can write.
	RouteWrites(routes replication.Routes)
}
