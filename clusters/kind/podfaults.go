package kind

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/clusters/kind/internal/chaosmesh"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

// podFaults keeps Chaos Mesh's objects in line with the faults that a run wants for its pods.
type podFaults struct {
	cluster *cluster
	view    *view
	// wanted has the faults by the name of the pod.
	wanted map[string]fault.Member
	// crashed names the pods whose running containers Chaos Mesh has already killed.
	crashed map[string]bool
	// killed has the IDs of the containers of a target's own image that a crash loop has ended.
	killed     map[string]bool
	partitions map[string]*lastingFault
	failures   map[types.UID]*lastingFault
}

func newPodFaults(c *cluster, v *view) *podFaults {
	return &podFaults{
		cluster: c, view: v, wanted: map[string]fault.Member{}, crashed: map[string]bool{}, killed: map[string]bool{},
		partitions: map[string]*lastingFault{}, failures: map[types.UID]*lastingFault{},
	}
}

// lastingFault is a fault that lasts. Chaos Mesh picks its pods once, so it is renewed for new ones.
type lastingFault struct {
	// fault is nil for a partition with nobody on one side.
	fault chaosmesh.Fault
	pods  []*corev1.Pod
	// lost says that one of the pods has lost its node since the fault began.
	lost bool
}

func (f *lastingFault) includes(pod *corev1.Pod) bool {
	return f != nil && slices.ContainsFunc(f.pods, func(other *corev1.Pod) bool { return other.UID == pod.UID })
}

func never() bool { return false }

// sync makes the crash loops and the partitions hold for the pods that are there now.
func (p *podFaults) sync(ctx context.Context, now snapshot) error {
	crash := p.crashMembers
	if p.cluster.images == nil {
		crash = p.failPods
	}
	if err := crash(ctx, now); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(p.wanted)) {
		if err := p.partition(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// crashMembers kills running containers, whose successors already have orders to crash.
// A member that the watch does not yet show as running gets the order CrashNow.
func (p *podFaults) crashMembers(ctx context.Context, now snapshot) error {
	for name, faults := range p.wanted {
		if !faults.CrashLoop || p.crashed[name] {
			continue
		}
		for _, pod := range now.members {
			if pod.Name != name || !running(pod) || faults.NodeLost {
				continue
			}
			var names []string
			for _, container := range pod.Spec.Containers {
				if p.cluster.images.covers(container.Image) {
					names = append(names, container.Name)
				}
			}
			if len(names) == 0 {
				return fmt.Errorf("cannot crash %s: none of its containers has the image %s", pod.Name,
					p.cluster.options.MemberImage)
			}
			if err := p.once(ctx, chaosmesh.KillContainers(pod, names), p.view.anyStopped(pod)); err != nil {
				return err
			}
		}
		p.crashed[name] = true
	}
	return nil
}

// failPods is the crash loop for a target's own images. Chaos Mesh gives a pod an image that lacks its command. A pod
// with no command would run that image happily, so its first container is killed whenever it runs.
func (p *podFaults) failPods(ctx context.Context, now snapshot) error {
	for uid, failure := range p.failures {
		if now.byUID[uid] == nil || !p.wanted[failure.pods[0].Name].CrashLoop {
			if err := p.cluster.chaos.Remove(ctx, failure.fault, never); err != nil {
				return err
			}
			delete(p.failures, uid)
		}
	}
	for _, pod := range now.members {
		if !p.wanted[pod.Name].CrashLoop || p.failures[pod.UID] != nil || kube.Terminating(pod) {
			continue
		}
		if len(pod.Spec.Containers[0].Command) == 0 {
			if err := p.killOnSight(ctx, pod); err != nil {
				return err
			}
			continue
		}
		fault := chaosmesh.FailPod(pod)
		if err := p.cluster.chaos.Inject(ctx, fault, func() bool { return p.view.current(pod) == nil }); err == nil {
			p.failures[pod.UID] = &lastingFault{fault: fault, pods: []*corev1.Pod{pod}}
		} else if !errors.Is(err, chaosmesh.ErrObsolete) {
			return err
		}
	}
	return nil
}

func (p *podFaults) killOnSight(ctx context.Context, pod *corev1.Pod) error {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name != pod.Spec.Containers[0].Name || status.State.Running == nil || p.killed[status.ContainerID] {
			continue
		}
		p.killed[status.ContainerID] = true
		return p.once(ctx, chaosmesh.KillContainers(pod, []string{status.Name}), p.view.anyStopped(pod))
	}
	return nil
}

// partition begins, renews or ends the partition of the pods of one name. The new one holds before the old one goes.
func (p *podFaults) partition(ctx context.Context, name string) error {
	old := p.partitions[name]
	if !p.wanted[name].Partitioned {
		delete(p.partitions, name)
		return p.end(ctx, old)
	}
	for {
		var these, those []*corev1.Pod
		for _, pod := range p.view.snapshot().members {
			switch {
			case !running(pod) || p.wanted[pod.Name].CrashLoop || p.wanted[pod.Name].NodeLost: // Chaos Mesh needs a process to enter
			case pod.Name == name:
				these = append(these, pod)
			default:
				those = append(those, pod)
			}
		}
		next := &lastingFault{pods: slices.Concat(these, those)}
		if old != nil && !slices.ContainsFunc(next.pods, func(pod *corev1.Pod) bool { return !old.includes(pod) }) {
			return nil
		}
		if len(these) > 0 && len(those) > 0 {
			next.fault = chaosmesh.Partition(these, those)
			if err := p.cluster.chaos.Inject(ctx, next.fault, p.view.anyStopped(next.pods...)); errors.Is(err,
				chaosmesh.ErrObsolete) {
				continue
			} else if err != nil {
				return err
			}
		}
		p.partitions[name] = next
		return p.end(ctx, old)
	}
}

// end does not wait for a pod that is down: Chaos Mesh fixes its network when it runs again.
func (p *podFaults) end(ctx context.Context, partition *lastingFault) error {
	if partition == nil || partition.fault == nil {
		return nil
	}
	return p.cluster.chaos.Remove(ctx, partition.fault, func() bool {
		return partition.lost || slices.ContainsFunc(partition.pods, func(pod *corev1.Pod) bool {
			current := p.view.current(pod)
			return current != nil && !running(current)
		})
	})
}

// once injects a fault that does not last, and removes its object.
func (p *podFaults) once(ctx context.Context, fault chaosmesh.Fault, obsolete func() bool) error {
	switch err := p.cluster.chaos.Inject(ctx, fault, obsolete); {
	case errors.Is(err, chaosmesh.ErrObsolete):
		return nil
	case err != nil:
		return err
	}
	return p.cluster.chaos.Remove(context.WithoutCancel(ctx), fault, never)
}

func (p *podFaults) withdrawAll(ctx context.Context) error {
	var errs []error
	for _, f := range slices.AppendSeq(slices.Collect(maps.Values(p.partitions)), maps.Values(p.failures)) {
		if f.fault != nil {
			errs = append(errs, p.cluster.chaos.Withdraw(ctx, f.fault))
		}
	}
	return errors.Join(errs...)
}

// running reports whether pod, which may be nil, has an address and all its containers up.
func running(pod *corev1.Pod) bool {
	return pod != nil && pod.Status.PodIP != "" && len(pod.Status.ContainerStatuses) > 0 &&
		!slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
			return status.State.Running == nil
		})
}
