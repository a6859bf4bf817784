package garbage

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// object has the named owners. One that ends in ! is blocked by it.
func object(name string, owners ...string) kube.Object {
	obj := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), ResourceVersion: "7"}}
	for _, owner := range owners {
		owner, blocked := strings.CutSuffix(owner, "!")
		obj.OwnerReferences = append(obj.OwnerReferences,
			metav1.OwnerReference{UID: types.UID(owner), BlockOwnerDeletion: &blocked})
	}
	return obj
}

func finalized(obj kube.Object, finalizers ...string) kube.Object {
	obj.SetFinalizers(finalizers)
	return obj
}

func deleted(obj kube.Object, finalizers ...string) kube.Object {
	obj.SetDeletionTimestamp(new(metav1.Unix(1, 0)))
	return finalized(obj, finalizers...)
}

func story(actions []control.Action) string {
	var told []string
	for _, a := range actions {
		line := fmt.Sprint(a.Verb, " ", a.Object.GetName())
		for _, owner := range a.Owners {
			if line += " " + string(owner.UID); blocking(owner) {
				line += "!"
			}
		}
		if a.Verb == control.Deletes {
			line += " " + string(*a.Options.PropagationPolicy)
		}
		told = append(told, strings.TrimSpace(strings.Join(append([]string{line + " " + a.Subresource}, a.Finalizers...),
			"")))
	}
	return strings.Join(told, ", ")
}

var standings = map[types.UID]OwnerState{"gone": Absent, "waiting": Waiting}

func TestPlan(t *testing.T) {
	const orphan, foreground = metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents
	for _, c := range []struct {
		name      string
		object    kube.Object
		dependent kube.Object
		want      string
	}{
		{"no owner", object("x"), nil, ""},
		{"an owner that is present", object("x", "here"), nil, ""},
		{"an owner that has gone", object("x", "gone"), object("y", "x!"), "delete x Background"},
		{"one owner of three is left", object("x", "gone", "here!", "waiting!"), nil, "set the owners of x here!"},
		{"already terminating", deleted(object("x", "gone"), "other"), nil, ""},
		{"its own finalizer picks the policy", finalized(object("x", "gone"), orphan), nil, "delete x Orphan"},
		{"a leaf under a waiting owner", object("x", "waiting!"), nil, "delete x Background"},
		{"a branch under a waiting owner", object("x", "waiting!"), object("y", "x"), "delete x Foreground"},
		{"a possible cycle", object("x", "waiting!"), deleted(object("y", "x!"), foreground), "set the owners of x waiting"},
		{"a blocked owner waits", deleted(object("x"), foreground), deleted(object("y", "x!"), "other"), ""},
		{"but not for a dependent that does not block", deleted(object("x"), foreground, "other"), object("y", "x", "here!"),
			"set the finalizers of x other"},
		{
			"orphaning", deleted(object("x"), orphan), object("y", "x!", "here"),
			"set the owners of y here, set the finalizers of x",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := State{Object: c.object, Owners: standings}
			if c.dependent != nil {
				s.Dependents = []kube.Object{c.dependent}
			}
			if got := story(Plan(s)); got != c.want {
				t.Errorf("the plan is %q, want %q", got, c.want)
			}
		})
	}
}

func TestOnlyTheObjectThatWasJudgedIsCollected(t *testing.T) {
	got := Plan(State{Object: object("x", "gone"), Owners: standings})[0].Options.Preconditions
	if *got.UID != "x" || *got.ResourceVersion != "7" {
		t.Errorf("the preconditions are %v", got)
	}
}

func TestPlanNamespace(t *testing.T) {
	pod := func() kube.Object { return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "pod"}} }
	for _, c := range []struct {
		name    string
		content []kube.Object
		want    string
	}{
		{"pods go first", []kube.Object{object("x"), pod()}, "delete pod Background"},
		{"and are waited for", []kube.Object{object("x"), deleted(pod())}, ""},
		{"then the rest", []kube.Object{object("x"), deleted(object("y"), "other")}, "delete x Background"},
		{"a finalizer holds the namespace", []kube.Object{deleted(object("y"), "other")}, ""},
		{"an empty one is let go", nil, "update trial finalize"},
	} {
		t.Run(c.name, func(t *testing.T) {
			namespace := &corev1.Namespace{
				ObjectMeta: metav1.ObjectMeta{Name: "trial"},
				Spec:       corev1.NamespaceSpec{Finalizers: []corev1.FinalizerName{corev1.FinalizerKubernetes}},
			}
			if got := story(PlanNamespace(namespace, c.content)); got != "" {
				t.Errorf("a namespace that is not deleted gets %q", got)
			}
			deleted(namespace)
			if got := story(PlanNamespace(namespace, c.content)); got != c.want {
				t.Errorf("the plan is %q, want %q", got, c.want)
			}
		})
	}
}
