package trace

import "encoding/json"

// Creation is what comes of creating the resource afresh, with one of the specs that a scenario's fields go through.
// All of a trace's have the size and the version that the scenario ends with.
type Creation struct {
	// Step is the index of the step that asks for the spec; that of the create for the first.
	Step int `json:"step"`
	// Failure is why it did not settle. Sized says that it got all its members even so.
	Failure string `json:"failure,omitempty"`
	Sized   bool   `json:"sized,omitempty"`
	// Spec is the resource's once it has settled; empty if there is nothing to compare.
	Spec json.RawMessage `json:"spec,omitempty"`
	// Fields has those of the children's in which the creations differ, without what differs by chance.
	Fields []Field `json:"fields,omitempty"`
}

// Field is a field of a child.
type Field struct {
	// Object is such as "Service db". With no Path, the field stands for the object itself.
	Object string `json:"object"`
	Path   string `json:"path,omitempty"`
	// Values has one entry for each item of a list, and for each line of a text or part between commas.
	Values []string `json:"values,omitempty"`
}
