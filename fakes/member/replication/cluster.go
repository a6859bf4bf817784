package replication

import (
	"reflect"
	"slices"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// Cluster is the members of one database. Each method that changes it takes the present time, which never goes back.
type Cluster struct {
	spec    Spec
	journal func(trace.Event)
	// running is in order of start.
	running []*member
	// volumes has what each volume held when its member last stopped.
	volumes  map[string]stored
	client   client
	election election
	// named is the member that the operator's last request treated as the primary.
	named *member
}

// stored is what a volume remembers.
type stored struct {
	role trace.Role
	// upstream is the host that a replica was told to follow.
	upstream string
	data     trace.Writes
}

type member struct {
	stored
	Surroundings
	pod, volume string
	// source is the member that a replica is linked to; nil if it has no link.
	source *member
	// journaled is the state that the trace has of the member.
	journaled trace.Replication
}

// Surroundings are the facts about a member that the state machine does not decide.
type Surroundings struct {
	// Hosts are the addresses and the names that lead to the member, beside its pod's name.
	Hosts []string
	// CutOff keeps the member from all other members. Lags keeps new writes from it.
	CutOff, Lags bool
	// Eligible says that the members may elect it.
	Eligible bool
	// Terminating says that it has been told to stop. It may still lead, but stands in no election.
	Terminating bool
}

// New returns a cluster with no members. Where members elect, they do so electionDelay after they lost a primary.
func New(spec Spec, electionDelay time.Duration, journal func(trace.Event)) *Cluster {
	return &Cluster{spec: spec, journal: journal, volumes: map[string]stored{}, election: election{delay: electionDelay}}
}

// Start starts the process in a pod. With no volume, it has no data.
func (c *Cluster) Start(now time.Time, pod, volume string, around Surroundings) {
	c.Stop(now, pod)
	c.flush(now)
	m := &member{stored: c.volumes[volume], Surroundings: around, pod: pod, volume: volume}
	switch {
	case c.spec.ElectedBy == ByOperator && c.spec.StartsAs == AsPrimary:
		m.role, m.upstream = trace.Primary, ""
	case c.spec.ElectedBy == ByMembers || c.spec.StartsAs == AsReplica || m.role == "":
		m.role, m.upstream = trace.Replica, ""
	}
	c.running = append(c.running, m)
	// The trace must show what the member brought, before a copy replaces that.
	c.record(m, trace.ProcessStarted)
	c.resolve(now, nil, "")
}

// Stop ends the process in a pod, if there is one.
func (c *Cluster) Stop(now time.Time, pod string) {
	m := c.member(pod)
	if m == nil {
		return
	}
	c.flush(now)
	if m.volume != "" {
		c.volumes[m.volume] = m.stored
	}
	c.running = slices.DeleteFunc(c.running, func(other *member) bool { return other == m })
	c.journal(trace.Event{Replication: &trace.Replication{Pod: pod, Cause: trace.ProcessStopped, Holds: m.data}})
	c.resolve(now, nil, "")
}

// Update gives a running member new surroundings.
func (c *Cluster) Update(now time.Time, pod string, around Surroundings) {
	if m := c.member(pod); m != nil && !reflect.DeepEqual(m.Surroundings, around) {
		c.flush(now)
		m.Surroundings = around
		c.resolve(now, nil, "")
	}
}

func (c *Cluster) member(pod string) *member {
	if i := slices.IndexFunc(c.running, func(m *member) bool { return m.pod == pod }); i >= 0 {
		return c.running[i]
	}
	return nil
}

// resolve works out all that follows from a change. The subject of the change, if it has one, is journaled first.
func (c *Cluster) resolve(now time.Time, subject *member, cause trace.ReplicationCause) {
	if elected := c.elect(now); elected != nil && subject == nil {
		subject, cause = elected, trace.Elected
	}
	c.link()
	if subject != nil {
		c.record(subject, cause)
	}
	for _, m := range c.running {
		if !reflect.DeepEqual(c.describe(m), m.journaled) {
			c.record(m, "")
		}
	}
	c.redirectClient(now)
}

func (c *Cluster) record(m *member, cause trace.ReplicationCause) {
	m.journaled = c.describe(m)
	event := m.journaled
	event.Cause = cause
	c.journal(trace.Event{Replication: &event})
}

func (c *Cluster) describe(m *member) trace.Replication {
	state := trace.Replication{Pod: m.pod, Role: m.role, Linked: m.source != nil, Stalled: c.isStalled(m), Holds: m.data}
	if upstream := c.at(m.upstream); upstream != nil {
		state.Follows = upstream.pod
	}
	return state
}

// Status is a member as it would describe itself.
type Status struct {
	// Role is empty for a member that is not running.
	Role trace.Role `json:"role,omitempty"`
	// Upstream is the host that a replica was told to follow, and Follows the pod that runs there, if any does.
	Upstream string `json:"upstream,omitempty"`
	Follows  string `json:"follows,omitempty"`
	// Linked says that a replica reaches a primary, directly or through other replicas.
	Linked bool `json:"linked,omitempty"`
	// Position is how many writes it holds.
	Position int `json:"position,omitempty"`
}

// Status describes the member in a pod.
func (c *Cluster) Status(now time.Time, pod string) Status {
	m := c.member(pod)
	if m == nil {
		return Status{}
	}
	return Status{
		Role: m.role, Upstream: m.upstream, Follows: m.journaled.Follows, Linked: m.source != nil,
		Position: m.data.Len() + c.client.pending(now, m),
	}
}
