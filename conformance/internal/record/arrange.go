package record

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// How long after its answer the change of a write that names no version is still looked for.
// The delete of a collection names no object either, so any delete that its selector matches would fit.
const (
	slack           = 2 * time.Second
	collectionSlack = 100 * time.Millisecond
)

// position is where an event goes: by time, and then by arrival.
type position struct {
	at      time.Duration
	arrival int
}

func (p position) compare(q position) int {
	return cmp.Or(cmp.Compare(p.at, q.at), cmp.Compare(p.arrival, q.arrival))
}

type positioned struct {
	trace.Event
	position position
	// accepts says that the change is the acceptance of a delete.
	accepts bool
}

// arrange names the author of each change and orders the events. The changes of
// one cluster go by resourceVersion. Each is dated by the first sign of it, or of
// a later one; that is never before it happened, so no effect precedes its cause.
func arrange(t *trace.Trace, simulation []trace.Event) {
	var all []*positioned
	changes := map[string][]*positioned{}
	writes := slices.Clone(simulation)
	for i, e := range t.Events {
		p := &positioned{Event: e, position: position{at: e.At, arrival: i}}
		if e.Change == nil {
			all = append(all, p)
		} else {
			p.Change = &trace.Change{Type: e.Change.Type, Object: e.Change.Object}
			changes[e.Cluster] = append(changes[e.Cluster], p)
		}
		if e.Request != nil && e.Request.Writes() &&
			(e.Request.Code < 300 && e.Request.Code > 0 || e.Request.UID != "" && e.Request.Injected) {
			writes = append(writes, e)
		}
	}
	// Where two writes fit one change, the operator gets the benefit of the doubt.
	slices.SortStableFunc(writes, func(a, b trace.Event) int { return cmp.Compare(isOperator(a), isOperator(b)) })

	for cluster, list := range changes {
		slices.SortStableFunc(list, func(a, b *positioned) int {
			return cmp.Compare(kube.Revision(a.Change.Object), kube.Revision(b.Change.Object))
		})
		index := newIndex(list)
		for _, write := range writes {
			if write.Cluster == cluster {
				index.credit(write)
			}
		}
		for i := len(list) - 2; i >= 0; i-- {
			if next := list[i+1].position; next.compare(list[i].position) < 0 {
				list[i].position = next
			}
		}
		all = append(all, list...)
	}
	slices.SortStableFunc(all, func(a, b *positioned) int { return a.position.compare(b.position) })
	for i, p := range all {
		p.At = p.position.at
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
	byVersion map[version]*positioned
	// ends holds each object's accepted delete and its disappearance, which may be one change.
	ends map[types.UID][]*positioned
	// byName holds the accepted deletes, each under its name and under its collection's.
	byName map[name][]*positioned
}

// name is that of an object, or without one, of a collection.
type name struct{ resource, object string }

func newIndex(changes []*positioned) index {
	x := index{byVersion: map[version]*positioned{}, ends: map[types.UID][]*positioned{}, byName: map[name][]*positioned{}}
	for _, p := range changes {
		obj := p.Change.Object
		uid, gone := obj.GetUID(), p.Change.Type == watch.Deleted
		x.byVersion[version{uid, obj.GetResourceVersion()}] = p
		p.accepts = len(x.ends[uid]) == 0 && (gone || kube.Terminating(obj))
		if p.accepts || gone {
			x.ends[uid] = append(x.ends[uid], p)
		}
		if p.accepts {
			resource := plural(kube.KindOf(obj))
			for _, key := range []name{{resource, obj.GetName()}, {resource, ""}} {
				x.byName[key] = append(x.byName[key], p)
			}
		}
	}
	return x
}

func (x index) credit(write trace.Event) {
	r := write.Request
	// A write that changed nothing is answered with a version that somebody else made before it was sent.
	claim := func(p *positioned, sure bool) bool {
		if p == nil || p.Actor != "" || p.At < r.Sent || !sure && p.At > write.At+slack {
			return false
		}
		p.Actor, p.Change.Verb, p.Change.Sent = write.Actor, r.Verb, r.Sent
		if sure {
			p.position.at = min(p.position.at, write.At)
		}
		return true
	}
	deletes := r.Verb == "delete" || r.Verb == "deletecollection" || r.Subresource == "eviction"
	ends, answered := x.ends[r.UID], x.byVersion[version{r.UID, r.ResourceVersion}]
	switch {
	case deletes && r.UID != "":
		for _, p := range ends {
			if claim(p, p.accepts) {
				return
			}
		}
	case deletes && r.Name != "":
		for _, p := range x.byName[name{r.Resource, r.Name}] {
			if claim(p, false) {
				return
			}
		}
	case deletes:
		selector, err := labels.Parse(r.LabelSelector)
		for _, p := range x.byName[name{resource: r.Resource}] {
			if err == nil && p.At <= write.At+collectionSlack &&
				selector.Matches(labels.Set(p.Change.Object.GetLabels())) {
				claim(p, false)
			}
		}
	case answered != nil && !answered.accepts && claim(answered, true): // only a delete starts a deletion
	case len(ends) == 2:
		// An update that takes off the last finalizer is not always answered with the version of the disappearance.
		claim(ends[1], false)
	}
}
