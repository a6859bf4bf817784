package control

import (
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/reference/api"
	"github.com/seatrial/seatrial/reference/internal/plan"
)

// observe reads a Database and all that belongs to it; nil if there is no such Database.
// What it returns may be the cache's own, and must not be changed.
func observe(ctx context.Context, reader client.Reader, name types.NamespacedName) (*plan.State, error) {
	o := observer{reader: reader, name: name}
	s := &plan.State{DB: get[api.Database](ctx, &o, name.Name), Members: map[int32]plan.Member{}}
	if s.DB == nil {
		return nil, o.err
	}
	o.state = s
	s.Set = get[appsv1.StatefulSet](ctx, &o, name.Name)
	s.Service = get[corev1.Service](ctx, &o, name.Name)
	s.Budget = get[policyv1.PodDisruptionBudget](ctx, &o, name.Name)
	// In this order: the installer makes the master set before it says that it is done.
	s.Infrastructure = get[api.Infrastructure](ctx, &o, name.Name)
	s.Master = get[api.MachineSet](ctx, &o, name.Name+"-master")

	var (
		pods     corev1.PodList
		claims   corev1.PersistentVolumeClaimList
		configs  corev1.ConfigMapList
		pilots   api.PilotList
		machines api.MachineList
	)
	for _, list := range []client.ObjectList{&pods, &claims, &configs, &pilots, &machines} {
		if o.err == nil {
			o.err = reader.List(ctx, list, client.InNamespace(name.Namespace),
				client.MatchingLabels{api.DatabaseLabel: name.Name}, client.UnsafeDisableDeepCopy)
		}
	}
	if o.err != nil {
		return nil, o.err
	}
	s.Claims = sorted(claims.Items)
	s.Configs = slices.DeleteFunc(sorted(configs.Items), func(c *corev1.ConfigMap) bool { return o.isStranger(c) })
	file(&o, pods.Items, func(m *plan.Member, pod *corev1.Pod) { m.Pod = pod })
	file(&o, claims.Items, func(m *plan.Member, claim *corev1.PersistentVolumeClaim) { m.Claim = claim })
	file(&o, pilots.Items, func(m *plan.Member, pilot *api.Pilot) { m.Pilot = pilot })
	file(&o, machines.Items, func(m *plan.Member, machine *api.Machine) {
		if machine.DeletionTimestamp == nil {
			m.Machine = machine
		}
	})
	return s, nil
}

// observer keeps the first error, so that a run of reads needs one check.
type observer struct {
	reader client.Reader
	name   types.NamespacedName
	state  *plan.State
	err    error
}

type pointerTo[T any] interface {
	*T
	client.Object
}

func get[T any, P pointerTo[T]](ctx context.Context, o *observer, name string) P {
	if o.err != nil {
		return nil
	}
	obj := P(new(T))
	err := o.reader.Get(ctx, types.NamespacedName{Namespace: o.name.Namespace, Name: name}, obj,
		client.UnsafeDisableDeepCopy)
	if o.err = client.IgnoreNotFound(err); err != nil || o.state != nil && o.isStranger(obj) {
		return nil
	}
	return obj
}

// file puts each object with the member whose ordinal it bears.
func file[T any, P pointerTo[T]](o *observer, items []T, put func(*plan.Member, P)) {
	for _, obj := range sorted[T, P](items) {
		ordinal, err := ordinalOf(obj)
		if err != nil || o.isStranger(obj) {
			continue
		}
		m := o.state.Members[ordinal]
		put(&m, obj)
		o.state.Members[ordinal] = m
	}
}

// sorted makes the same state give the same plan, though the cache lists in no order.
func sorted[T any, P pointerTo[T]](items []T) []P {
	objects := make([]P, len(items))
	for i := range items {
		objects[i] = &items[i]
	}
	slices.SortFunc(objects, func(a, b P) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}

func (o *observer) isStranger(obj client.Object) bool {
	_, installers := obj.(*api.MachineSet)
	if installers || obj.GetLabels()[api.IncarnationLabel] == string(o.state.DB.UID) {
		return false
	}
	o.state.Stranger = obj.GetName()
	return true
}

func ordinalOf(obj client.Object) (int32, error) {
	text, labelled := obj.GetLabels()[api.MemberLabel]
	if !labelled {
		text = obj.GetName()[strings.LastIndexByte(obj.GetName(), '-')+1:]
	}
	ordinal, err := strconv.ParseUint(text, 10, 31)
	return int32(ordinal), err
}
