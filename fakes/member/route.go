package member

import (
	"encoding/json"
	"net/http"
	"reflect"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/seatrial/seatrial/internal/expr"
)

// Route is a request that a member answers.
type Route struct {
	Port   int    `json:"port" file:"required"`
	Method string `json:"method" file:"required,oneof=GET|POST|PUT|PATCH|DELETE"`
	Path   string `json:"path" file:"required"`
	// Reply is a CEL expression over member (id, index, phase). A string is sent as it is, anything else as JSON.
	Reply string `json:"reply,omitempty"`
}

// Answer is the status and the body with which a member in that state answers a request.
func (s Spec) Answer(memory Memory, port int, method, path string) (int, []byte, error) {
	for _, route := range s.HTTP {
		if route.Port != port || route.Method != method || route.Path != path {
			continue
		}
		if route.Reply == "" {
			return http.StatusOK, nil, nil
		}
		member := map[string]any{"id": memory.ID, "index": memory.Index, "phase": string(memory.Phase)}
		value, err := expr.Reply.Value(route.Reply, expr.Vars{"member": member})
		if err != nil {
			return 0, nil, err
		}
		if text, ok := value.Value().(string); ok {
			return http.StatusOK, []byte(text), nil
		}
		native, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
		if err != nil {
			return 0, nil, err
		}
		body, err := json.Marshal(native.(*structpb.Value).AsInterface()) //nolint:forcetypeassert // the type asked for
		return http.StatusOK, body, err
	}
	return http.StatusNotFound, nil, nil
}
