package play

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

func (p *player) nodeName() string { return p.space.Namespace() + "-node" }

func (p *player) installFixtures() (err error) {
	for _, obj := range p.Target.Manifests.Namespaced {
		obj, err := p.localized(obj)
		if err != nil {
			return err
		}
		if _, err := p.api.Create(p.ctx, obj); err != nil {
			return fmt.Errorf("installing %s: %w", kube.RefOf(obj), err)
		}
	}
	if slices.ContainsFunc(p.Scenario.Steps, func(s scenarios.Step) bool { return s.DeleteMachine != "" }) {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: p.nodeName()}, Spec: corev1.NodeSpec{Unschedulable: true}}
		p.node, err = p.api.Create(p.ctx, node)
	}
	return err
}

// localized copies one of the target's objects into the run's namespace, whose name it may also hold as ${NAMESPACE}.
func (p *player) localized(obj kube.Object) (*unstructured.Unstructured, error) {
	local, err := editable(obj)
	if err != nil {
		return nil, err
	}
	local.SetNamespace(p.space.Namespace())
	data, err := local.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return local, local.UnmarshalJSON(bytes.ReplaceAll(data, []byte("${NAMESPACE}"), []byte(p.space.Namespace())))
}

func (p *player) create(name string, size int) error {
	resource, err := p.localized(p.Target.Manifests.Resource)
	if err != nil {
		return err
	}
	resource.SetName(name)
	if err := fieldpath.Set(resource.Object, p.Target.Replicas, int64(size)); err != nil {
		return err
	}
	if upgrade := p.Target.Upgrade; upgrade != nil && name != p.world.NeighbourName() {
		p.versions = []any{fieldpath.Get(resource.Object, upgrade.Path)}
	}
	return p.seen(p.admitted(func() (kube.Object, error) { return p.api.Create(p.ctx, resource) }))
}

func (p *player) upgrade(to string) error {
	switch upgrade := p.Target.Upgrade; to {
	case "next":
		p.versions = append(p.versions, upgrade.Next)
	case "broken":
		p.versions = append(p.versions, upgrade.Broken)
	default:
		p.versions = p.versions[:len(p.versions)-1]
	}
	return p.set(p.Target.Upgrade.Path, p.versions[len(p.versions)-1])
}

// set changes one field with a merge patch, which replaces lists whole and so starts from the live object.
func (p *player) set(path string, value any) error {
	live, err := p.api.Get(p.ctx, p.world.ResourceRef())
	if err != nil {
		return err
	}
	changed, err := editable(live)
	if err != nil {
		return err
	}
	if err := fieldpath.Set(changed.Object, path, value); err != nil {
		return err
	}
	patch, err := client.MergeFrom(live).Data(changed)
	if err != nil {
		return err
	}
	return p.patch(patch)
}

func (p *player) patch(patch []byte) error {
	patched, err := p.admitted(func() (kube.Object, error) { return p.api.Patch(p.ctx, p.world.ResourceRef(), "", patch) })
	if p.isDeclaredRefusal(patch, err) {
		return nil
	}
	return p.seen(patched, err)
}

// isDeclaredRefusal reports whether admission turned down a smaller size, as the target says that it does.
func (p *player) isDeclaredRefusal(patch []byte, err error) bool {
	var fields map[string]any
	if p.Target.RefusesShrink == nil || !kube.IsRefusal(err) && !apierrors.IsForbidden(err) || json.Unmarshal(patch, &fields) != nil {
		return false
	}
	size, ok := fieldpath.Get(fields, p.Target.Replicas).(int64)
	return ok && int(size) < p.world.Wanted()
}

func editable(obj kube.Object) (*unstructured.Unstructured, error) {
	fields, err := kube.Fields(kube.Copy(obj))
	return &unstructured.Unstructured{Object: fields}, err
}

func (p *player) deleteResource(mode string) error {
	policy := metav1.DeletionPropagation(strings.ToUpper(mode[:1]) + mode[1:])
	resource := p.world.Resource()
	if resource == nil {
		return fmt.Errorf("%s is gone already, though the scenario has not deleted it", p.world.ResourceRef())
	}
	_, err := p.delete(resource, policy)
	return err
}

func (p *player) deleteMemberObjects(step scenarios.Step) error {
	var objects []kube.Object
	for _, m := range p.world.Everyone() {
		if only := step.DeleteMemberObject.Member; m.Object() != nil && (only == nil || *only == m.Ordinal) {
			objects = append(objects, m.Object())
		}
	}
	return p.deleteAll(step, objects)
}

func (p *player) deleteChildren(step scenarios.Step) error {
	return p.deleteAll(step, slices.DeleteFunc(p.world.Main.All(), func(obj kube.Object) bool {
		return !strings.EqualFold(kube.KindOf(obj).Kind, step.DeleteChildren.Kind) || !p.world.Owns(obj)
	}))
}

// deleteAll is a fault, so that finding nothing to delete makes the run inconclusive.
func (p *player) deleteAll(step scenarios.Step, objects []kube.Object) error {
	f := p.arm(step, trace.Fault{}, 0)
	for _, obj := range objects {
		deleted, err := p.delete(obj, metav1.DeletePropagationBackground)
		if err != nil {
			return err
		}
		if deleted {
			p.world.NoteDeleted(obj)
			p.fire(f)
		}
	}
	return p.end(f)
}

func (p *player) deleteMachine(which string) error {
	role, node, uid := "worker", p.nodeName()+"-other", "00000000-0000-4000-8000-000000000000"
	switch which {
	case model.OwnMachine:
		role, node, uid = "master", p.nodeName(), string(p.node.GetUID())
	case "namesake":
		node = p.nodeName()
	case "master":
		role = "master"
	}
	manifest := strings.NewReplacer("{role}", role, "{node}", node, "{nodeUID}", uid).Replace(string(p.Target.Machines.Template))
	machine, err := kube.Decode([]byte(manifest))
	if err != nil {
		return err
	}
	p.machines++
	machine.SetNamespace(p.space.Namespace())
	machine.SetName(which + "-" + strconv.Itoa(p.machines))
	machine.SetLabels(labels.Merge(machine.GetLabels(), labels.Set{model.MachineLabel: which}))
	machine, err = p.api.Create(p.ctx, machine)
	if err := p.seen(machine, err); err != nil {
		return err
	}
	_, err = p.delete(machine, metav1.DeletePropagationBackground)
	return err
}

// delete reports false if the object had gone already.
func (p *player) delete(obj kube.Object, policy metav1.DeletionPropagation) (bool, error) {
	options := metav1.DeleteOptions{PropagationPolicy: &policy, Preconditions: &metav1.Preconditions{UID: ptr.To(obj.GetUID())}}
	_, err := p.admitted(func() (kube.Object, error) { return obj, p.api.Delete(p.ctx, kube.RefOf(obj), options) })
	return p.seenDeleted(obj, err)
}

// seen waits until the watch has brought the scenario's own write, so that the next step does not act on the state before it.
func (p *player) seen(obj kube.Object, err error) error {
	if err != nil {
		return fmt.Errorf("the API server refused: %w", err)
	}
	return p.untilWatched(obj, func(now kube.Object) bool { return kube.Revision(now) >= kube.Revision(obj) })
}

func (p *player) seenDeleted(obj kube.Object, err error) (bool, error) {
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("the API server refused: %w", err)
	}
	return true, p.untilWatched(obj, kube.Terminating)
}

func (p *player) untilWatched(obj kube.Object, shows func(kube.Object) bool) error {
	shown, err := p.until(p.recorder.Now()+time.Minute, func() bool {
		now := p.world.Main.ByUID(obj.GetUID())
		return p.world.Main.Gone(obj.GetUID()) || now != nil && shows(now)
	})
	if err == nil && !shown {
		err = fmt.Errorf("the watch never showed the change to %s", kube.RefOf(obj))
	}
	return err
}
