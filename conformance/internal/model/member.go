package model

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Member is one ordinal of one StatefulSet.
type Member struct {
	// Name is its pod's.
	Name    string
	Ordinal int
	// Added is the write that last gave it a place, and Removal the one that began to take it away; nil if none has.
	Added, Removal *trace.Event
	// Life is what its volume remembers; nil before it has started.
	Life *Life
	// Lasted says that it was wanted until the resource was deleted, so scaling it away is part of the teardown.
	Lasted bool

	world *World
	set   string
	// readyAt is when it was first ready, and upAt when it last became available.
	readyAt *time.Duration
	upAt    time.Duration
	// downAt is when it last became unavailable, and downBy the operator's write that made it so.
	downAt time.Duration
	downBy *trace.Event
}

func (w *World) member(pod string) *Member {
	m := w.members[pod]
	if m == nil {
		m = &Member{Name: pod, world: w}
		if set, ordinal, ok := kube.SplitOrdinal(pod); ok {
			m.set, m.Ordinal = set, ordinal
		}
		w.members[pod] = m
	}
	return m
}

// MemberIn returns the member whose pod has that name; nil if no set of the resource's would make such a pod.
func (w *World) MemberIn(pod string) *Member {
	if set, _, ok := kube.SplitOrdinal(pod); !ok || w.sets[set] == nil {
		return nil
	}
	return w.member(pod)
}

// MemberOf returns the member whose pod, claim or own object obj is; or nil.
func (w *World) MemberOf(obj kube.Object) *Member {
	switch obj.(type) {
	case *corev1.Pod:
		return w.MemberIn(obj.GetName())
	case *corev1.PersistentVolumeClaim:
		for _, set := range w.Sets() {
			for i := range set.templates {
				pod, ok := strings.CutPrefix(obj.GetName(), set.templates[i].Name+"-")
				if name, _, _ := kube.SplitOrdinal(pod); ok && name == set.Name {
					return w.MemberIn(pod)
				}
			}
		}
	}
	if pod, ok := w.Members.Object.PodOf(obj); ok {
		return w.MemberIn(pod)
	}
	return nil
}

// Everyone returns the members that the sets ask for or once did, in order.
func (w *World) Everyone() []*Member {
	all := make([]*Member, 0, len(w.members))
	for _, m := range w.members {
		if m.Set() != nil {
			all = append(all, m)
		}
	}
	slices.SortFunc(all, func(a, b *Member) int { return cmp.Or(cmp.Compare(a.set, b.set), cmp.Compare(a.Ordinal, b.Ordinal)) })
	return all
}

// At returns the member that a scenario means by an ordinal; nil if there is no set yet.
func (w *World) At(ordinal int) *Member {
	if sets := w.Sets(); len(sets) > 0 {
		return w.member(kube.PodName(sets[0].Name, ordinal))
	}
	return nil
}

// InService is how many members have a place and are not being removed.
func (w *World) InService() int {
	n := 0
	for _, m := range w.members {
		if m.InRange() && m.Removal == nil {
			n++
		}
	}
	return n
}

// Set is its StatefulSet.
func (m *Member) Set() *Set { return m.world.sets[m.set] }

// InRange reports whether its set asks for it.
func (m *Member) InRange() bool {
	set := m.Set()
	return set != nil && set.First <= m.Ordinal && m.Ordinal < set.End
}

// Rank is how many members come before it: it is wanted while the spec asks for more than that.
// Among several sets the operator may choose who goes, so there each member counts as the last.
func (m *Member) Rank() int {
	if len(m.world.sets) > 1 {
		return m.world.InService() - 1
	}
	if set := m.Set(); set != nil {
		return m.Ordinal - set.First
	}
	return m.Ordinal
}

// KnownWanted reports whether it is wanted, and the operator could know that when it sent a write.
func (m *Member) KnownWanted(sent time.Duration) bool {
	wanted, since := m.world.WantedSince(m.Rank())
	// Adding it shows that the operator saw the wish, unless it may have been acting on an earlier one.
	actedOnIt := m.Added != nil && !slices.ContainsFunc(m.world.resource.sizes, func(s size) bool { return s.since < since && s.n > m.Rank() })
	return wanted && (actedOnIt || m.world.Sight.Knew(since, sent))
}

// KnownToServe reports whether it is in the database, and the operator could know that when it sent a write.
func (m *Member) KnownToServe(sent time.Duration) bool {
	return m.Life.Serves() && m.readyAt != nil && m.world.Sight.Knew(max(*m.Life.Joined, *m.readyAt), sent)
}

// KnownDown reports whether it was ready once and is not now, and the operator could know that when it sent a write.
func (m *Member) KnownDown(sent time.Duration) bool {
	return m.readyAt != nil && !m.Available() && (m.downBy != nil || m.world.Sight.Knew(m.downAt, sent))
}

// KnownUp reports whether it is available, and the operator could know that when it sent a write.
// One that is cut off is down, though its pod may go on saying ready for a while.
func (m *Member) KnownUp(sent time.Duration) bool {
	cutOff := m.world.strikes(m, "partition") || m.world.strikes(m, "lose-node")
	return m.Available() && !cutOff && m.world.Sight.Knew(m.upAt, sent)
}

// UnavailableSince is since when a member that is not available has been so.
func (m *Member) UnavailableSince() time.Duration {
	if m.Added == nil {
		return m.downAt
	}
	return max(m.downAt, m.Added.At)
}

// WasReady reports whether it has ever been ready.
func (m *Member) WasReady() bool { return m.readyAt != nil }

// Pod is nil if there is none.
func (m *Member) Pod() *corev1.Pod {
	return kube.Get[*corev1.Pod](&m.world.Main, kube.PodKind, m.world.Header.Namespace, m.Name)
}

// Object is its own API object; nil if there is none.
func (m *Member) Object() kube.Object {
	if m.world.Members.Object == nil {
		return nil
	}
	return m.world.Main.Get(m.world.Members.Object.Of(m.world.Header.Namespace, m.Name))
}

// Claims are those of its claims that exist.
func (m *Member) Claims() []*corev1.PersistentVolumeClaim {
	var claims []*corev1.PersistentVolumeClaim
	if set := m.Set(); set != nil {
		for i := range set.templates {
			if claim := m.claim(set.templates[i].Name); claim != nil {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

func (m *Member) claim(template string) *corev1.PersistentVolumeClaim {
	return kube.Get[*corev1.PersistentVolumeClaim](&m.world.Main, kube.ClaimKind, m.world.Header.Namespace, template+"-"+m.Name)
}

// Available reports whether its pod is ready and not terminating.
func (m *Member) Available() bool { return isAvailable(m.Pod()) }

func isAvailable(pod *corev1.Pod) bool {
	return pod != nil && kube.PodReady(pod) && !kube.Terminating(pod)
}

func (m *Member) scaleAway(e *trace.Event) {
	if m.Removal == nil {
		m.Removal = e
	}
	if m.Life != nil {
		m.Life.ScaledAway = e
	}
}

// AsksToLeave returns the member that a call, or a change which has not been applied yet, asks to leave; or nil.
func (w *World) AsksToLeave(e *trace.Event) *Member {
	if c := e.Call; c != nil && c.Arrived() {
		if does, _ := w.Members.Effect(c.Method, c.Path); does == member.Leave {
			return w.MemberIn(c.Pod)
		}
	}
	if e.Change == nil || e.Cluster != trace.Main || e.Change.Type == watch.Deleted {
		return nil
	}
	pod, ok := w.Members.Object.PodOf(e.Change.Object)
	if !ok || !w.holds(w.Members.AsksToLeave(e.Change.Object)) || w.holds(w.Members.AsksToLeave(w.Before(e))) {
		return nil
	}
	return w.MemberIn(pod)
}

func (w *World) applyPod(e *trace.Event, pod *corev1.Pod) {
	if _, _, ok := kube.SplitOrdinal(pod.Name); !ok {
		return
	}
	m := w.member(pod.Name)
	switch was, is := m.Available(), e.Change.Type != watch.Deleted && isAvailable(pod); {
	case is && !was:
		m.upAt = e.At
		if m.readyAt == nil {
			m.readyAt = &e.At
		}
	case was && !is:
		m.downAt = e.At
		_, m.downBy = w.TakesDown(e)
	}
}
