package invariants

import (
	"slices"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/sim/trace"
)

// noteChoice notes the writes that a new primary lacks, and that the operator could have had from another member.
func (n *noLostWrite) noteChoice(s *model.State, e Event, tenure model.Tenure) {
	r, sent := &s.Replication, e.At
	n.passedOver, n.rival = nil, nil
	if chosenByOperator := tenure.By != nil || tenure.Resumed && letPrimaryRestartEmpty(s, e.At); !chosenByOperator ||
		mayExpectHandover(s, e) {
		return
	}
	chosen := s.Members.InPod(tenure.Pod)
	if chosen == nil {
		return
	}
	has := r.Believed(chosen, sent)
	if change := e.Replication; change != nil && change.Pod == tenure.Pod {
		has = has.Union(change.Holds)
	}
	for _, m := range r.Members() {
		if m == chosen || !isUsable(s, m, sent) {
			continue
		}
		other := r.Of(m.Name)
		serves := m == r.Primary() && other.IsPrimary()
		// Members tell only how far they are, so one that is no further than the chosen one does not look better.
		if serves || other.Holds.Len() > has.Len() {
			writes := other.Holds.Intersect(n.live).Without(has)
			n.passedOver = append(n.passedOver, risk{writes, m.Name, passingOver(s, tenure, m)})
		}
		if serves {
			n.rival = &risk{holder: m.Name, violation: blame(tenure.By, "two-writers",
				"%s was made the primary while %s still took writes.", tenure.Pod, m.Name)}
		}
	}
}

func passingOver(s *model.State, tenure model.Tenure, holder *model.Member) *Violation {
	if tenure.By != nil {
		return blame(tenure.By, "passed-over", "%s was made the primary, though %s had more and was within reach.",
			tenure.Pod, holder.Name)
	}
	return blame(nil, "restarted-empty",
		"%s came back as the primary with no data. It had been down for more than %s, and %s could have taken over.",
		tenure.Pod, s.Contract.Timeouts.StatusLimit(), holder.Name).restingOn(contract.StatusTimeout)
}

// isUsable reports whether the operator could have kept a member's data.
// That of a member on its way out can be had only by a handover.
func isUsable(s *model.State, m *model.Member, sent time.Duration) bool {
	handsOver := s.Replication.Of(m.Name).IsPrimary() && s.Contract.Members.Can(member.Promote)
	return s.Replication.InReach(m, sent) && (m.Available() && m.InService() || handsOver)
}

func letPrimaryRestartEmpty(s *model.State, now time.Duration) bool {
	since, loomed := s.Replication.EmptyRestartLooms()
	return loomed && s.Visibility.ReactionDeadlinePassed(s.Contract.Timeouts.StatusLimit(), since, now)
}

// mayExpectHandover reports whether the event is a promotion that the operator may have meant as a switchover. It need
// not compare replicas for that, and does not answer for a fault that keeps the old primary from handing over.
func mayExpectHandover(s *model.State, e Event) bool {
	old := s.Replication.Primary()
	if e.Replication == nil || e.Replication.Cause != trace.Promoted || old == nil || old.Name == e.Replication.Pod {
		return false
	}
	process := s.Replication.Of(old.Name)
	justStopped := s.Period.SpecChanged && !s.Visibility.CouldHaveObserved(process.StoppedAt, e.At)
	// One that has restarted is ready too, and has nothing to hand over.
	return justStopped || old.PodReady() &&
		(process.Role == "" || !s.Replication.Tenure.Over && !s.Replication.Tenure.Resumed)
}

// noteRemoval notes the writes that go with the members that an event restarts or scales away.
func (n *noLostWrite) noteRemoval(s *model.State, e Event) {
	r, gone := &s.Replication, removalIn(s, e)
	if len(gone.members) == 0 {
		return
	}
	sent := e.At
	if gone.write == e.Event {
		sent = e.Change.Sent
	}
	onlyThere, others := n.known(s, sent), 0
	for _, m := range r.Members() {
		if m.InService() && !slices.Contains(gone.members, m) {
			if others++; !m.Is("terminating") || !m.KnownDown(sent) {
				onlyThere = onlyThere.Without(r.Believed(m, sent))
			}
		}
	}
	for _, m := range gone.members {
		if writes := onlyThere.Intersect(r.Of(m.Name).Holds); others > 0 && len(writes) > 0 && r.InReach(m, sent) {
			n.removed = append(n.removed, risk{writes, m.Name,
				blame(gone.write, gone.reason, "%s was %s before another member had all of its data.", m.Name, gone.verb)})
		}
	}
}
