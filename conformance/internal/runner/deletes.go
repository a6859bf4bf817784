package runner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

func (e *editor) delete(step scenarios.Step) error {
	resource := &e.loop.State.Resource
	if resource.Object == nil {
		return fmt.Errorf("%s is gone already, though the scenario has not deleted it", resource.Ref())
	}
	_, err := e.admission.delete(resource.Object,
		metav1.DeletionPropagation(strings.ToUpper(step.Delete[:1])+step.Delete[1:]))
	return err
}

func (e *editor) deleteMemberObjects(step scenarios.Step) error {
	var objects []kube.Object
	for _, m := range e.loop.State.Members.All() {
		if m.Object() != nil && (step.DeleteMemberObject.Member == nil || e.faults.Address(step).Member() == m) {
			objects = append(objects, m.Object())
		}
	}
	return e.deleteAll(step, objects)
}

func (e *editor) deleteChildren(step scenarios.Step) error {
	objects, members := &e.loop.State.Objects, &e.loop.State.Members
	// Bare Pods are their own workload.
	if step.DeleteChildren.Kind == kube.StatefulSetKind.Kind && len(members.Sets()) == 0 {
		return e.deleteAll(step, slices.DeleteFunc(objects.Main.OfKind(kube.PodKind), func(pod kube.Object) bool {
			return members.Of(pod) == nil
		}))
	}
	return e.deleteAll(step, slices.DeleteFunc(objects.Main.All(), func(obj kube.Object) bool {
		return !strings.EqualFold(kube.KindOf(obj).Kind, step.DeleteChildren.Kind) || !objects.IsChild(obj)
	}))
}

// deleteAll is a fault, so that finding nothing to delete makes the run inconclusive.
func (e *editor) deleteAll(step scenarios.Step, objects []kube.Object) error {
	return e.faults.Once(step, func(fire func()) error {
		for _, obj := range objects {
			deleted, err := e.admission.delete(obj, metav1.DeletePropagationBackground)
			if err != nil {
				return err
			}
			if deleted {
				e.loop.State.NoteDeleted(obj)
				fire()
			}
		}
		return nil
	})
}

func (e *editor) killPod(step scenarios.Step) error {
	return e.faults.Once(step, func(fire func()) error {
		m := e.faults.Address(step).Member()
		if m.Is("gone") || m.Is("terminating") {
			return nil
		}
		pod := m.Pod()
		killed, err := e.admission.seenDeleted(pod, e.loop.Session.KillPod(e.loop.Ctx, pod))
		if killed {
			fire()
		}
		return err
	})
}

func (e *editor) deleteMachine(step scenarios.Step) error {
	l, which := e.loop, step.DeleteMachine
	role, node, uid := "worker", l.NodeName()+"-other", "00000000-0000-4000-8000-000000000000"
	switch which {
	case model.OwnMachine:
		role, node, uid = "master", l.NodeName(), string(e.node.GetUID())
	case "namesake":
		node = l.NodeName()
	case "master":
		role = "master"
	}
	manifest := strings.NewReplacer("{role}", role, "{node}", node, "{nodeUID}",
		uid).Replace(string(l.Target.Machines.Template))
	machine, err := kube.Decode([]byte(manifest))
	if err != nil {
		return err
	}
	e.machines++
	machine.SetNamespace(l.Session.Namespace())
	machine.SetName(which + "-" + strconv.Itoa(e.machines))
	machine.SetLabels(labels.Merge(machine.GetLabels(), labels.Set{model.MachineLabel: which}))
	machine, err = l.API.Create(l.Ctx, machine)
	if err := e.admission.seen(machine, err); err != nil {
		return err
	}
	_, err = e.admission.delete(machine, metav1.DeletePropagationBackground)
	return err
}
