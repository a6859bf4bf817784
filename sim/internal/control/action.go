// Package control is what the simulated controllers share: the actions that a
// plan returns, and a keyed work queue on the engine that carries them out.
package control

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/internal/kube"
)

// Verb says what an Action does.
type Verb string

// The verbs. Each has a function below that makes its Action.
const (
	Creates        Verb = "create"
	Updates        Verb = "update"
	SetsOwners     Verb = "set the owners of"
	SetsFinalizers Verb = "set the finalizers of"
	Deletes        Verb = "delete"
	Binds          Verb = "bind"
	Confirms       Verb = "confirm"
	Waits          Verb = "wait"
)

// Action is one thing that a plan wants done. A plan's actions run in order, and stop at the first error.
type Action struct {
	Verb        Verb
	Object      kube.Object
	Subresource string
	Owners      []metav1.OwnerReference
	Finalizers  []string
	Options     metav1.DeleteOptions
	Node        string
	Until       time.Time
}

// Create makes obj.
func Create(obj kube.Object) Action { return Action{Verb: Creates, Object: obj} }

// Update replaces obj, or the named subresource of it.
func Update(obj kube.Object, subresource string) Action {
	return Action{Verb: Updates, Object: obj, Subresource: subresource}
}

// SetOwners replaces obj's owner references, if obj has not changed.
func SetOwners(obj kube.Object, owners []metav1.OwnerReference) Action {
	return Action{Verb: SetsOwners, Object: obj, Owners: owners}
}

// SetFinalizers replaces obj's finalizers, if obj has not changed.
func SetFinalizers(obj kube.Object, finalizers []string) Action {
	return Action{Verb: SetsFinalizers, Object: obj, Finalizers: finalizers}
}

// Delete deletes obj. It is no error if obj has gone already.
func Delete(obj kube.Object, options metav1.DeleteOptions) Action {
	return Action{Verb: Deletes, Object: obj, Options: options}
}

// Exactly is the options that delete obj, and never a later object of its name.
func Exactly(obj kube.Object) metav1.DeleteOptions {
	return *metav1.NewPreconditionDeleteOptions(string(obj.GetUID()))
}

// Bind assigns a pod to a node.
func Bind(pod *corev1.Pod, node string) Action { return Action{Verb: Binds, Object: pod, Node: node} }

// Confirm reads obj live, and has the plan made again unless obj is still as the plan saw it.
func Confirm(obj kube.Object) Action { return Action{Verb: Confirms, Object: obj} }

// Wait asks for another sync at that time.
func Wait(until time.Time) Action { return Action{Verb: Waits, Until: until} }

func (a Action) String() string {
	switch {
	case a.Verb == Waits:
		return "wait until " + a.Until.UTC().Format("15:04:05.999")
	case a.Subresource != "":
		return fmt.Sprintf("%s %s/%s", a.Verb, kube.RefOf(a.Object), a.Subresource)
	}
	return fmt.Sprintf("%s %s", a.Verb, kube.RefOf(a.Object))
}
