package model

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Member is one place in a group: an ordinal of a StatefulSet, or a bare Pod and the pods that take over its claims.
type Member struct {
	// Name is its latest pod's.
	Name string
	// Ordinal is 0 for a member that is in no StatefulSet.
	Ordinal int
	// Added is the write that last gave it a place, and Removal the write that began to take it away; nil if none has.
	Added, Removal *trace.Event
	// Identity is what its volume remembers; nil before it has started.
	Identity *Identity
	// Lasted says that it was wanted until the resource was deleted, so scaling it away is part of the teardown.
	Lasted bool
	// Replaced says that its removal made room for another member, and was no shrink.
	Replaced bool
	// SettledPod is its pod at the last settle; nil if it had none.
	SettledPod *corev1.Pod

	state *State
	set   string
	// serial orders the members by their appearance, and index is Index in a group that is counted.
	serial, index int
	// claims are the names of those that its latest pod has to itself.
	claims    []string
	suspended *suspension

	// bare says that no StatefulSet makes its pod. The next fields are only for such a member.
	bare, placed bool
	group        *Group
	podUID       types.UID
	containers   []string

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
	// ScaledAway is the write that took its place away.
	ScaledAway *trace.Event
	// Unconfirmed says that a real member may have left since it was last seen in the database.
	Unconfirmed bool
	// Overdue says that its volume should have been deleted by now.
	Overdue bool
	// decommissionRequest is the write that last asked it to leave, and removal the write that it began to leave for.
	decommissionRequest, removal *trace.Event
}

// Serves reports whether the identity has joined and has not left.
func (id *Identity) Serves() bool { return id != nil && id.Joined != nil && id.Act != trace.Left }

// Set is the member's StatefulSet; nil if it has none.
func (m *Member) Set() *Set { return m.state.Members.sets[m.set] }

// Group is the group that the member is counted in.
func (m *Member) Group() *Group {
	if set := m.Set(); set != nil {
		return set.group
	}
	return m.group
}

// InRange reports whether the member has a place: its set asks for it, or its bare Pod runs or is expected back.
func (m *Member) InRange() bool {
	if set := m.Set(); set != nil {
		return set.First <= m.Ordinal && m.Ordinal < set.End
	}
	return m.placed
}

// InService reports whether the member has a place, and is not being removed.
func (m *Member) InService() bool { return m.InRange() && m.Removal == nil }

// isVacant reports whether the member needs the operator to make its StatefulSet or its bare Pod again.
func (m *Member) isVacant() bool {
	if set := m.Set(); set != nil {
		return set.Deletion != nil
	}
	pod := m.Pod()
	return pod == nil || kube.Terminating(pod) || kube.PodFinished(pod)
}

// Rank is how many members of its group come before this one. In a group that is counted, each is taken as the last.
func (m *Member) Rank() int {
	if g := m.Group(); g.Counted() {
		return g.Count((*Member).InService) - 1
	}
	return m.Index()
}

// Wanted reports whether the member is within its group's desired size.
func (m *Member) Wanted() bool { return m.Rank() < m.Group().Desired.Size() }

// KnownWanted reports whether the member is wanted, and the operator could know that when it sent a write.
func (m *Member) KnownWanted(sent time.Duration) bool { return m.KnownWantedWith(0, sent) }

// KnownWantedWith is KnownWanted as if a group that is counted had so many more members, or fewer.
func (m *Member) KnownWantedWith(more int, sent time.Duration) bool {
	g, rank := m.Group(), m.Rank()
	if g.Counted() && !m.WasReady() && !m.Identity.Serves() {
		// The operator may swap a member that holds nothing yet for another.
		return false
	}
	if g.Counted() {
		// A member that seems to have been removed may only be restarting.
		returning := g.Count(func(other *Member) bool { return other.suspended != nil && other.suspended.removal == nil })
		return g.Desired.KnownToWant(max(0, rank+returning+more+g.overtaken()), sent)
	}
	wanted, since := g.Desired.Wants(rank)
	// Adding the member shows that the operator saw the spec, unless it may have been acting on an earlier one.
	actedOnIt := m.Added != nil && !g.Desired.WantedBefore(rank, since)
	return wanted && (actedOnIt || m.state.Visibility.CouldHaveObserved(since, sent))
}

// MayBeReplaced reports whether the operator may give up on the member, and make another in its place: the group is
// counted, and the member is down, though not by the operator's own doing. The grace plays no part, since it is there
// to excuse a slow operator and not to hold back a quick one.
func (m *Member) MayBeReplaced() bool {
	return m.Group().Counted() && m.downBy == nil && m.WasReady() && (!m.Available() || m.isCutOff())
}

// KnownToServe reports whether the member is in the database, and the operator could know that when it sent a write.
func (m *Member) KnownToServe(sent time.Duration) bool {
	return m.Identity.Serves() && !m.Identity.Unconfirmed && m.WasReady() &&
		m.state.Visibility.CouldHaveObserved(max(*m.Identity.Joined, *m.readyAt), sent)
}

// KnownDown reports whether the member was ready once and is not now, and the operator could know that.
func (m *Member) KnownDown(sent time.Duration) bool {
	return m.WasReady() && !m.Available() && (m.downBy != nil || m.state.Visibility.CouldHaveObserved(m.downAt, sent))
}

// KnownUp reports whether the member is available, and the operator could know that when it sent a write.
func (m *Member) KnownUp(sent time.Duration) bool {
	return m.Available() && !m.isCutOff() && m.state.Visibility.CouldHaveObserved(m.upAt, sent)
}

// isCutOff reports whether a fault has the member down, though its pod may go on saying ready for a while.
func (m *Member) isCutOff() bool {
	return m.state.Faults.Strikes(m, func(f trace.FaultTraits) bool { return f.CutsOff })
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

// ClaimNames are those of the claims that the member has to itself, whether they exist or not.
func (m *Member) ClaimNames() (names []string) {
	set := m.Set()
	for i := 0; set != nil && i < len(set.templates); i++ {
		names = append(names, set.templates[i].Name+"-"+m.Name)
	}
	if g := m.Group(); len(names) == 0 && g != nil && g.Counted() {
		return m.claims
	}
	return names
}

// Claims are those of the member's claims that exist.
func (m *Member) Claims() (claims []*corev1.PersistentVolumeClaim) {
	s := m.state
	for _, name := range m.ClaimNames() {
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
