package tracetest

import (
	"fmt"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Front is the Service that selects the pods which the operator has labelled.
const Front = "Service/mq"

// Database is members with roles and data, and their client. Unlike the rest of a script, it works out what follows
// from each act.
type Database struct {
	s       *Script
	cluster *replication.Cluster
	// InMemory says that a restart loses a member's data.
	InMemory bool
	// Blames marks the next event of that cause as the one at fault.
	Blames trace.ReplicationCause
}

// Replicating is Running for members with a primary, which is member 0. The client has begun to write to it.
func (s *Script) Replicating(size int, spec replication.Spec) *Database {
	d := s.WithRoles(size, spec)
	d.Detach(0)
	for i := 1; i < size; i++ {
		d.Follow(i, 0)
	}
	d.Label(0, true)
	s.Settle()
	d.route()
	s.Wait(2 * Grace)
	return d
}

// WithRoles is a resource whose members are ready, and have yet to be given their roles.
func (s *Script) WithRoles(size int, spec replication.Spec) *Database {
	s.Claims(scenarios.HasPrimary, scenarios.Switchover, scenarios.Failover)
	s.Promises.Members.Primary, s.Promises.Members.RESP = &spec, &member.RESP{Port: 6379}
	d := &Database{s: s}
	d.cluster = replication.New(spec, 0, func(e trace.Event) {
		e.Actor = "member"
		if s.Add(e); d.Blames != "" && e.Replication != nil && e.Replication.Cause == d.Blames {
			s.Blame()
			d.Blames = ""
		}
	})
	s.CreateBroker(size)
	s.Operator.Create(Pool, nil, Broker)
	s.Operator.Create(Front, Fields{"spec.selector": Fields{"role": "primary"}}, Broker)
	s.Operator.CreateSet(size)
	for i := range size {
		s.Start(i)
		s.Kubernetes.Edit(Pod(i), Fields{"status.podIP": fmt.Sprint("10.0.0.", i)})
		d.Start(i)
	}
	s.SaysReady(true)
	return d
}

func (d *Database) now() time.Time { return time.Unix(0, 0).Add(d.s.now) }

// route sends the client where the runner would.
func (d *Database) route() {
	t, _ := d.s.Trace()
	state := must(model.New(t.Header))
	for i := range t.Events {
		state.Apply(&t.Events[i])
	}
	d.cluster.Route(d.now(), state.Replication.Client.Routes)
}

// Start starts a member's process, and makes its pod ready.
func (d *Database) Start(ordinal int) {
	volume := Claim(ordinal)
	if d.InMemory {
		volume = ""
	}
	d.cluster.Start(d.now(), podName(ordinal), volume, replication.Surroundings{Eligible: true})
	d.s.Ready(ordinal, true)
	d.route()
}

// Stop ends a member's process. Its pod does not show that yet.
func (d *Database) Stop(ordinal int) { d.cluster.Stop(d.now(), podName(ordinal)) }

// Crash ends a member's process, and makes its pod unready. The operator reports that.
func (d *Database) Crash(ordinal int) {
	d.Stop(ordinal)
	d.s.Ready(ordinal, false)
	d.s.SaysReady(false)
	d.route()
}

// Terminate is a delete of a member's pod, whose process goes on.
func (d *Database) Terminate(by Actor, ordinal int) {
	if by.Terminate(Pod(ordinal)); by == d.s.Operator {
		d.s.Blame()
	}
	d.route()
}

// Lag lets replicas fall behind, for longer than the grace.
func (d *Database) Lag(ordinals ...int) {
	for _, ordinal := range ordinals {
		d.cluster.Update(d.now(), podName(ordinal), replication.Surroundings{Lags: true, Eligible: true})
	}
	d.s.Wait(2 * Grace)
}

// CatchUp ends a replica's lag.
func (d *Database) CatchUp(ordinal int) {
	d.cluster.Update(d.now(), podName(ordinal), replication.Surroundings{Eligible: true})
}

// CutOff partitions a member.
func (d *Database) CutOff(ordinal int) {
	d.s.Strike("partition", ordinal)
	d.cluster.Update(d.now(), podName(ordinal), replication.Surroundings{CutOff: true})
}

// Promote is the operator's action of that name.
func (d *Database) Promote(ordinal int) { d.cluster.Promote(d.now(), podName(ordinal), "") }

// Detach is the operator's action of that name.
func (d *Database) Detach(ordinal int) { d.cluster.Detach(d.now(), podName(ordinal)) }

// Follow is the operator's action of that name.
func (d *Database) Follow(ordinal, upstream int) {
	d.cluster.Follow(d.now(), podName(ordinal), podName(upstream))
}

// Label has the operator put a member's pod behind Front, or take it out.
func (d *Database) Label(ordinal int, primary bool) {
	d.s.Operator.Edit(Pod(ordinal),
		Fields{"metadata.labels.role": map[bool]string{true: "primary", false: "none"}[primary]})
	d.route()
}

// MoveLabel sends the clients of one member to another.
func (d *Database) MoveLabel(from, to int) {
	d.Label(from, false)
	d.Label(to, true)
}
