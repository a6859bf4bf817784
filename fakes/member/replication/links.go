package replication

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/sim/trace"
)

// at returns the running member that a host leads to; or nil. A DNS name counts by its first label.
func (c *Cluster) at(host string) *member {
	label, _, _ := strings.Cut(host, ".")
	for _, m := range c.running {
		if m.pod == label || slices.Contains(m.Hosts, host) || slices.Contains(m.Hosts, label) {
			return m
		}
	}
	return nil
}

// link connects each replica that can reach a primary, and lets it copy.
func (c *Cluster) link() {
	followers, sources := map[*member][]*member{}, map[*member]*member{}
	var queue []*member
	for _, m := range c.running {
		if sources[m], m.source = m.source, nil; m.role == trace.Primary {
			queue = append(queue, m)
		} else if upstream := c.at(m.upstream); upstream != nil && !m.CutOff && !upstream.CutOff {
			followers[upstream] = append(followers[upstream], m)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		source := queue[0]
		for _, m := range followers[source] {
			// Even a replica that lags makes a full copy when it connects, or when its source has changed history.
			if !m.Lags || sources[m] != source || len(m.data.Without(source.data)) > 0 {
				m.data = source.data
			}
			m.source, queue = source, append(queue, m)
		}
	}
}

// root is the primary at the top of a member's chain of links, or else the member itself.
func (m *member) root() *member {
	for m.source != nil {
		m = m.source
	}
	return m
}

// keepsUpWith reports whether each write to a primary reaches this replica at once.
func (m *member) keepsUpWith(primary *member) bool {
	return m.source != nil && !m.Lags && (m.source == primary || m.source.keepsUpWith(primary))
}

// isStalled reports whether a primary lacks the replica that synchronous replication needs.
func (c *Cluster) isStalled(m *member) bool {
	return c.spec.Replication == Sync && m.role == trace.Primary && !c.client.Alone &&
		!slices.ContainsFunc(c.running, func(replica *member) bool { return replica.keepsUpWith(m) })
}
