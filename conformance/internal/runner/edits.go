package runner

import (
	"bytes"
	"errors"
	"slices"
	"time"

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
	if err = e.patchOnce(l.State.Resource.Ref(), patch); !isDenial(err) {
		return err
	}
	e.recordRefusal(err, sent)
	return nil
}

// isDenial reports whether the API server or a webhook turned down a write to an object that exists.
func isDenial(err error) bool {
	return errors.As(err, new(*apierrors.StatusError)) && !apierrors.IsNotFound(err)
}

// recordRefusal adds a patch that was denied to the trace.
func (e *editor) recordRefusal(denial error, sent time.Duration) {
	refusal, _ := errors.AsType[*apierrors.StatusError](denial)
	resource, status := e.loop.State.Header.Resource, refusal.Status()
	e.loop.Recorder.Add(trace.Event{Actor: trace.ByScenario, Request: &trace.Request{
		Verb: "patch", Resource: resource.Plural, Name: resource.Name, Sent: sent,
		Code: int(status.Code), Message: status.Message,
	}})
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
