package model

import (
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// So many writes without effect, to one object in so short a time, are a hot loop and not a poll.
const (
	hotWrites = 18
	hotWithin = 2 * time.Second
)

// storesNothing lists the subresources at which a POST is a conversation, and no write.
var storesNothing = []string{"exec", "attach", "portforward", "proxy", "token"}

// Writes follows the operator's requests to change something, housekeeping aside.
type Writes struct {
	// Attempts are the writes since the last settle, or since the scenario last acted.
	// Work leaves out those that only recur and change nothing.
	Attempts, Work WriteLog

	state *State
	// firstSeen is when each version of each object was first known to exist.
	firstSeen map[version]time.Duration
	// idle holds, for each object, the times of the latest writes without effect.
	idle map[objectKey][]time.Duration
	// habits holds the objects whose writes without effect did not keep the cluster from settling.
	habits sets.Set[objectKey]
	// heartbeats counts those of the members that no write of a status has answered yet. A hot loop outruns them.
	heartbeats int
	// stamped holds the objects whose last change only noted the resource's version on them.
	stamped map[types.UID]bool
}

type version struct{ cluster, resourceVersion string }

type objectKey struct{ group, resource, name string }

func keyOf(r *trace.Request) objectKey { return objectKey{r.Group, r.Resource, r.Name} }

// effect is what came of one of the operator's writes.
type effect struct {
	// attempt says that the target does not declare the write as routine.
	attempt bool
	// unchanged says that the write left its object as it was, and hot that such writes recur too fast to be a poll.
	unchanged, hot bool
}

func newWrites(s *State) Writes {
	return Writes{state: s, firstSeen: map[version]time.Duration{}, idle: map[objectKey][]time.Duration{},
		stamped: map[types.UID]bool{}}
}

func isWrite(e *trace.Event) bool {
	r := e.Request
	return r != nil && e.Actor == trace.ByOperator && r.Writes() && !r.IsHousekeeping() &&
		!slices.Contains(storesNothing, r.Subresource)
}

func (w *Writes) classify(e *trace.Event) effect {
	if !isWrite(e) {
		return effect{}
	}
	r, idle := e.Request, w.idle[keyOf(e.Request)]
	resync := w.state.Contract.StatusResync && r.Resource == w.state.Header.Resource.Plural
	unchanged := w.leftUnchanged(e)
	// In real time an answer may come before its change, and is then taken to be like the write before it.
	stamps := w.stamped[r.UID] && !unchanged
	return effect{
		attempt:   !stamps && (r.Subresource != "status" || !resync && w.heartbeats == 0),
		unchanged: unchanged,
		hot:       len(idle) >= hotWrites-1 && e.At-idle[len(idle)-(hotWrites-1)] <= hotWithin,
	}
}

func (w *Writes) leftUnchanged(e *trace.Event) bool {
	switch r := e.Request; {
	case r.Injected:
		return false
	case r.Denied, r.Verb == "create" && r.Code == http.StatusConflict, r.Code == http.StatusNotFound:
		return true
	case r.Verb == "deletecollection":
		// The answer does not say what went. If anything did, the change shows by itself.
		return r.Code == http.StatusOK
	default:
		at, seen := w.firstSeen[version{e.Cluster, r.ResourceVersion}]
		return r.Code == http.StatusOK && seen && at < r.Sent
	}
}

func (w *Writes) apply(t Transition) {
	if t.Settles() {
		w.habits = sets.KeySet(w.idle)
	}
	if t.Change != nil {
		w.see(t.Event, t.Change.Object.GetResourceVersion())
		if w.state.Contract.StatusResync {
			w.stamped[t.Change.Object.GetUID()] = isStamp(t.Before(), t.Change.Object, w.state.Resource.Object)
		}
		// During a run a change has no author yet, so each change of a member's object counts.
		if spec := &w.state.Contract.Members; spec.Heartbeat != nil && t.Change.Type == watch.Modified {
			if _, ok := spec.Object.PodOf(t.Change.Object); ok {
				members := w.state.Members.Count((*Member).InRange)
				w.heartbeats = min(w.heartbeats+1, members)
			}
		}
	}
	if !isWrite(t.Event) {
		return
	}
	if w.see(t.Event, t.Request.ResourceVersion); t.Request.Subresource == "status" {
		w.heartbeats = max(0, w.heartbeats-1)
	}
	if idle := w.idle[keyOf(t.Request)]; t.ChangesNothing() {
		w.idle[keyOf(t.Request)] = append(idle[max(0, len(idle)-hotWrites):], t.At)
	}
	if t.effect.attempt {
		w.Attempts.add(t.Event)
	}
	if t.IsWork() {
		w.Work.add(t.Event)
	}
}

// isStamp reports whether a change only copies the resource's version into labels or annotations. Operators do that to
// notice a stale view later, so each resync of the status brings such a write with it.
func isStamp(before, after, resource kube.Object) bool {
	if before == nil || resource == nil {
		return false
	}
	stamped, differs := kube.Copy(before), false
	stamp := func(old, now map[string]string) map[string]string {
		for key, value := range old {
			if now[key] != value && now[key] == resource.GetResourceVersion() {
				old[key], differs = now[key], true
			}
		}
		return old
	}
	stamped.SetLabels(stamp(stamped.GetLabels(), after.GetLabels()))
	stamped.SetAnnotations(stamp(stamped.GetAnnotations(), after.GetAnnotations()))
	stamped.SetResourceVersion(after.GetResourceVersion())
	stamped.SetManagedFields(after.GetManagedFields())
	return differs && equality.Semantic.DeepEqual(stamped, after)
}

func (w *Writes) see(e *trace.Event, resourceVersion string) {
	if _, seen := w.firstSeen[version{e.Cluster, resourceVersion}]; !seen && resourceVersion != "" {
		w.firstSeen[version{e.Cluster, resourceVersion}] = e.At
	}
}

// IsHabit reports whether the cluster has settled in spite of such a write without effect.
func (w *Writes) IsHabit(r *trace.Request) bool { return w.habits.Has(keyOf(r)) }

func (w *Writes) forget() { w.Attempts, w.Work = WriteLog{}, WriteLog{} }

// WriteLog holds the times of some writes, by object.
type WriteLog struct {
	// Last is nil if there are none.
	Last     *trace.Event
	byObject map[objectKey][]time.Duration
}

func (l *WriteLog) add(e *trace.Event) {
	if l.byObject == nil {
		l.byObject = map[objectKey][]time.Duration{}
	}
	l.Last, l.byObject[keyOf(e.Request)] = e, append(l.To(e.Request), e.At)
}

// To returns the times of the writes to the object that a request names.
func (l *WriteLog) To(r *trace.Request) []time.Duration { return l.byObject[keyOf(r)] }

// ObjectsLike counts the objects of a request's resource that have been written to since some time.
func (l *WriteLog) ObjectsLike(r *trace.Request, since time.Duration) (n int) {
	for key, times := range l.byObject {
		if key.group == r.Group && key.resource == r.Resource && times[len(times)-1] >= since {
			n++
		}
	}
	return n
}

// Races reports whether the operator has just written to one object faster than any change of the spec calls for.
func (l *WriteLog) Races(now time.Duration) bool {
	const writes, within = 100, 10 * time.Second
	if l.Last == nil {
		return false
	}
	times := l.To(l.Last.Request)
	return len(times) >= writes && now-times[len(times)-writes] <= within
}
