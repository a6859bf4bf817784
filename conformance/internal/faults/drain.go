package faults

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// A refused eviction is asked for again when a budget changes, and else after these pauses. The first is kubectl's.
const (
	virtualRetry = 5 * time.Second
	realRetry    = 500 * time.Millisecond
)

// drain cordons the nodes of some members, evicts their pods, and uncordons each node once it is empty.
type drain struct {
	in    *Injector
	fault *fault
	facts *model.Fault
	// shared has the nodes on which a pod that was evicted may have to come back while others still wait to go.
	shared, cordoned sets.Set[string]
	granted          sets.Set[types.UID]
	// due says that a round has been asked for, and evicts that the round is to try the evictions again.
	due, evicts bool
}

// Drain starts a drain, which goes on beside the scenario's next steps until its pods have gone.
func (in *Injector) Drain(step scenarios.Step) error {
	l := in.loop
	f := in.arm(step, 0, func(f *trace.Fault) {
		if f.Member == nil && step.Drain.Group != "" {
			f.Group = l.State.Members.Address(step.Drain.Group, 0, 0).Group.Name
		}
	})
	l.Drain()
	all := l.State.Faults.All
	d := &drain{
		in: in, fault: f, facts: all[slices.IndexFunc(all, func(known *model.Fault) bool { return known.ID == f.ID })],
		shared: sets.New[string](), cordoned: sets.New[string](), granted: sets.New[types.UID](), evicts: true,
	}
	seen := sets.New[string]()
	for _, pod := range l.State.Undrained(d.facts) {
		if in.fire(f); seen.Has(pod.Spec.NodeName) || l.State.Header.RealNodes {
			d.shared.Insert(pod.Spec.NodeName)
		}
		seen.Insert(pod.Spec.NodeName)
	}
	f.observe = d.observe
	d.retryLater()
	return d.round()
}

func (d *drain) isOver() bool { return !slices.Contains(d.in.active, d.fault) }

func (d *drain) observe(e *trace.Event) {
	if e.Change == nil || e.Cluster != trace.Main {
		return
	}
	switch obj := e.Change.Object.(type) {
	case *policyv1.PodDisruptionBudget:
		d.evicts = d.evicts || obj.Status.DisruptionsAllowed > 0
	case *corev1.Pod:
	default:
		return
	}
	if !d.due {
		d.due = true
		d.in.loop.Soon(d.round)
	}
}

func (d *drain) retryLater() {
	pause := realRetry
	if d.in.loop.Engine.IsVirtual() {
		pause = virtualRetry
	}
	d.in.loop.After(pause, func() error {
		if d.evicts = true; !d.isOver() {
			d.retryLater()
		}
		return d.round()
	})
}

func (d *drain) round() error {
	if d.due = false; d.isOver() {
		return nil
	}
	l := d.in.loop
	left := l.State.Undrained(d.facts)
	switch err := d.cordon(left); {
	case apierrors.IsServiceUnavailable(err):
		return nil
	case err != nil:
		return err
	case len(left) == 0:
		return d.in.end(d.fault)
	case !d.evicts:
		return nil
	}
	d.evicts = false
	for _, pod := range left {
		// A budget refuses with 429, two budgets with 500, and the operator's webhook as it likes. All mean "not now".
		if !kube.Terminating(pod) && !d.granted.Has(pod.UID) && l.API.Evict(l.Ctx, pod) == nil {
			d.granted.Insert(pod.UID)
		}
	}
	return nil
}

// cordon closes the nodes of those pods, and opens the others.
// A shared node stays open while a member waits for a node, or the budget would hold the drain up for a lack of room
// that is not the operator's doing.
func (d *drain) cordon(left []*corev1.Pod) error {
	l, wanted := d.in.loop, map[string]bool{}
	waiting := len(d.shared) > 0 &&
		l.State.Members.Find(func(m *model.Member) bool { return m.Pod() != nil && m.Pod().Spec.NodeName == "" }) != nil
	for node := range d.cordoned {
		wanted[node] = false
	}
	for _, pod := range left {
		wanted[pod.Spec.NodeName] = !waiting || !d.shared.Has(pod.Spec.NodeName)
	}
	for _, node := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[node] == d.cordoned.Has(node) {
			continue
		}
		if err := l.Session.Cordon(l.Ctx, node, wanted[node]); err != nil {
			return err
		}
		if d.cordoned.Delete(node); wanted[node] {
			d.cordoned.Insert(node)
		}
	}
	return nil
}
