package builtin

import (
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

// events returns the two groups' views of the same objects.
func events() []*kind.Kind {
	old, current := describe(corev1.SchemeGroupVersion, "Event", "ev"),
		describe(eventsv1.SchemeGroupVersion, "Event", "ev")
	for _, k := range []*kind.Kind{old, current} {
		k.CreateOnUpdate, k.Uncollected, k.ValidName = true, true, pathSegmentName
	}
	old.ValidFinalizer, current.ValidName = nil, apivalidation.NameIsDNSSubdomain
	old.Convert, current.Convert, current.Storage = toCoreEvent, fromCoreEvent, old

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
	return []*kind.Kind{
		rules[*corev1.Event]{fields: oldFields, validate: func(c check, e, _ *corev1.Event) {
			validateEvent(c, e, "reportingComponent")
		}}.into(old),
		rules[*eventsv1.Event]{fields: currentFields, validate: validateCurrentEvent}.into(current),
	}
}

func toCoreEvent(obj kube.Object) kube.Object {
	e, _ := obj.(*eventsv1.Event)
	result := &corev1.Event{
		ObjectMeta: e.ObjectMeta, InvolvedObject: e.Regarding, Related: e.Related, Reason: e.Reason, Message: e.Note,
		Type: e.Type, Action: e.Action,
		EventTime: e.EventTime, Series: (*corev1.EventSeries)(e.Series), ReportingController: e.ReportingController,
		ReportingInstance: e.ReportingInstance,
		Source:            e.DeprecatedSource, FirstTimestamp: e.DeprecatedFirstTimestamp,
		LastTimestamp: e.DeprecatedLastTimestamp,
		Count:         e.DeprecatedCount,
	}
	result.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Event"))
	return result
}

func fromCoreEvent(obj kube.Object) kube.Object {
	e, _ := obj.(*corev1.Event)
	result := &eventsv1.Event{
		ObjectMeta: e.ObjectMeta, Regarding: e.InvolvedObject, Related: e.Related, Reason: e.Reason, Note: e.Message,
		Type: e.Type, Action: e.Action,
		EventTime: e.EventTime, Series: (*eventsv1.EventSeries)(e.Series), ReportingController: e.ReportingController,
		ReportingInstance: e.ReportingInstance,
		DeprecatedSource:  e.Source, DeprecatedFirstTimestamp: e.FirstTimestamp, DeprecatedLastTimestamp: e.LastTimestamp,
		DeprecatedCount: e.Count,
	}
	result.SetGroupVersionKind(eventsv1.SchemeGroupVersion.WithKind("Event"))
	return result
}

// validateEvent checks what both groups demand, and is told the one name in which they differ.
func validateEvent(c check, e *corev1.Event, controller string) {
	about, timed := e.InvolvedObject.Namespace, !e.EventTime.IsZero()
	if about == "" && e.Namespace != metav1.NamespaceDefault && (!timed || e.Namespace != metav1.NamespaceSystem) ||
		about != "" && !timed && about != e.Namespace {
		c.in("involvedObject.namespace").invalid(about, "does not match event.namespace")
	}
	if !timed {
		return
	}
	c.in(controller).needs(e.ReportingController != "")
	c.in(controller).is(e.ReportingController, qualifiedName)
	for name, value := range map[string]string{"reportingInstance": e.ReportingInstance, "action": e.Action,
		"reason": e.Reason} {
		if c.in(name).needs(value != "") && len(value) > 128 {
			c.in(name).invalid("", "can have at most 128 characters")
		}
	}
	if len(e.Message) > 1024 {
		c.in("message").invalid("", "can have at most 1024 characters")
	}
}

// validateCurrentEvent names fields as the core group does, as a real server does.
func validateCurrentEvent(c check, current, oldCurrent *eventsv1.Event) {
	e, _ := toCoreEvent(current).(*corev1.Event)
	validateEvent(c, e, "reportingController")
	if series := e.Series; series != nil &&
		(oldCurrent == nil || !equality.Semantic.DeepEqual(current.Series, oldCurrent.Series)) {
		atLeast(c.in("series.count"), &series.Count, 2)
		c.in("series.lastObservedTime").needs(!series.LastObservedTime.IsZero())
	}
	old := &corev1.Event{}
	if oldCurrent == nil {
		c.in("eventTime").needs(!e.EventTime.IsZero())
		if e.Type != corev1.EventTypeNormal && e.Type != corev1.EventTypeWarning {
			c.in("type").invalid(e.Type, "must be Normal or Warning")
		}
	} else {
		old, _ = toCoreEvent(oldCurrent).(*corev1.Event)
		for name, values := range map[string][2]any{
			"involvedObject": {e.InvolvedObject, old.InvolvedObject}, "reason": {e.Reason, old.Reason},
			"message": {e.Message, old.Message},
			"type":    {e.Type, old.Type}, "eventTime": {e.EventTime, old.EventTime}, "action": {e.Action, old.Action},
			"related":             {e.Related, old.Related},
			"reportingController": {e.ReportingController, old.ReportingController},
			"reportingInstance":   {e.ReportingInstance, old.ReportingInstance},
		} {
			c.in(name).immutable(values[0], values[1])
		}
	}
	// The deprecated fields can be neither set nor changed here.
	c.in("source").immutable(e.Source, old.Source)
	c.in("count").immutable(e.Count, old.Count)
	c.in("firstTimestamp").immutable(e.FirstTimestamp, old.FirstTimestamp)
	c.in("lastTimestamp").immutable(e.LastTimestamp, old.LastTimestamp)
}
