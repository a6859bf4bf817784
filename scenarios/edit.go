package scenarios

import "encoding/json"

// Set gives one field of the resource a value.
type Set struct {
	// Path is such as spec.tolerations, or spec.racks[0].labels.
	Path  string          `json:"path" file:"required"`
	Value json.RawMessage `json:"value" file:"required,any"`
}

// Object names an object in the run's namespace.
type Object struct {
	Kind string `json:"kind" file:"required"`
	Name string `json:"name" file:"required"`
}

// Field is the path that the step sets or unsets; empty for any other step.
func (s Step) Field() string {
	if s.Set != nil {
		return s.Set.Path
	}
	return s.Unset
}
