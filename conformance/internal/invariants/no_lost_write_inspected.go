package invariants

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// noLostRealWrite cannot see what the operator asks of real members, so it goes by what is left. At a settle the
// database must have each acknowledged write that a member was seen to hold, unless the scenario endangered that
// member's data.
type noLostRealWrite struct {
	// started says that the cluster has settled since it last had a reason to be empty.
	started bool
	live    trace.Writes
	// lastAck is the latest, and answers has the data of each member that answers.
	lastAck *trace.Event
	answers map[string]trace.Writes
	// held is what each member has been seen to hold since the last settle, and endangered says whose does not count.
	held       map[string]trace.Writes
	endangered map[string]bool
	// acted says that the operator has done more than report since the last settle.
	acted bool
}

// inspectsWrites lets a target that claims no failover lose what a failover would have saved.
func inspectsWrites(c *contract.Contract) string {
	switch {
	case len(c.Members.Inspect.Write) == 0:
		return "members.inspect has no write and read"
	case isAsync(c) && !c.Has(scenarios.Failover):
		return "the target does not claim " + string(scenarios.Failover)
	}
	return ""
}

func isAsync(c *contract.Contract) bool {
	return c.Members.Primary != nil && c.Members.Primary.Replication != replication.Sync
}

func (n *noLostRealWrite) Check(s *model.State, e Event) (v *Violation) {
	if n.answers == nil {
		n.answers, n.held, n.endangered = map[string]trace.Writes{}, map[string]trace.Writes{}, map[string]bool{}
	}
	if !s.Resource.Lives() || s.Replication.Wanted() == 0 {
		n.started, n.live = false, nil
	}
	n.noteDanger(s, e)
	n.acted = n.acted || actsOnMembers(s, e)
	switch {
	case e.Replication != nil && e.Replication.Role == "":
		delete(n.answers, e.Replication.Pod)
	case e.Replication != nil:
		n.answers[e.Replication.Pod] = nil
		n.see(s, e.Replication.Pod, e.Replication.Role == trace.Primary, e.Replication.Holds)
	case e.Ack != nil:
		if n.lastAck = e.Event; n.started {
			n.live = n.live.Union(e.Ack.Writes)
		}
		for _, pod := range append([]string{e.Ack.Pod}, e.Ack.Copies...) {
			if _, answers := n.answers[pod]; answers {
				n.see(s, pod, s.Replication.Of(pod).IsPrimary(), e.Ack.Writes)
			}
		}
	case e.tests(model.Settle):
		v = n.judge(s, e)
	}
	return v
}

func (n *noLostRealWrite) Exercises(s *model.State, e Event) bool {
	return e.Settles() && s.Period.Disturbed && len(n.live) > 0
}

// see does not count on the data of an asynchronous primary, whose newest writes may go with any restart.
func (n *noLostRealWrite) see(s *model.State, pod string, isPrimary bool, writes trace.Writes) {
	if n.answers[pod] = n.answers[pod].Union(writes); !isPrimary || !isAsync(&s.Contract) {
		n.held[pod] = n.held[pod].Union(writes)
	}
}

// noteDanger takes a volume to outlast every fault, but for the data of an asynchronous database.
func (n *noLostRealWrite) noteDanger(s *model.State, e Event) {
	if e.Change != nil && e.Cluster == trace.Main && e.Deletes() && s.Objects.DeletedBy(e.Event).Actor == trace.ByScenario {
		_, isClaim := e.Change.Object.(*corev1.PersistentVolumeClaim)
		if m := s.Members.Of(e.Change.Object); m != nil && (isClaim || isVolatile(s, m)) {
			n.endangered[m.Name] = true
		}
	}
	for _, m := range s.Members.All() {
		struck := slices.ContainsFunc(s.Faults.All, func(f *model.Fault) bool {
			return !f.Ended && (f.Hits(m) || f.Traits.Evicts)
		})
		// No operator can restart a lone member and keep what it has only in memory.
		restartsAlone := s.Period.Reconfigured && s.Replication.Wanted() == 1
		if (struck || restartsAlone) && isVolatile(s, m) {
			n.endangered[m.Name] = true
		}
	}
}

// actsOnMembers reports whether the event is a command in a pod, or a write to anything but the resource itself.
func actsOnMembers(s *model.State, e Event) bool {
	r := e.Request
	return r != nil && e.Actor == trace.ByOperator &&
		(r.Subresource == "exec" || e.IsWork() && r.Resource != s.Header.Resource.Plural)
}

func isVolatile(s *model.State, m *model.Member) bool {
	return len(m.ClaimNames()) == 0 && !mountsClaim(m.Pod()) || isAsync(&s.Contract)
}

func mountsClaim(pod *corev1.Pod) bool {
	return pod != nil && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil
	})
}

func (n *noLostRealWrite) judge(s *model.State, e Event) *Violation {
	kept, known := n.kept(s, e)
	lost := n.live.Without(kept)
	for _, m := range s.Members.All() {
		if owed := lost.Intersect(n.owedBy(s, m)); known && len(owed) > 0 {
			v := blame(nil, "missing", "The database lost the acknowledged %s. %s had that data, and no fault put it at risk.",
				owed, m.Name)
			if primary := s.Contract.Members.Primary; !n.acted && (primary == nil || primary.ElectedBy == replication.ByMembers) {
				v.Doubt = "But the operator chooses no primary, and changed nothing since the last settle. " +
					"Check that the database keeps its data on a volume, and writes it there before it answers."
			}
			return v
		}
	}
	if e.Settles() && known {
		n.started, n.acted, n.live = true, false, n.live.Intersect(kept)
		clear(n.held)
		clear(n.endangered)
		for pod, writes := range n.answers {
			n.see(s, pod, s.Replication.Of(pod).IsPrimary(), writes)
		}
	}
	return nil
}

// kept returns what clients can still read. Until the cluster has settled, that is known only if it takes writes again,
// and what any member has may yet come back.
func (n *noLostRealWrite) kept(s *model.State, e Event) (kept trace.Writes, known bool) {
	for pod, writes := range n.answers {
		if !e.Settles() || !s.Replication.Judged() || s.Replication.Of(pod).IsPrimary() {
			kept, known = kept.Union(writes), true
		}
	}
	const lately = 15 * time.Second
	return kept, known && (e.Settles() || n.lastAck != nil && e.At-n.lastAck.At < lately)
}

// owedBy returns the writes that a member vouches for. Where the members elect an asynchronous replica, the operator
// does not answer for their choice, so every replica must have had a write.
func (n *noLostRealWrite) owedBy(s *model.State, m *model.Member) trace.Writes {
	if n.endangered[m.Name] {
		return nil
	}
	owed := n.held[m.Name]
	if isAsync(&s.Contract) && s.Contract.Members.Primary.ElectedBy == replication.ByMembers {
		for _, writes := range n.held {
			owed = owed.Intersect(writes)
		}
	}
	return owed
}
