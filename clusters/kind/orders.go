package kind

import (
	"context"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	membernode "github.com/seatrial/seatrial/fakes/member/node"
	"github.com/seatrial/seatrial/internal/kube"
)

// provideImages tags the member program as soon as a set or a pod names a tag, which is before a kubelet looks for it.
func (s *session) provideImages(ctx context.Context, now snapshot) error {
	if s.cluster.images == nil {
		return nil
	}
	var containers []corev1.Container
	for _, object := range now.objects {
		switch o := object.(type) {
		case *appsv1.StatefulSet:
			containers = append(containers, o.Spec.Template.Spec.Containers...)
		case *corev1.Pod:
			containers = append(containers, o.Spec.Containers...)
		}
	}
	for _, n := range s.nodes() {
		for _, container := range containers {
			if err := s.cluster.images.provide(ctx, n, container.Image); err != nil {
				return err
			}
		}
	}
	return nil
}

// giveOrders tells the members of their faults and their peers.
func (s *session) giveOrders(now snapshot) error {
	if s.cluster.images == nil {
		return nil
	}
	orders := membernode.Orders{Spec: s.run.Members, Pods: map[types.UID]membernode.Order{}}
	for _, object := range now.objects {
		if kube.KindOf(object) == kube.ClaimKind {
			orders.Volumes = append(orders.Volumes, object.GetUID())
		}
	}
	for _, pod := range now.members {
		// A member that runs keeps its place, even when its set is deleted.
		order, known := s.orders.Pods[pod.UID]
		if !known || pod.Status.Phase == corev1.PodPending {
			if next, ok := s.place(now, pod); ok {
				order = next
			} else if !known {
				continue
			}
		}
		if order.Data == "" {
			orders.Volumes = append(orders.Volumes, order.Volume)
		}
		order.Member, order.CrashNow = s.faults.wanted[pod.Name], s.faults.crashed[pod.Name]
		order.CrashAtStart = order.CrashLoop ||
			slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return s.run.Broken(c.Image) })
		// A new pod meets nobody until every partition has been renewed to include it.
		order.Address = pod.Status.PodIP
		for _, partition := range s.faults.partitions {
			if !partition.includes(pod) {
				order.Address = ""
			}
		}
		orders.Pods[pod.UID] = order
	}
	if reflect.DeepEqual(orders, s.orders) {
		return nil
	}
	s.orders = orders
	return s.folder.Give(orders)
}

// place says where a member belongs. It reports false until the run knows that, and the watch has brought its claim.
func (s *session) place(now snapshot, pod *corev1.Pod) (order membernode.Order, ok bool) {
	facts := now.facts[pod.UID]
	program := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return s.cluster.images.covers(c.Image)
	})
	owner := now.get(kube.StatefulSetKind, facts.place.Set)
	if owner == nil {
		owner = now.get(facts.place.Resource.Kind, facts.place.Resource.Name)
	}
	if !facts.isMember || program < 0 || owner == nil {
		return order, false
	}
	order = membernode.Order{Place: facts.place, Volume: owner.GetUID() + types.UID("-"+pod.Name)}
	for _, mount := range pod.Spec.Containers[program].VolumeMounts {
		i := slices.IndexFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		source := pod.Spec.Volumes[i].PersistentVolumeClaim
		if source == nil || !slices.Contains(facts.place.Claims, source.ClaimName) {
			continue
		}
		// Until the pod is scheduled, the claim of that name may still be replaced.
		claim := now.get(kube.ClaimKind, source.ClaimName)
		if claim == nil || pod.Spec.NodeName == "" {
			return order, false
		}
		order.Volume, order.Data = claim.GetUID(), mount.MountPath
		break
	}
	return order, true
}
