package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance/internal/convergence"
	"github.com/seatrial/seatrial/conformance/internal/faults"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/conformance/internal/sizefield"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// editor executes the steps that create, change and delete objects.
type editor struct {
	loop      *loop.Loop
	faults    *faults.Injector
	admission admission
	versions  history
	// unschedulable says that no node fits the pods of the broken version. That outlasts a rollback.
	unschedulable bool
	// node is the operator's own Node; nil unless the scenario deletes machines.
	node     kube.Object
	machines int
}

func (e *editor) installFixtures(scenario *scenarios.Scenario) (err error) {
	l := e.loop
	for _, obj := range l.Target.Manifests.Namespaced {
		obj, err := e.localized(obj)
		if err != nil {
			return err
		}
		if _, err := l.API.Create(l.Ctx, obj); err != nil {
			return fmt.Errorf("installing %s: %w", kube.RefOf(obj), err)
		}
	}
	if slices.ContainsFunc(scenario.Steps, func(s scenarios.Step) bool { return s.DeleteMachine != "" }) {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: l.NodeName()}, Spec: corev1.NodeSpec{Unschedulable: true}}
		e.node, err = l.API.Create(l.Ctx, node)
	}
	return err
}

func (e *editor) close(ctx context.Context) error {
	if e.node == nil {
		return nil
	}
	return e.loop.Session.API().Delete(ctx, kube.RefOf(e.node), metav1.DeleteOptions{})
}

// localized copies one of the target's objects into the run's namespace, whose name it may also hold as ${NAMESPACE}.
func (e *editor) localized(obj kube.Object) (*unstructured.Unstructured, error) {
	local, err := editable(obj)
	if err != nil {
		return nil, err
	}
	namespace := e.loop.Session.Namespace()
	local.SetNamespace(namespace)
	data, err := local.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return local, local.UnmarshalJSON(bytes.ReplaceAll(data, []byte("${NAMESPACE}"), []byte(namespace)))
}

func editable(obj kube.Object) (*unstructured.Unstructured, error) {
	fields, err := kube.Fields(kube.Copy(obj))
	return &unstructured.Unstructured{Object: fields}, err
}

func (e *editor) create(step scenarios.Step) error {
	resource, err := e.sample(e.loop.State.Header.Resource.Name, *step.Create)
	if err == nil {
		err = e.resetSizeObjects(*step.Create)
	}
	if err == nil {
		err = e.createObject(resource)
	}
	if t := e.loop.Target; t.Upgrade != nil {
		sample, sampleErr := e.localized(t.Manifests.Resource)
		if err = errors.Join(err, sampleErr); err == nil {
			e.versions = history{fieldpath.Get(sample.Object, t.Upgrade.Path)}
		}
	}
	return err
}

func (e *editor) createNeighbour(step scenarios.Step) error {
	resource, err := e.sample(e.loop.State.Resource.NeighbourName(), *step.CreateNeighbour)
	if err == nil {
		e.renameInSpec(resource)
	}
	if patch := e.loop.Target.Changes[scenarios.NeighbourChange]; err == nil && patch != nil {
		err = merge(resource, patch)
	}
	if err != nil {
		return err
	}
	return e.createObject(resource)
}

// renameInSpec gives a neighbour its own name wherever the sample's spec repeats the sample's, as in a Service's name.
// Two resources would otherwise fight over one child. A name that the target installs an object under is left alone.
func (e *editor) renameInSpec(neighbour *unstructured.Unstructured) {
	manifests := e.loop.Target.Manifests
	name := manifests.Resource.GetName()
	if slices.ContainsFunc(manifests.Namespaced, func(obj trace.Object) bool { return obj.GetName() == name }) {
		return
	}
	var rename func(value any)
	rename = func(value any) {
		fields, _ := value.(map[string]any)
		for key, field := range fields {
			if field == name && strings.HasSuffix(key, "Name") {
				fields[key] = neighbour.GetName()
			}
			rename(field)
		}
	}
	rename(neighbour.Object["spec"])
}

// sample is the target's resource, with a name and the size of its first group.
func (e *editor) sample(name string, size int) (*unstructured.Unstructured, error) {
	resource, err := e.localized(e.loop.Target.Manifests.Resource)
	if err != nil {
		return nil, err
	}
	resource.SetName(name)
	if first := e.loop.State.Members.Groups[0]; first.Object == nil {
		err = sizefield.Write(resource.Object, resource.DeepCopy().Object, first.Replicas, size)
	}
	return resource, err
}

func (e *editor) createObject(obj kube.Object) error {
	return e.admission.seen(e.admission.send(func() (kube.Object, error) { return e.loop.API.Create(e.loop.Ctx, obj) }))
}

func (e *editor) upgrade(step scenarios.Step) error {
	upgrade := e.loop.Target.Upgrade
	if step.Breaks() {
		e.unschedulable = step.Upgrade == scenarios.Unschedulable
	}
	return e.set(upgrade.Path, e.versions.take(step, upgrade))
}

func (e *editor) set(path string, value any) error {
	patch, err := e.patchFor(e.loop.State.Resource.Ref(), func(fields map[string]any) error {
		return fieldpath.Set(fields, path, value)
	})
	if err != nil {
		return err
	}
	return e.patch(scenarios.Step{Patch: patch})
}

// patchFor returns the merge patch for an edit. Such a patch replaces lists whole, and so starts from the live object.
func (e *editor) patchFor(ref kube.Ref, edit func(fields map[string]any) error) ([]byte, error) {
	live, err := e.loop.API.Get(e.loop.Ctx, ref)
	if err != nil {
		return nil, err
	}
	changed, err := editable(live)
	if err != nil {
		return nil, err
	}
	if err := edit(changed.Object); err != nil {
		return nil, err
	}
	return client.MergeFrom(live).Data(changed)
}

func (e *editor) change(step scenarios.Step) error {
	return e.patch(scenarios.Step{Patch: e.loop.Target.Changes[step.Change]})
}

func (e *editor) patch(step scenarios.Step) error {
	return e.patchObject(e.loop.State.Resource.Ref(), step.Patch)
}

// patchObject does as a user would with an operator that takes one change at a time: if the patch is refused while
// another change is under way, it is sent again when that has finished.
func (e *editor) patchObject(ref kube.Ref, patch []byte) error {
	sent := e.loop.Now()
	err := e.patchOnce(ref, patch)
	if !isDenial(err) || convergence.Matches(e.loop.State) {
		return err
	}
	e.recordRefusal(err, sent)
	if err := e.admission.waiter.finishChange(); err != nil {
		return err
	}
	return e.patchOnce(ref, patch)
}

func (e *editor) patchOnce(ref kube.Ref, patch []byte) error {
	l := e.loop
	patched, err := e.admission.send(func() (kube.Object, error) { return l.API.Patch(l.Ctx, ref, "", patch) })
	// Admission may turn down a smaller size, if the target says that the operator refuses one.
	if l.Target.RefusesShrink != nil && (kube.IsRefusal(err) || apierrors.IsForbidden(err)) && e.shrinks(ref, patch) {
		return nil
	}
	return e.admission.seen(patched, err)
}
