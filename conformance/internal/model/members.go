package model

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Members finds the members of the resource among the objects.
type Members struct {
	// Sets are the resource's StatefulSets, by name.
	Sets []*Set

	state *State
	byPod map[string]*Member
	// sorted caches All; nil once a member or a set has come or gone.
	sorted     []*Member
	identities map[string]*Identity
	// booted holds the pods in which a member's process has started.
	booted sets.Set[types.UID]
}

func newMembers(s *State) Members {
	return Members{state: s, byPod: map[string]*Member{}, identities: map[string]*Identity{},
		booted: sets.New[types.UID]()}
}

func (ms *Members) get(pod string) *Member {
	m := ms.byPod[pod]
	if m == nil {
		m = &Member{Name: pod, state: ms.state}
		if set, ordinal, ok := kube.SplitOrdinal(pod); ok {
			m.set, m.Ordinal = set, ordinal
		}
		ms.byPod[pod], ms.sorted = m, nil
	}
	return m
}

// InPod returns the member whose pod has that name; nil if no set of the resource's would make such a pod.
func (ms *Members) InPod(pod string) *Member {
	if set, _, ok := kube.SplitOrdinal(pod); !ok || ms.set(set) == nil {
		return nil
	}
	return ms.get(pod)
}

// Of returns the member whose pod, claim or own object obj is; or nil.
func (ms *Members) Of(obj kube.Object) *Member {
	switch obj.(type) {
	case *corev1.Pod:
		return ms.InPod(obj.GetName())
	case *corev1.PersistentVolumeClaim:
		for _, set := range ms.Sets {
			for i := range set.templates {
				pod, ok := strings.CutPrefix(obj.GetName(), set.templates[i].Name+"-")
				if name, _, _ := kube.SplitOrdinal(pod); ok && name == set.Name {
					return ms.InPod(pod)
				}
			}
		}
	}
	if pod, ok := ms.state.Contract.Members.Object.PodOf(obj); ok {
		return ms.InPod(pod)
	}
	return nil
}

// NamedIn returns the member after whose pod an object is named, such as its own Service; or nil.
// Kubernetes has no other link between the two.
func (ms *Members) NamedIn(obj kube.Object) *Member {
	return ms.Find(func(m *Member) bool { return strings.Contains(obj.GetName()+"-", m.Name+"-") })
}

// At returns the member that a scenario means by an ordinal; nil if there is no set yet.
func (ms *Members) At(ordinal int) *Member {
	if len(ms.Sets) == 0 {
		return nil
	}
	return ms.get(kube.PodName(ms.Sets[0].Name, ordinal))
}

// All returns the members that the sets ask for or once did, in order. The caller must not change the list.
func (ms *Members) All() []*Member {
	if ms.sorted == nil {
		ms.sorted = slices.DeleteFunc(slices.Collect(maps.Values(ms.byPod)), func(m *Member) bool { return m.Set() == nil })
		slices.SortFunc(ms.sorted, func(a, b *Member) int { return cmp.Or(cmp.Compare(a.set, b.set), a.Ordinal-b.Ordinal) })
	}
	return ms.sorted
}

// Find returns the first member that passes a test; or nil.
func (ms *Members) Find(test func(*Member) bool) *Member {
	if i := slices.IndexFunc(ms.All(), test); i >= 0 {
		return ms.sorted[i]
	}
	return nil
}

// Count is how many members pass a test.
func (ms *Members) Count(test func(*Member) bool) (n int) {
	for _, m := range ms.All() {
		if test(m) {
			n++
		}
	}
	return n
}

// ReadyCount is how many members that may be wanted have a ready pod.
func (ms *Members) ReadyCount() int {
	return ms.Count(func(m *Member) bool { return (len(ms.Sets) > 1 || m.Wanted()) && m.PodReady() })
}

// Identity returns what the volume with that ID remembers; nil if the volume is new.
func (ms *Members) Identity(id string) *Identity { return ms.identities[id] }

// Identities yields what each volume has remembered.
func (ms *Members) Identities() iter.Seq[*Identity] { return maps.Values(ms.identities) }

func (ms *Members) applyAct(e *trace.Event) {
	event, m := e.Member, ms.get(e.Member.Pod)
	if ms.identities[event.ID] == nil {
		ms.identities[event.ID] = &Identity{}
	}
	id := ms.identities[event.ID]
	m.Identity, id.Database = id, event.Database
	if event.Act == trace.Leaving && id.removal == nil {
		id.removal = cmp.Or(m.Removal, id.decommissionRequest)
	}
	// Leaving cannot be undone: the removal goes on if the ordinal is given back to the same volume.
	m.Removal = cmp.Or(m.Removal, id.removal)
	switch event.Act {
	case trace.Booted:
		ms.booted.Insert(event.PodUID)
		return
	case trace.Joined, trace.Founded:
		id.Joined = &e.At
	}
	id.Act = event.Act
}

func (ms *Members) applyPod(t Transition, pod *corev1.Pod) {
	if _, _, ok := kube.SplitOrdinal(pod.Name); !ok {
		return
	}
	m := ms.get(pod.Name)
	switch was, is := m.Available(), t.Change.Type != watch.Deleted && isAvailable(pod); {
	case is && !was:
		m.upAt, m.readyAt = t.At, cmp.Or(m.readyAt, &t.At)
	case was && !is:
		m.downAt = t.At
		_, m.downBy = t.TakesDown()
	}
}

func (ms *Members) settle() {
	for _, set := range ms.Sets {
		if set.Object != nil {
			ms.state.Period.Revisions[set.Name] = set.Object.Status.UpdateRevision
		}
	}
	for _, m := range ms.byPod {
		if m.InRange() {
			m.Removal = nil
		} else if m.Identity != nil && ms.state.Contract.Volumes.Scaled == contract.Delete {
			m.Identity.Overdue = true
		}
	}
}

// forgetResource drops the members of a deleted resource, unless it left them as orphans.
func (ms *Members) forgetResource(orphaned bool) {
	for _, m := range ms.byPod {
		m.Lasted = false
	}
	if orphaned {
		return
	}
	deletesVolumes := ms.state.Contract.Volumes.Deleted == contract.Delete
	for _, id := range ms.identities {
		id.Overdue = id.Overdue || deletesVolumes
	}
	for _, m := range ms.byPod {
		m.release(deletesVolumes)
	}
	ms.Sets, ms.byPod, ms.sorted = nil, map[string]*Member{}, nil
}
