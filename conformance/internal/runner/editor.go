package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/seatrial/seatrial/conformance/internal/faults"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// editor executes the steps that create, change and delete objects.
type editor struct {
	loop      *loop.Loop
	faults    *faults.Injector
	admission admission
	// versions are those that the resource has had, for "upgrade: previous".
	versions []any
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
	err := e.createResource(e.loop.State.Header.Resource.Name, *step.Create)
	if t := e.loop.Target; t.Upgrade != nil {
		sample, sampleErr := e.localized(t.Manifests.Resource)
		if err = errors.Join(err, sampleErr); err == nil {
			e.versions = []any{fieldpath.Get(sample.Object, t.Upgrade.Path)}
		}
	}
	return err
}

func (e *editor) createNeighbour(step scenarios.Step) error {
	return e.createResource(e.loop.State.Resource.NeighbourName(), *step.CreateNeighbour)
}

func (e *editor) createResource(name string, size int) error {
	l := e.loop
	resource, err := e.localized(l.Target.Manifests.Resource)
	if err != nil {
		return err
	}
	resource.SetName(name)
	if err := fieldpath.Set(resource.Object, l.Target.Replicas, int64(size)); err != nil {
		return err
	}
	return e.admission.seen(e.admission.send(func() (kube.Object, error) { return l.API.Create(l.Ctx, resource) }))
}

func (e *editor) scale(step scenarios.Step) error {
	return e.set(e.loop.Target.Replicas, int64(step.Scale.To))
}

func (e *editor) upgrade(step scenarios.Step) error {
	upgrade := e.loop.Target.Upgrade
	switch step.Upgrade {
	case "next":
		e.versions = append(e.versions, upgrade.Next)
	case "broken":
		e.versions = append(e.versions, upgrade.Broken)
	default:
		e.versions = e.versions[:len(e.versions)-1]
	}
	return e.set(upgrade.Path, e.versions[len(e.versions)-1])
}

// set changes one field with a merge patch, which replaces lists whole and so starts from the live object.
func (e *editor) set(path string, value any) error {
	live, err := e.loop.API.Get(e.loop.Ctx, e.loop.State.Resource.Ref())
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
	return e.patch(scenarios.Step{Patch: patch})
}

func (e *editor) change(step scenarios.Step) error {
	return e.patch(scenarios.Step{Patch: e.loop.Target.Changes[step.Change]})
}

func (e *editor) patch(step scenarios.Step) error {
	l := e.loop
	patched, err := e.admission.send(func() (kube.Object, error) {
		return l.API.Patch(l.Ctx, l.State.Resource.Ref(), "", step.Patch)
	})
	// Admission may turn down a smaller size, if the target says that the operator refuses one.
	var fields map[string]any
	refused := l.Target.RefusesShrink != nil && (kube.IsRefusal(err) || apierrors.IsForbidden(err))
	// This decoder, unlike the standard one, gives whole numbers as int64.
	if refused && utiljson.Unmarshal(step.Patch, &fields) == nil {
		if size, ok := fieldpath.Get(fields, l.Target.Replicas).(int64); ok && int(size) < l.State.Resource.DesiredSize() {
			return nil
		}
	}
	return e.admission.seen(patched, err)
}
