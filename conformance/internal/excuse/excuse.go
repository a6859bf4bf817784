// Package excuse finds why a wait that failed is not the operator's fault: a fault was in the way, or the operator
// needs something that this cluster cannot give.
package excuse

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Tracker follows what the operator has asked of a simulated cluster, and a real one would have given.
type Tracker struct {
	// asked is what the operator has asked since the last settle, and spare what it has settled without.
	asked, spare []string
	// madeUp is the latest of those asked that was a call to a member, which then got an answer of seatrial's own.
	madeUp string
	// settled is the resource as it was at the last settle.
	settled kube.Object
	// reached says that a member has answered the operator, and calledReal that the operator has tried to call a real
	// member from outside the cluster.
	reached, calledReal bool
}

// Observe takes each event in turn.
func (t *Tracker) Observe(s *model.State, e model.Transition) {
	t.reached = t.reached || e.Call != nil && e.Call.Code != 0
	var what string
	switch {
	case e.Settles():
		t.asked, t.spare, t.madeUp, t.settled = nil, append(t.spare, t.asked...), "", s.Resource.Object
	case e.Call != nil && !e.Call.Injected && s.Header.Members:
		if what = undeclared(e.Call); what != "" && !slices.Contains(t.spare, what) {
			t.madeUp = what
		}
	case e.Call != nil && s.Header.Format > 1 && !s.Header.Members:
		t.calledReal = true
	case e.Member != nil:
		what = guessedLeave(&s.Contract.Members, e.Member)
	case s.Header.RealNodes || e.Cluster != trace.Main:
	case e.Change != nil && e.Change.Type != watch.Deleted:
		what = unattended(s, e)
	case e.Request != nil && e.Actor == trace.ByOperator && !e.Request.Injected && !e.Request.Denied:
		what = absent(&s.Header, e.Request)
	}
	const maxAsked = 100 // paths may be endless
	if what != "" && len(t.asked) < maxAsked && !slices.Contains(t.asked, what) && !slices.Contains(t.spare, what) {
		t.asked = append(t.asked, what)
	}
}

// For says why the operator is not to blame for the wait that an event gives up on; empty if it is, or if the event
// is no such thing.
func (t *Tracker) For(s *model.State, e model.Transition) string {
	switch {
	case e.Outcome == nil || e.Outcome.Met || e.Ends(model.Flood):
		return ""
	case e.Ends(model.Await):
		return strings.TrimSpace("This never came: " + e.Outcome.Condition + "\n" + t.unserved(s))
	case e.Ends(model.Settle) && Obstacle(s) != "":
		return "No operator could settle with this in its way; heal first: " + Obstacle(s)
	case e.Ends(model.Neighbour):
		for _, f := range s.Faults.All {
			if !f.Ended && !f.Counted && !f.Traits.RemoteOnly && f.Member == nil {
				return "The neighbour could not settle with this in its way; heal first: " + f.Text
			}
		}
	}
	return t.unserved(s)
}

// ForWrite says why the operator is not to blame for what it does now; empty if it is. An operator may rightly take a
// member that gives it no proper answer for dead.
func (t *Tracker) ForWrite() string {
	if t.madeUp == "" {
		return ""
	}
	return "The operator may have acted on an answer that no real member would give: " + t.madeUp
}

func (t *Tracker) unserved(s *model.State) string {
	switch stuck := t.stuckPod(s); {
	case stuck != "":
		return stuck
	case t.calledReal:
		return "The operator calls its members, and real ones can be reached only from a pod; give operator.image."
	case s.Header.Unreachable != "" && !t.reached:
		return "The operator may be trying to call its members: " + s.Header.Unreachable
	case len(t.asked) == 0:
		return ""
	}
	const shown = 4
	return "The operator may be waiting for what is not simulated: " +
		strings.Join(t.asked[max(0, len(t.asked)-shown):], "; ")
}

// Obstacle names what makes it impossible to settle now, so that no progress is owed; empty if nothing does.
func Obstacle(s *model.State) string {
	for _, f := range s.Faults.All {
		if !f.Ended && !f.Counted && !canBePassed(s, f) {
			return f.Text
		}
	}
	switch upgrade := s.Contract.Upgrade; {
	case !s.Resource.Lives():
	case s.Faults.Permanent:
		return "a remote cluster that is gone"
	case upgrade != nil && upgrade.Broken != "" && s.Resource.Version() == upgrade.Broken:
		return "the broken version"
	}
	return ""
}

// canBePassed reports whether a fault only keeps members from starting that are no longer wanted.
func canBePassed(s *model.State, f *model.Fault) bool {
	if !f.Traits.BlocksStart || f.Address.Group == nil || !s.Contract.Has(scenarios.CancelsScaleUp) ||
		f.Address.Index < f.Address.Group.Desired.Size() {
		return false
	}
	return s.Members.Find(func(m *model.Member) bool {
		return f.Hits(m) && m.InRange() && (m.Identity != nil || m.WasReady() || m.LostObject())
	}) == nil
}
