package replication

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// writeEvery is the client's pace, for each member that takes its writes.
const writeEvery = time.Second

// Routes say where the client's writes go.
type Routes struct {
	// Pods are those that the client can reach.
	Pods []string
	// Alone says that one member is all that is wanted, so a synchronous primary waits for no replica.
	Alone bool
}

// Equal reports whether two routes are the same.
func (r Routes) Equal(other Routes) bool {
	return r.Alone == other.Alone && slices.Equal(r.Pods, other.Pods)
}

// client writes at once whenever its writes take a new way, so that no window is too short for it, and then at a
// steady pace. It needs no timer: the steady writes are counted, and made all together just before the next change.
type client struct {
	Routes
	flows []flow
	// last is the number of the latest write, and since is when that was made.
	last  int
	since time.Time
}

// flow is a primary that takes the client's writes, and then the replicas that get each at once.
type flow []*member

// Route tells the client where it can write. It starts with nowhere.
func (c *Cluster) Route(now time.Time, routes Routes) {
	c.flush(now)
	c.client.Routes = routes
	c.resolve(now, nil, "")
}

func (cl *client) due(now time.Time) int {
	if len(cl.flows) == 0 {
		return 0
	}
	return int(now.Sub(cl.since) / writeEvery)
}

// pending is how many writes a member holds that have not been made yet.
func (cl *client) pending(now time.Time, m *member) int {
	if slices.ContainsFunc(cl.flows, func(f flow) bool { return slices.Contains(f, m) }) {
		return cl.due(now)
	}
	return 0
}

// flush makes the writes that are due. It must come before any change.
func (c *Cluster) flush(now time.Time) {
	if n := c.client.due(now); n > 0 {
		c.write(n)
		c.client.since = c.client.since.Add(time.Duration(n) * writeEvery)
	}
}

func (c *Cluster) redirectClient(now time.Time) {
	var flows []flow
	for _, primary := range c.running {
		if primary.role != trace.Primary || c.isStalled(primary) || !slices.Contains(c.client.Pods, primary.pod) {
			continue
		}
		f := flow{primary}
		for _, m := range c.running {
			if m.keepsUpWith(primary) {
				f = append(f, m)
			}
		}
		flows = append(flows, f)
	}
	if !slices.EqualFunc(flows, c.client.flows, slices.Equal) {
		c.client.flows, c.client.since = flows, now
		c.write(1)
	}
}

func (c *Cluster) write(n int) {
	for _, f := range c.client.flows {
		ack := &trace.Ack{Pod: f[0].pod, Writes: trace.Writes{{c.client.last + 1, c.client.last + n}}}
		c.client.last += n
		for i, m := range f {
			m.data = m.data.Union(ack.Writes)
			if m.journaled.Holds = m.data; i > 0 {
				ack.Copies = append(ack.Copies, m.pod)
			}
		}
		c.journal(trace.Event{Ack: ack})
	}
}
