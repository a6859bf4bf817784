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

// provideImages tags the member program as soon as a set names a tag, which is well before a pod needs it.
func (s *session) provideImages(ctx context.Context, now snapshot) error {
	for _, object := range now.objects {
		set, ok := object.(*appsv1.StatefulSet)
		if !ok || s.cluster.images == nil {
			continue
		}
		for _, n := range s.nodes() {
			for _, container := range set.Spec.Template.Spec.Containers {
				if err := s.cluster.images.provide(ctx, n, container.Image); err != nil {
					return err
				}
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
		// A member keeps its place when its set is deleted.
		order, known := s.orders.Pods[pod.UID]
		if !known {
			if order, known = s.place(now, pod); !known {
				continue
			}
		}
		if order.Data == "" {
			orders.Volumes = append(orders.Volumes, order.Volume)
		}
		order.Member, order.CrashNow = s.faults[pod.Name], s.crashed[pod.Name]
		order.CrashAtStart = order.CrashLoop ||
			slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return s.run.Broken(c.Image) })
		// A new pod meets nobody until every partition has been renewed to include it.
		order.Address = pod.Status.PodIP
		for _, partition := range s.partitions {
			if !partition.includes(pod.Pod) {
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

// place says where a member belongs. It reports false until the watch has brought its set, its owners and its claim.
func (s *session) place(now snapshot, pod memberPod) (order membernode.Order, ok bool) {
	program := slices.IndexFunc(pod.Spec.Containers, func(c corev1.Container) bool {
		return s.cluster.images.covers(c.Image)
	})
	if pod.set == nil || program < 0 {
		return order, false
	}
	resource, ok := kube.TopOwner(pod.set, now.find)
	if !ok {
		return order, false
	}
	first, _ := kube.Ordinals(pod.set)
	order = membernode.Order{
		Set: kube.RefOf(pod.set), Resource: kube.RefOf(resource), Index: pod.ordinal - first,
		Volume: pod.set.UID + types.UID("-"+pod.Name),
	}
	templates := pod.set.Spec.VolumeClaimTemplates
	for _, mount := range pod.Spec.Containers[program].VolumeMounts {
		if len(templates) == 0 || mount.Name != templates[0].Name {
			continue
		}
		// Until the pod is scheduled, the claim of that name may still be replaced.
		claim := slices.IndexFunc(now.objects, func(o kube.Object) bool {
			return kube.KindOf(o) == kube.ClaimKind && o.GetName() == mount.Name+"-"+pod.Name
		})
		if claim < 0 || pod.Spec.NodeName == "" {
			return order, false
		}
		order.Volume, order.Data = now.objects[claim].GetUID(), mount.MountPath
	}
	return order, true
}
