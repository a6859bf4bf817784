// Package content compares the children of a resource with those of a fresh creation.
//
// Much in a child may differ for good reasons: a password, a counter, a flag for the bootstrap. So a difference counts
// only if it is one that tells two specs apart, as fresh creations of both show.
package content

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Place is a field of a child, or with no Path the child itself.
type Place struct{ Object, Path string }

// Content has the values at each place, sorted.
type Content map[Place][]string

// exists is the value of a child itself.
const exists = "exists"

// byProducts are the kinds that record what has happened, or that Kubernetes derives from other objects.
var byProducts = []string{
	"ControllerRevision", "Endpoints", "EndpointSlice", "Event", "Job", "Lease", "PersistentVolumeClaim", "Pod",
	"ReplicaSet",
}

// allocated are the fields of a Service that the API server chooses.
var allocated = []string{"clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort", "ipFamilies"}

// Of returns the content of the resource's children. It leaves out each line that isSecret picks; that may be nil.
func Of(s *model.State, isSecret func([]byte) bool) Content {
	r := reader{content: Content{}, namespace: s.Header.Namespace, isSecret: isSecret}
	for _, obj := range s.Objects.Main.All() {
		if IsChild(s, obj) && obj.GetGenerateName() == "" && !kube.Terminating(obj) {
			r.readObject(obj)
		}
	}
	for place, values := range r.content {
		slices.Sort(values)
		r.content[place] = slices.Compact(values)
	}
	return r.content
}

// IsChild reports whether an object is the resource's, and of a kind whose content the operator decides.
func IsChild(s *model.State, obj kube.Object) bool {
	birth := s.Objects.Birth(obj)
	return !slices.Contains(byProducts, kube.KindOf(obj).Kind) && !s.Resource.Is(obj) &&
		(s.Objects.Owned(obj) || birth != nil && birth.Actor == trace.ByOperator)
}

// Name is such as "Service db".
func Name(obj kube.Object) string {
	return kube.KindOf(obj).Kind + " " + anywhere(obj.GetName(), obj.GetNamespace())
}

// Spec returns the spec of the resource, in a form that is the same in every namespace.
func Spec(s *model.State) json.RawMessage {
	fields, _ := kube.Fields(s.Resource.Object) // it came from JSON
	data, _ := json.Marshal(fields["spec"])
	return json.RawMessage(anywhere(string(data), s.Header.Namespace))
}

func anywhere(text, namespace string) string {
	if namespace == "" {
		return text
	}
	return strings.ReplaceAll(text, namespace, "NAMESPACE")
}

type reader struct {
	content           Content
	namespace, object string
	isSecret          func([]byte) bool
}

func (r *reader) readObject(obj kube.Object) {
	r.object = Name(obj)
	r.add("", exists)
	fields, _ := kube.Fields(obj) // it came from JSON
	for key, value := range fields {
		switch secret, isSecret := obj.(*corev1.Secret); {
		case key == "status", key == "apiVersion", key == "kind":
		case key == "metadata":
			metadata, _ := value.(map[string]any)
			r.read("metadata.labels", metadata["labels"])
			r.read("metadata.annotations", metadata["annotations"])
		case key == "data" && isSecret:
			// A trace has only the keys of a Secret.
			r.add(key, slices.Collect(maps.Keys(secret.Data))...)
		default:
			r.read(key, value)
		}
	}
}

func (r *reader) read(path string, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, field := range value {
			if !strings.HasPrefix(r.object, "Service ") || !slices.Contains(allocated, key) {
				r.read(path+"."+anywhere(key, r.namespace), field)
			}
		}
	case []any:
		for _, item := range value {
			mapping, _ := item.(map[string]any)
			if name, named := mapping["name"].(string); named {
				r.read(path+"[name="+anywhere(name, r.namespace)+"]", item)
			} else {
				r.read(path+"[]", item)
			}
		}
	default:
		r.readText(path, fmt.Sprint(value))
	}
}

// readText splits a text, so that a setting in a file can be told from what stands beside it.
func (r *reader) readText(path, text string) {
	if text == "" {
		r.add(path, "")
	}
	for line := range strings.Lines(text) {
		if r.isSecret != nil && r.isSecret([]byte(line)) {
			continue
		}
		for part := range strings.SplitSeq(anywhere(line, r.namespace), ",") {
			if part = strings.TrimSpace(part); part != "" {
				r.add(path, part)
			}
		}
	}
}

func (r *reader) add(path string, values ...string) {
	place := Place{r.object, path}
	r.content[place] = append(r.content[place], values...)
}
