package invariants

import (
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/sim/trace"
)

// needlessRestarts finds the restarts that the changes since the last settle do not need. It is a part of
// no-unrequested-destruction.
type needlessRestarts struct {
	requests requests
	period   restartPeriod
}

// restartPeriod is what is remembered until the cluster next settles.
type restartPeriod struct {
	// restarts counts those of each member while it was healthy.
	restarts map[string]int
	// rollouts has the changes to each StatefulSet's pod template.
	rollouts map[string]*rollouts
	// reconfigured is the last change to a ConfigMap or a Secret; nil if there is none.
	reconfigured *trace.Event
	faulted      bool
	// remade says that a StatefulSet was created, which may replace one with another template or other claims.
	remade bool
}

type rollouts struct {
	at []time.Duration
	// deep says that one changed more than labels and annotations.
	deep bool
}

func (n *needlessRestarts) check(s *model.State, e Event) *Violation {
	defer n.observe(s, e)
	// The steps of a bootstrap are the operator's own affair, and so is the repair of a deleted child.
	if e.Change == nil || s.Header.Format == 1 || !s.Period.Settled || len(n.requests.all) == 0 ||
		len(s.Period.Deleted) > 0 {
		return nil
	}
	m, write := e.TakesDown()
	if m == nil || !m.Available() || m.IsDrained() || n.period.faulted && !m.KnownUp(e.At) || !m.KnownWanted(e.At) ||
		s.Resource.MayHaveSeenZero(e.At) {
		return nil
	}
	if n.period.restarts == nil {
		n.period.restarts = map[string]int{}
	}
	if n.period.restarts[m.Name]++; n.period.restarts[m.Name] > len(n.requests.all) {
		return blame(write, "restarted-twice", "%s was restarted more often than the spec was changed.", m.Name)
	}
	if m.Set() == nil || m.Set().Object == nil || n.period.remade {
		return nil
	}
	set, pod := m.Set().Object, m.Pod()
	switch changes := n.period.rollouts[set.Name]; {
	case n.mayNeedUnseen(s, pod, changes):
	case n.isUpToDate(s, pod, set, changes):
		return blame(write, "restarted-up-to-date", "%s was restarted, though it was healthy and up to date.", m.Name)
	case changes != nil && !changes.deep && !n.requests.any(false) && n.period.reconfigured == nil &&
		!readsOwnMetadata(pod):
		return blame(write, "restarted-for-size",
			"%s was restarted for a new size, though only labels or annotations of its template had changed.", m.Name)
	}
	return nil
}

// mayNeedUnseen reports whether a pod may need a restart that its template does not show: the operator has changed
// what it reads, or has left the template alone after a change such as a larger volume or a request to restart.
func (n *needlessRestarts) mayNeedUnseen(s *model.State, pod *corev1.Pod, changes *rollouts) bool {
	if last := n.period.reconfigured; last != nil && s.Objects.BornAt(pod) <= last.At+s.Contract.Timeouts.Grace {
		return true
	}
	for i, asked := range n.requests.all {
		answers := func(at time.Duration) bool {
			return at >= asked.at && (i+1 == len(n.requests.all) || at < n.requests.all[i+1].at)
		}
		if !asked.resizes && (changes == nil || !slices.ContainsFunc(changes.at, answers)) {
			return true
		}
	}
	return false
}

// isUpToDate reports whether a pod has the newest template, and the operator could know that.
func (n *needlessRestarts) isUpToDate(
	s *model.State, pod *corev1.Pod, set *appsv1.StatefulSet, changes *rollouts,
) bool {
	if set.Status.ObservedGeneration < set.Generation ||
		pod.Labels[appsv1.ControllerRevisionHashLabelKey] != set.Status.UpdateRevision {
		return false
	}
	if changes == nil {
		return true
	}
	last := changes.at[len(changes.at)-1]
	return s.Objects.BornAt(pod) > last || !n.period.faulted && s.Visibility.CouldHaveObserved(last, s.Now)
}

// readsOwnMetadata reports whether a pod may be configured through its annotations or labels, by the downward API.
func readsOwnMetadata(pod *corev1.Pod) bool {
	isMetadata := func(field *corev1.ObjectFieldSelector) bool {
		return field != nil &&
			(strings.HasPrefix(field.FieldPath, "metadata.annotations") || strings.HasPrefix(field.FieldPath, "metadata.labels"))
	}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, variable := range c.Env {
			if variable.ValueFrom != nil && isMetadata(variable.ValueFrom.FieldRef) {
				return true
			}
		}
	}
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.DownwardAPI != nil })
}

func (n *needlessRestarts) observe(s *model.State, e Event) {
	n.requests.observe(s, e)
	switch {
	case e.Settles():
		n.period = restartPeriod{}
	case e.Fault != nil:
		n.period.faulted = true
	case e.Change == nil || e.Cluster != trace.Main || !s.Period.Settled:
	case e.ChangedSet() != nil && e.Creates():
		n.period.remade = true
	case e.ChangesTemplate():
		n.period.addRollout(e)
	default:
		switch e.Change.Object.(type) {
		case *corev1.ConfigMap, *corev1.Secret:
			n.period.reconfigured = e.Event
		}
	}
}

func (p *restartPeriod) addRollout(e Event) {
	set := e.ChangedSet()
	if p.rollouts == nil {
		p.rollouts = map[string]*rollouts{}
	}
	if p.rollouts[set.Name] == nil {
		p.rollouts[set.Name] = &rollouts{}
	}
	r := p.rollouts[set.Name]
	before, _ := e.Before().(*appsv1.StatefulSet)
	r.at = append(r.at, e.At)
	r.deep = r.deep || !equality.Semantic.DeepEqual(before.Spec.Template.Spec, set.Spec.Template.Spec)
}
