package runner

import (
	"reflect"
	"testing"

	"github.com/seatrial/seatrial/scenarios"
)

func TestEveryStepHasTraitsAndAHandler(t *testing.T) {
	handlers := (&Run{}).handlers()
	for field := range reflect.TypeFor[scenarios.Step]().Fields() {
		if field.Name == "Timeout" {
			continue
		}
		var step scenarios.Step
		switch value := reflect.ValueOf(&step).Elem().FieldByIndex(field.Index); value.Kind() {
		case reflect.Pointer:
			value.Set(reflect.New(field.Type.Elem()))
		case reflect.String:
			value.SetString("some")
		default:
			value.SetBytes([]byte("{}"))
		}
		if step.Traits().Class == 0 {
			t.Errorf("Step.Traits has no case for %s", field.Name)
		}
		if handlers[step.Name()] == nil {
			t.Errorf("the step %s has no handler", step.Name())
		}
		delete(handlers, step.Name())
	}
	for name := range handlers {
		t.Errorf("%s has a handler, and is no step", name)
	}
}
