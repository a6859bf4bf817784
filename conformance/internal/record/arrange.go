package record

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// slack is how long after its answer the change of a write that names no version is still looked for.
const slack = 2 * time.Second

// place is where an event goes: by time, and then by arrival.
type place struct {
	at      time.Duration
	arrival int
}

func (p place) compare(q place) int {
	return cmp.Or(cmp.Compare(p.at, q.at), cmp.Compare(p.arrival, q.arrival))
}

type placed struct {
	trace.Event
	place place
	// accepts says that the change is the acceptance of a delete.
	accepts bool
}

// arrange names the author of each change and orders the events. The changes of
// one cluster go by resourceVersion. Each is dated by the first sign of it, or of
// a later one; that is never before it happened, so no effect precedes its cause.
func arrange(t *trace.Trace, simulation []trace.Event) {
	var all []*placed
	changes := map[string][]*placed{}
	writes := slices.Clone(simulation)
	for i, e := range t.Events {
		p := &placed{Event: e, place: place{at: e.At, arrival: i}}
		if e.Change == nil {
			all = append(all, p)
		} else {
			p.Change = &trace.Change{Type: e.Change.Type, Object: e.Change.Object}
			changes[e.Cluster] = append(changes[e.Cluster], p)
		}
		if e.Request != nil && e.Request.Writes() && (e.Request.Code < 300 && e.Request.Code > 0 || e.Request.UID != "" && e.Request.Injected) {
			writes = append(writes, e)
		}
	}
	// Where two writes fit one change, the operator gets the benefit of the doubt.
	slices.SortStableFunc(writes, func(a, b trace.Event) int { return cmp.Compare(isOperator(a), isOperator(b)) })

	for cluster, list := range changes {
		slices.SortStableFunc(list, func(a, b *placed) int {
			return cmp.Compare(kube.Revision(a.Change.Object), kube.Revision(b.Change.Object))
		})
		index := newIndex(list)
		for _, write := range writes {
			if write.Cluster == cluster {
				index.credit(write)
			}
		}
		for i := len(list) - 2; i >= 0; i-- {
			if next := list[i+1].place; next.compare(list[i].place) < 0 {
				list[i].place = next
			}
		}
		all = append(all, list...)
	}
	slices.SortStableFunc(all, func(a, b *placed) int { return a.place.compare(b.place) })
	for i, p := range all {
		p.At = p.place.at
		t.Events[i] = p.Event
	}
}

func isOperator(e trace.Event) int {
	if e.Actor == trace.ByOperator {
		return 1
	}
	return 0
}

type version struct {
	uid             types.UID
	resourceVersion string
}

// index finds the changes that a write may have made.
type index struct {
	byVersion map[version]*placed
	// ends holds each object's accepted delete and its disappearance, which may be one change.
	ends map[types.UID][]*placed
	// byResource holds the accepted deletes, by the plural of their kind.
	byResource map[string][]*placed
}

func newIndex(changes []*placed) index {
	x := index{byVersion: map[version]*placed{}, ends: map[types.UID][]*placed{}, byResource: map[string][]*placed{}}
	for _, p := range changes {
		obj := p.Change.Object
		uid, gone := obj.GetUID(), p.Change.Type == watch.Deleted
		x.byVersion[version{uid, obj.GetResourceVersion()}] = p
		p.accepts = len(x.ends[uid]) == 0 && (gone || kube.Terminating(obj))
		if p.accepts || gone {
			x.ends[uid] = append(x.ends[uid], p)
		}
		if resource := plural(kube.KindOf(obj)); p.accepts {
			x.byResource[resource] = append(x.byResource[resource], p)
		}
	}
	return x
}

func (x index) credit(write trace.Event) {
	r := write.Request
	// A write that changed nothing is answered with a version that somebody else made before it was sent.
	claim := func(p *placed, sure bool) bool {
		if p == nil || p.Actor != "" || p.At < r.Sent || !sure && p.At > write.At+slack {
			return false
		}
		p.Actor, p.Change.Verb, p.Change.Sent = write.Actor, r.Verb, r.Sent
		if sure {
			p.place.at = min(p.place.at, write.At)
		}
		return true
	}
	deletes := r.Verb == "delete" || r.Verb == "deletecollection" || r.Subresource == "eviction"
	ends := x.ends[r.UID]
	switch {
	case deletes && r.UID != "":
		for _, p := range ends {
			if claim(p, p.accepts) {
				return
			}
		}
	case deletes:
		for _, p := range x.byResource[r.Resource] {
			if (r.Name == "" || r.Name == p.Change.Object.GetName()) && claim(p, false) && r.Name != "" {
				return
			}
		}
	case claim(x.byVersion[version{r.UID, r.ResourceVersion}], true):
	case len(ends) == 2:
		// An update that takes off the last finalizer is not always answered with the version of the disappearance.
		claim(ends[1], false)
	}
}
