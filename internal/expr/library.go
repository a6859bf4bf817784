package expr

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	"google.golang.org/protobuf/types/known/structpb"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// library has the functions that every scope adds to those of CEL itself.
func library() []cel.EnvOption {
	return []cel.EnvOption{
		ext.Strings(), ext.Bindings(), ext.Encoders(), ext.Regex(), ext.TwoVarComprehensions(),
		cel.Function("json.decode",
			cel.Overload("json_decode_string", []*cel.Type{cel.StringType}, cel.DynType, cel.UnaryBinding(decodeJSON)),
			cel.Overload("json_decode_bytes", []*cel.Type{cel.BytesType}, cel.DynType, cel.UnaryBinding(decodeJSON))),
	}
}

func decodeJSON(text ref.Val) ref.Val {
	data, _ := text.ConvertToType(types.BytesType).(types.Bytes) // the overloads take nothing else
	var value any
	if err := utiljson.Unmarshal(data, &value); err != nil {
		return types.WrapErr(err)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// Bytes evaluates an expression to what is sent of it: a string or bytes as they are, and anything else as JSON.
// Reading something that does not exist is an error.
func (s *Scope) Bytes(source string, vars Vars) ([]byte, error) {
	value, err := s.evaluate(source, vars)
	switch value := value.(type) {
	case nil:
		return nil, err
	case types.Bytes:
		return value, nil
	case types.String:
		return []byte(value), nil
	}
	native, err := toNative(source, value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(native)
}

func toNative(source string, value ref.Val) (any, error) {
	native, err := value.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return native.(*structpb.Value).AsInterface(), nil //nolint:forcetypeassert // the type asked for
}
