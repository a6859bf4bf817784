package runner

import (
	"bytes"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// history holds the versions that the resource has had, for "upgrade: previous".
type history []any

// take returns the version that an upgrade asks for.
func (h *history) take(step scenarios.Step, upgrade *contract.Upgrade) any {
	switch step.Upgrade {
	case "next":
		*h = append(*h, upgrade.Next)
	case scenarios.Broken, scenarios.Unschedulable:
		*h = append(*h, upgrade.Broken)
	default:
		*h = (*h)[:len(*h)-1]
	}
	return (*h)[len(*h)-1]
}

// edit does a set or an unset to the fields of the resource.
func edit(fields map[string]any, step scenarios.Step) error {
	if err := fieldpath.Check(step.Field()); err != nil {
		return err
	}
	if step.Set == nil {
		fieldpath.Remove(fields, step.Unset)
		return nil
	}
	var value any
	if err := utiljson.Unmarshal(step.Set.Value, &value); err != nil {
		return err
	}
	return fieldpath.Set(fields, step.Set.Path, value)
}

// editField executes a set or an unset. A refusal goes into the trace, and is no error.
func (e *editor) editField(step scenarios.Step) error {
	l, sent := e.loop, e.loop.Now()
	patch, err := e.patchFor(l.State.Resource.Ref(), func(fields map[string]any) error { return edit(fields, step) })
	if err != nil {
		return err
	}
	patch = bytes.ReplaceAll(patch, []byte("${NAMESPACE}"), []byte(l.Session.Namespace()))
	err = e.patch(scenarios.Step{Patch: patch})
	refusal, refused := errors.AsType[*apierrors.StatusError](err)
	if !refused || apierrors.IsNotFound(err) {
		return err
	}
	resource, status := l.State.Header.Resource, refusal.Status()
	l.Recorder.Add(trace.Event{Actor: trace.ByScenario, Request: &trace.Request{
		Verb: "patch", Resource: resource.Plural, Name: resource.Name, Sent: sent,
		Code: int(status.Code), Message: status.Message,
	}})
	return nil
}

// apply creates an object, or merges it into the one that exists.
func (e *editor) apply(step scenarios.Step) error {
	l, given := e.loop, &unstructured.Unstructured{}
	if err := given.UnmarshalJSON(step.Apply); err != nil {
		return err
	}
	local, err := e.localized(given)
	if err != nil {
		return err
	}
	patch, err := local.MarshalJSON()
	if err != nil {
		return err
	}
	return e.admission.seen(e.admission.send(func() (kube.Object, error) {
		if _, err := l.API.Get(l.Ctx, kube.RefOf(local)); apierrors.IsNotFound(err) {
			return l.API.Create(l.Ctx, local)
		}
		return l.API.Patch(l.Ctx, kube.RefOf(local), "", patch)
	}))
}

func (e *editor) deleteObject(step scenarios.Step) error {
	return e.deleteAll(step, slices.DeleteFunc(e.loop.State.Objects.Main.All(), func(obj kube.Object) bool {
		return kube.KindOf(obj).Kind != step.DeleteObject.Kind || obj.GetName() != step.DeleteObject.Name ||
			obj.GetNamespace() == ""
	}))
}
