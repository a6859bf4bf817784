package replication

import (
	"cmp"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// CanLead reports whether Promote or Detach would make a member the primary.
func (c *Cluster) CanLead(pod string) bool {
	m := c.member(pod)
	return m != nil && (c.spec.ElectedBy == ByOperator || m.canLead())
}

// Promote makes a member the primary. An old primary that it can reach hands over its data first, and follows it
// at host, or else by the name of its pod.
func (c *Cluster) Promote(now time.Time, pod, host string) {
	if !c.CanLead(pod) {
		return
	}
	m := c.member(pod)
	old := c.predecessor(m)
	if old == nil {
		c.lead(now, m, trace.Promoted, false)
		return
	}
	c.flush(now)
	if old.data.Newest() > m.data.Newest() {
		m.data = old.data
	}
	old.role, old.upstream = trace.Replica, cmp.Or(host, pod)
	c.lead(now, m, trace.Promoted, true)
}

// predecessor is the primary that a member follows, or else the one within its reach that has the newest write.
func (c *Cluster) predecessor(m *member) (old *member) {
	if m.source != nil {
		return m.root()
	}
	for _, other := range c.running {
		if other != m && other.role == trace.Primary && !m.CutOff && !other.CutOff &&
			(old == nil || other.data.Newest() > old.data.Newest()) {
			old = other
		}
	}
	return old
}

// Detach makes a member take writes from now on, on the data that it has. It tells no other member.
func (c *Cluster) Detach(now time.Time, pod string) {
	if c.CanLead(pod) {
		c.lead(now, c.member(pod), trace.Detached, false)
	}
}

func (c *Cluster) lead(now time.Time, m *member, cause trace.ReplicationCause, handedOver bool) {
	if m.role == trace.Primary && c.named == m && !handedOver {
		return
	}
	c.flush(now)
	m.role, m.upstream, c.named, c.election.leader = trace.Primary, "", m, m
	c.resolve(now, m, cause)
}

// Follow makes a member a replica of whichever member is at a host, now or later. With no such member, it keeps its
// data and takes no writes. Where members elect, it goes on to follow their primary.
func (c *Cluster) Follow(now time.Time, pod, host string) {
	m := c.member(pod)
	if m == nil || m.role == trace.Replica && (m.upstream == host || c.spec.ElectedBy == ByMembers) {
		return
	}
	c.flush(now)
	m.role, m.upstream, c.named = trace.Replica, host, c.at(host)
	c.resolve(now, m, trace.Redirected)
}
