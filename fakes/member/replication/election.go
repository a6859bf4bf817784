package replication

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// election is the state of a cluster whose members choose their primary. They never have two.
type election struct {
	delay time.Duration
	// leader is nil while there is no primary, and due is then the earliest time for the next one.
	leader *member
	due    time.Time
}

// NextElection is when Elect must be called; zero if no election is waiting for its time.
func (c *Cluster) NextElection(now time.Time) time.Time {
	if c.election.leader != nil || !c.election.due.After(now) {
		return time.Time{}
	}
	return c.election.due
}

// Elect holds the election that is due.
func (c *Cluster) Elect(now time.Time) { c.resolve(now, nil, "") }

// elect makes every member follow the leader, and returns the leader if it has just been elected.
func (c *Cluster) elect(now time.Time) (elected *member) {
	if c.spec.ElectedBy != ByMembers {
		return nil
	}
	e := &c.election
	if m := e.leader; m != nil && (!slices.Contains(c.running, m) || !m.canLead() || m.role != trace.Primary) {
		e.leader, e.due = nil, now.Add(e.delay)
	}
	if e.leader == nil && !e.due.After(now) {
		for _, m := range c.running {
			if m.canLead() && !m.Terminating && (elected == nil || m.data.Newest() > elected.data.Newest()) {
				elected = m
			}
		}
		e.leader = elected
	}
	for _, m := range c.running {
		switch m.role, m.upstream = trace.Replica, ""; {
		case m == e.leader:
			m.role = trace.Primary
		case e.leader != nil:
			m.upstream = e.leader.pod
		}
	}
	return elected
}

func (m *member) canLead() bool { return m.Eligible && !m.CutOff }
