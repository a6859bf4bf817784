package builtin

import (
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// events returns the two groups' views of the same objects.
func events() []*kind.Kind {
	old, current := describe(corev1.SchemeGroupVersion, "Event", "ev"), describe(eventsv1.SchemeGroupVersion, "Event", "ev")
	for _, k := range []*kind.Kind{old, current} {
		k.CreateOnUpdate, k.Uncollected, k.Types, k.ValidName = true, true, nil, pathSegmentName
	}
	old.Adopt, current.Adopt, current.Storage = toCoreEvent, fromCoreEvent, old

	oldFields := map[string]func(*corev1.Event) string{
		"reason":             func(e *corev1.Event) string { return e.Reason },
		"type":               func(e *corev1.Event) string { return e.Type },
		"source":             func(e *corev1.Event) string { return e.Source.Component },
		"reportingComponent": func(e *corev1.Event) string { return e.ReportingController },
	}
	currentFields := map[string]func(*eventsv1.Event) string{
		"reason":              func(e *eventsv1.Event) string { return e.Reason },
		"type":                func(e *eventsv1.Event) string { return e.Type },
		"reportingController": func(e *eventsv1.Event) string { return e.ReportingController },
	}
	for name, get := range map[string]func(*corev1.ObjectReference) string{
		"kind":            func(r *corev1.ObjectReference) string { return r.Kind },
		"namespace":       func(r *corev1.ObjectReference) string { return r.Namespace },
		"name":            func(r *corev1.ObjectReference) string { return r.Name },
		"uid":             func(r *corev1.ObjectReference) string { return string(r.UID) },
		"apiVersion":      func(r *corev1.ObjectReference) string { return r.APIVersion },
		"resourceVersion": func(r *corev1.ObjectReference) string { return r.ResourceVersion },
		"fieldPath":       func(r *corev1.ObjectReference) string { return r.FieldPath },
	} {
		oldFields["involvedObject."+name] = func(e *corev1.Event) string { return get(&e.InvolvedObject) }
		currentFields["regarding."+name] = func(e *eventsv1.Event) string { return get(&e.Regarding) }
	}
	return []*kind.Kind{rules[*corev1.Event]{fields: oldFields}.into(old), rules[*eventsv1.Event]{fields: currentFields}.into(current)}
}

func toCoreEvent(obj kube.Object) kube.Object {
	e, _ := obj.(*eventsv1.Event)
	result := &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Related: e.Related, Reason: e.Reason, Message: e.Note, Type: e.Type, Action: e.Action,
		EventTime: e.EventTime, Series: (*corev1.EventSeries)(e.Series), ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		Source: e.DeprecatedSource, FirstTimestamp: e.DeprecatedFirstTimestamp, LastTimestamp: e.DeprecatedLastTimestamp, Count: e.DeprecatedCount,
	}
	result.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Event"))
	return result
}

func fromCoreEvent(obj kube.Object) kube.Object {
	e, _ := obj.(*corev1.Event)
	result := &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, Regarding: e.InvolvedObject, Related: e.Related, Reason: e.Reason, Note: e.Message, Type: e.Type, Action: e.Action,
		EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series), ReportingController: e.ReportingController, ReportingInstance: e.ReportingInstance,
		DeprecatedSource: e.Source, DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp, DeprecatedCount: e.Count,
	}
	result.SetGroupVersionKind(eventsv1.SchemeGroupVersion.WithKind("Event"))
	return result
}
