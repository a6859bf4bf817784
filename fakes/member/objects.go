package member

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/internal/kube"
)

// A member knows these two objects with no entry in Spec.Objects.
const (
	PodName      = "pod"
	ResourceName = "resource"
)

// Related is an object in the namespace that members read or write, such as a Secret.
type Related struct {
	APIVersion string `json:"apiVersion" file:"required"`
	Kind       string `json:"kind" file:"required"`
	// Name may have {pod} and {resource} for those names.
	Name string `json:"name" file:"required"`
}

// GroupVersionKind is the kind of the object.
func (r Related) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// Reader finds the objects that one member knows by name. It reads each only when an expression or a patch needs it.
type Reader struct {
	refs map[string]kube.Ref
	get  func(kube.Ref) kube.Object
	// last has the pod and the resource as they last were, since a member may outlive them.
	last map[string]kube.Object
	// asked has the names that have been looked up.
	asked map[string]bool
}

// NewReader returns the Reader of the member in a pod. get returns nil for an object that is not there.
func (s Spec) NewReader(pod, resource kube.Ref, get func(kube.Ref) kube.Object) *Reader {
	r := &Reader{refs: map[string]kube.Ref{PodName: pod, ResourceName: resource}, get: get, asked: map[string]bool{}}
	r.last = map[string]kube.Object{PodName: get(pod), ResourceName: get(resource)}
	for name, related := range s.Objects {
		r.refs[name] = kube.Ref{Kind: related.GroupVersionKind(), Namespace: pod.Namespace,
			Name: FillNames(related.Name, pod.Name, resource.Name)}
	}
	return r
}

// find returns nil for an object that is not there.
func (r *Reader) find(name string) kube.Object {
	if r == nil {
		return nil
	}
	r.asked[name] = true
	obj := r.get(r.refs[name])
	if _, kept := r.last[name]; kept && obj != nil {
		r.last[name] = obj
	}
	return cmp.Or(obj, r.last[name])
}

// related returns those of Spec.Objects that exist, as CEL sees them.
func (r *Reader) related() (map[string]any, error) {
	all := map[string]any{}
	if r == nil {
		return all, nil
	}
	for name := range r.refs {
		if name == PodName || name == ResourceName {
			continue
		}
		if obj := r.find(name); obj != nil {
			fields, err := kube.Fields(obj)
			if err != nil {
				return nil, err
			}
			all[name] = fields
		}
	}
	return all, nil
}

// notice takes an object that has changed or gone, and reports whether the member has ever asked for it.
func (r *Reader) notice(obj kube.Object) (asked bool) {
	for name := range r.asked {
		if ref := r.refs[name]; ref.Name == obj.GetName() && ref.Kind.GroupKind() == kube.KindOf(obj).GroupKind() {
			asked = asked || r.asked[name]
		}
	}
	return asked
}
