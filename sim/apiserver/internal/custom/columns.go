package custom

import (
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func columns(declared []apiextensionsv1.CustomResourceColumnDefinition) (result []kind.Column) {
	if len(declared) == 0 {
		declared = []apiextensionsv1.CustomResourceColumnDefinition{
			{Name: "Age", Type: "date", JSONPath: ".metadata.creationTimestamp"},
		}
	}
	for _, c := range declared {
		result = append(result, kind.Column{
			TableColumnDefinition: metav1.TableColumnDefinition{Name: c.Name, Type: c.Type, Format: c.Format,
				Description: c.Description, Priority: c.Priority},
			Cell: func(obj kube.Object) any { return cell(c, kind.Content(obj)) },
		})
	}
	return result
}

// cell is nil where the path leads to nothing, or to a value of another type.
func cell(c apiextensionsv1.CustomResourceColumnDefinition, content map[string]any) any {
	path := jsonpath.New(c.Name).AllowMissingKeys(true) // it has state, so it cannot be shared
	if path.Parse("{"+c.JSONPath+"}") != nil {
		return nil
	}
	found, err := path.FindResults(content)
	if err != nil || len(found) == 0 || len(found[0]) == 0 {
		return nil
	}
	if c.Type == "string" {
		var text strings.Builder
		if path.PrintResults(&text, found[0][:1]) != nil {
			return nil
		}
		return text.String()
	}
	switch value := found[0][0].Interface().(type) {
	case int64:
		if c.Type == "integer" || c.Type == "number" {
			return value
		}
	case float64:
		return map[string]any{"integer": int64(value), "number": value}[c.Type]
	case bool:
		if c.Type == "boolean" {
			return value
		}
	case string:
		if c.Type != "date" {
			return nil
		}
		if at, err := time.Parse(time.RFC3339, value); err == nil {
			return kind.Since(at)
		}
		return "<invalid>"
	}
	return nil
}
