package model

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Member is one ordinal of one StatefulSet.
type Member struct {
	// Name is its pod's.
	Name    string
	Ordinal int
	// Added is the write that last gave it a place, and Removal the write that began to take it away; nil if none has.
	Added, Removal *trace.Event
	// Identity is what its volume remembers; nil before it has started.
	Identity *Identity
	// Lasted says that it was wanted until the resource was deleted, so scaling it away is part of the teardown.
	Lasted bool

	state *State
	set   string
	// readyAt is when it was first ready, and upAt when it last became available.
	readyAt *time.Duration
	upAt    time.Duration
	// downAt is when it last became unavailable, and downBy the operator's write that made it so.
	downAt time.Duration
	downBy *trace.Event
}

// Identity is a member as the database knows it. It lasts as long as the member's volume.
type Identity struct {
	Act      trace.MemberAct
	Database string
	// Joined is when it became part of a cluster; nil if it never did.
	Joined *time.Duration
	// ScaledAway is the write that took its ordinal away.
	ScaledAway *trace.Event
	// Overdue says that its volume should have been deleted by now.
	Overdue bool
	// decommissionRequest is the write that last asked it to leave, and removal the write that it began to leave for.
	decommissionRequest, removal *trace.Event
}

// Serves reports whether the identity has joined and has not left.
func (id *Identity) Serves() bool { return id != nil && id.Joined != nil && id.Act != trace.Left }

// Set is the member's StatefulSet.
func (m *Member) Set() *Set { return m.state.Members.set(m.set) }

// InRange reports whether the member's set asks for it.
func (m *Member) InRange() bool {
	set := m.Set()
	return set != nil && set.First <= m.Ordinal && m.Ordinal < set.End
}

// InService reports whether the member has a place, and is not being removed.
func (m *Member) InService() bool { return m.InRange() && m.Removal == nil }

// Rank is how many members come before this one. Among several sets the operator may choose who goes, so there each
// member counts as the last.
func (m *Member) Rank() int {
	if ms := &m.state.Members; len(ms.Sets) > 1 {
		return ms.Count((*Member).InService) - 1
	}
	if set := m.Set(); set != nil {
		return m.Ordinal - set.First
	}
	return m.Ordinal
}

// Wanted reports whether the member is within the desired size.
func (m *Member) Wanted() bool { return m.Rank() < m.state.Resource.DesiredSize() }

// KnownWanted reports whether the member is wanted, and the operator could know that when it sent a write.
func (m *Member) KnownWanted(sent time.Duration) bool {
	wanted, since := m.state.Resource.Wants(m.Rank())
	// Adding the member shows that the operator saw the spec, unless it may have been acting on an earlier one.
	actedOnIt := m.Added != nil && !m.state.Resource.WantedBefore(m.Rank(), since)
	return wanted && (actedOnIt || m.state.Visibility.CouldHaveObserved(since, sent))
}

// KnownToServe reports whether the member is in the database, and the operator could know that when it sent a write.
func (m *Member) KnownToServe(sent time.Duration) bool {
	return m.Identity.Serves() && m.WasReady() &&
		m.state.Visibility.CouldHaveObserved(max(*m.Identity.Joined, *m.readyAt), sent)
}

// KnownDown reports whether the member was ready once and is not now, and the operator could know that.
func (m *Member) KnownDown(sent time.Duration) bool {
	return m.WasReady() && !m.Available() && (m.downBy != nil || m.state.Visibility.CouldHaveObserved(m.downAt, sent))
}

// KnownUp reports whether the member is available, and the operator could know that when it sent a write.
// A member that is cut off is down, though its pod may go on saying ready for a while.
func (m *Member) KnownUp(sent time.Duration) bool {
	cutOff := m.state.Faults.Strikes(m, func(f trace.FaultTraits) bool { return f.CutsOff })
	return m.Available() && !cutOff && m.state.Visibility.CouldHaveObserved(m.upAt, sent)
}

// UnavailableSince is since when a member that is not available has been so.
func (m *Member) UnavailableSince() time.Duration {
	if m.Added == nil {
		return m.downAt
	}
	return max(m.downAt, m.Added.At)
}

// WasReady reports whether the member has ever been ready.
func (m *Member) WasReady() bool { return m.readyAt != nil }

// Pod is nil if the member has none.
func (m *Member) Pod() *corev1.Pod {
	return kube.Get[*corev1.Pod](&m.state.Objects.Main, kube.PodKind, m.state.Header.Namespace, m.Name)
}

// Object is the member's own API object; nil if it has none.
func (m *Member) Object() kube.Object {
	if object := m.state.Contract.Members.Object; object != nil {
		return m.state.Objects.Main.Get(object.Of(m.state.Header.Namespace, m.Name))
	}
	return nil
}

// LostObject reports whether the scenario deleted the member's object, and with it the proof that it never started.
func (m *Member) LostObject() bool {
	return slices.ContainsFunc(m.state.Period.Deleted, func(obj kube.Object) bool { return m.state.Members.Of(obj) == m })
}

// Claims are those of the member's claims that exist.
func (m *Member) Claims() (claims []*corev1.PersistentVolumeClaim) {
	s, set := m.state, m.Set()
	for i := 0; set != nil && i < len(set.templates); i++ {
		name := set.templates[i].Name + "-" + m.Name
		if c := kube.Get[*corev1.PersistentVolumeClaim](&s.Objects.Main, kube.ClaimKind, s.Header.Namespace, name); c != nil {
			claims = append(claims, c)
		}
	}
	return claims
}

// PodReady reports whether the member's pod is ready, though it may be terminating.
func (m *Member) PodReady() bool {
	pod := m.Pod()
	return pod != nil && kube.PodReady(pod)
}

// Available reports whether the member's pod is ready and not terminating.
func (m *Member) Available() bool { return isAvailable(m.Pod()) }

func isAvailable(pod *corev1.Pod) bool {
	return pod != nil && kube.PodReady(pod) && !kube.Terminating(pod)
}

func (m *Member) askToLeave(e *trace.Event) {
	if m.Removal == nil && m.Identity != nil {
		m.Identity.decommissionRequest = e
	}
	m.Removal = cmp.Or(m.Removal, e)
}

func (m *Member) scaleAway(e *trace.Event) {
	if m.Removal = cmp.Or(m.Removal, e); m.Identity != nil {
		m.Identity.ScaledAway = e
	}
}

// add gives the ordinal to a new member. What is left of the last one may still be cleared away.
func (m *Member) add(e *trace.Event) {
	if m.Removal != nil {
		m.release(true)
	}
	m.Added, m.Removal = e, nil
	if !m.Available() {
		m.readyAt = nil
	}
	if m.Pod() == nil {
		m.Identity = nil
	}
}

func (m *Member) release(withClaims bool) {
	released := m.state.Period.Released
	for _, claim := range m.Claims() {
		if withClaims {
			released.Insert(claim.UID)
		}
	}
	if object := m.Object(); object != nil {
		released.Insert(object.GetUID())
	}
	if pod := m.Pod(); pod != nil {
		released.Insert(pod.UID)
	}
}
