package story

import (
	"cmp"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// rank is how much an event tells. Real operators rewrite statuses and hashes far more often than they touch a member.
type rank int

const (
	// essential is the event at fault, and the one that revealed it.
	essential rank = iota
	// decisive is what members did, and what was done to them.
	decisive
	// ordinary is the phases of pods, refusals, and writes to other objects.
	ordinary
	// chatter changes only a status or annotations.
	chatter
	// bygone came before the last settle.
	bygone
)

func rankOf(s *model.State, e model.Transition) rank {
	switch {
	case e.Request != nil:
		return ordinary
	case e.Change == nil || len(e.AsksToLeave()) > 0:
		return decisive
	case e.Actor != trace.ByOperator:
		return ordinary
	}
	obj, before := e.Change.Object, e.Before()
	if before != nil && !e.Deletes() && reflect.DeepEqual(substance(before), substance(obj)) {
		return chatter
	}
	if _, isSet := obj.(*appsv1.StatefulSet); isSet || memberBehind(s, obj) != nil {
		return decisive
	}
	return ordinary
}

// substance is an object without its status, its annotations and the server's bookkeeping.
func substance(obj kube.Object) map[string]any {
	fields, _ := kube.Fields(obj) // it came from JSON
	kept := map[string]any{"metadata": []any{obj.GetLabels(), obj.GetOwnerReferences(), obj.GetFinalizers()}}
	for key, value := range fields {
		if key != "metadata" && key != "status" {
			kept[key] = value
		}
	}
	return kept
}

// memberBehind also takes an object that is named as a member is, such as its own Service.
func memberBehind(s *model.State, obj kube.Object) *model.Member {
	return cmp.Or(s.Members.Of(obj), s.Members.InPod(obj.GetName()))
}
