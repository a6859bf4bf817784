package model

import (
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/sizefield"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Desired is the size that the scenario has asked of one group, and the sizes before it.
type Desired struct {
	// Refused says that the spec asks for a smaller size, which the operator is declared to turn down.
	Refused bool
	// Overwrite is the write that took the scenario's size out of the spec; nil while the spec has that size.
	Overwrite *trace.Event
	// InSpec is the size that stands in the spec, whoever wrote it.
	InSpec int
	// Max is the largest size since the last settle, and Steady says that there has been no other.
	Max    int
	Steady bool

	state *State
	spec  contract.Group
	// sizes has an entry for each change. The size is 0 once the resource is deleted.
	sizes []size
	// pending is the resourceVersion of a write of the scenario's that the watch has not shown yet; 0 if there is none.
	pending uint64
}

type size struct {
	since time.Duration
	n     int
}

// Size is the size that the scenario last asked for.
func (d *Desired) Size() int {
	if len(d.sizes) == 0 {
		return 0
	}
	return d.sizes[len(d.sizes)-1].n
}

// Wants reports whether the size is above rank, and since when the answer has been so.
func (d *Desired) Wants(rank int) (wanted bool, since time.Duration) {
	wanted = rank < d.Size()
	for _, s := range slices.Backward(d.sizes) {
		if rank < s.n != wanted {
			break
		}
		since = s.since
	}
	return wanted, since
}

// WantedBefore reports whether the size was above rank at some time before a moment.
func (d *Desired) WantedBefore(rank int, moment time.Duration) bool {
	return slices.ContainsFunc(d.sizes, func(s size) bool { return s.since < moment && s.n > rank })
}

// KnownToWant reports whether the size is above rank, and every spec that a write sent then may rest on says so.
func (d *Desired) KnownToWant(rank int, sent time.Duration) bool {
	wanted, since := d.Wants(rank)
	return wanted && (since == d.sizes[0].since || d.state.Visibility.CouldHaveObserved(since, sent))
}

// Holder names the object that has the size.
func (d *Desired) Holder() kube.Ref {
	if o := d.spec.Object; o != nil {
		kind := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
		return kube.Ref{Kind: kind, Namespace: d.state.Header.Namespace, Name: o.Name}
	}
	return d.state.Resource.Ref()
}

func (d *Desired) isHolder(obj kube.Object) bool {
	ref := d.Holder()
	return obj.GetName() == ref.Name && kube.KindOf(obj).GroupKind() == ref.Kind.GroupKind()
}

func (d *Desired) read() int {
	holder := d.state.Objects.Main.Get(d.Holder())
	if !d.state.Resource.Lives() || holder == nil || kube.Terminating(holder) {
		return 0
	}
	if n, ok := d.spec.Constant(); ok {
		return n
	}
	fields, _ := kube.Fields(holder) // it came from JSON
	return sizefield.Read(fields, d.spec.Replicas)
}

// applyRequest notes the scenario's writes, since during a run a change has no author yet.
func (d *Desired) applyRequest(e *trace.Event) {
	holder := d.state.Objects.Main.Get(d.Holder())
	switch revision, _ := strconv.ParseUint(e.Request.ResourceVersion, 10, 64); {
	case holder == nil || e.Request.UID != holder.GetUID():
	case revision > kube.Revision(holder):
		d.pending = revision
	case revision != 0 && d.state.Resource.resizing,
		d.Overwrite != nil && kube.Revision(d.Overwrite.Change.Object) == revision:
		// The watch was quicker than the answer, or the spec had that size already.
		d.adopt(e.At)
	}
}

// applyChange takes a change of the resource or of the holder. Whoever creates or deletes one of them sets the size.
func (d *Desired) applyChange(e *trace.Event, isNew bool) {
	s, obj, before := d.state, e.Change.Object, d.InSpec
	d.InSpec = d.read()
	byScenario := d.isHolder(obj) && (e.Actor == trace.ByScenario || d.pending != 0 && kube.Revision(obj) >= d.pending)
	if byScenario {
		d.pending = 0
	}
	isGone := kube.Terminating(obj) || s.Objects.Main.Gone(obj.GetUID())
	switch {
	case len(d.sizes) == 0 && !s.Resource.Is(obj):
	case isNew, isGone, byScenario && (d.InSpec != before || s.Resource.resizing):
		d.adopt(e.At)
	case d.InSpec == d.Size():
		d.Overwrite, d.Refused = nil, false
	case d.InSpec != before:
		d.Overwrite, d.Refused = e, false
	}
}

// adopt makes the size in the spec the desired one.
func (d *Desired) adopt(at time.Duration) {
	s, n := d.state, d.InSpec
	if d.Refused = s.Contract.RefusesShrink != nil && 0 < n && n < d.Size(); d.Refused {
		n = d.Size()
	}
	if len(d.sizes) == 0 || n != d.Size() {
		d.sizes, d.Steady = append(d.sizes, size{since: at, n: n}), false
	}
	s.Period.MaxSize += max(0, n-d.Max)
	d.Overwrite, d.Max, s.Resource.ready = nil, max(d.Max, n), nil
}
