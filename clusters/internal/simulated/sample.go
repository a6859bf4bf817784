package simulated

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/controllers"
)

// An operator that counts nodes before it makes a pod finds one for each member, within these bounds.
const (
	fewestNodes = 3
	mostSpares  = 32
)

// surroundingsFor reads from the sample what a cluster that was built for it would have.
// A custom resource has no common schema, so this goes by the names that Kubernetes gives those fields.
func surroundingsFor(run clusters.Run) controllers.Surroundings {
	s := controllers.Surroundings{Nodes: min(max(run.MaxSize, fewestNodes), mostSpares), NodeLabels: map[string]string{}}
	if run.Sample == nil {
		return s
	}
	fields, _ := kube.Fields(run.Sample) // it came from JSON
	walk("", fields, func(parent, key string, value string) {
		parent, name := strings.ToLower(parent), strings.ToLower(key)
		switch {
		case parent == "nodeselector":
			if key != corev1.LabelHostname && s.NodeLabels[key] == "" &&
				len(validation.IsQualifiedName(key))+len(validation.IsValidLabelValue(value)) == 0 {
				s.NodeLabels[key] = value
			}
		case strings.HasSuffix(name, "storageclass"), strings.HasSuffix(name, "storageclassname"),
			name == "class" && strings.Contains(parent, "storage"):
			if len(validation.IsDNS1123Subdomain(value)) == 0 && !slices.Contains(s.StorageClasses, value) {
				s.StorageClasses = append(s.StorageClasses, value)
			}
		}
	})
	return s
}

// walk visits each field that holds a string, in a fixed order, with the key under which its object stands.
func walk(parent string, value any, visit func(parent, key, value string)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walk(parent, item, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if text, ok := value[key].(string); ok {
				visit(parent, key, text)
			}
			walk(key, value[key], visit)
		}
	}
}
