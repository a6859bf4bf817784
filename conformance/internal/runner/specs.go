package runner

import (
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/scenarios"
)

// Spec is one of those that a scenario's fields go through, with the size and the version that the scenario ends with.
type Spec struct {
	// Step is the index of the step that asks for it.
	Step     int
	Resource *unstructured.Unstructured
	// Scenario creates the resource, after the objects that the scenario applies.
	Scenario *scenarios.Scenario
}

// Specs returns those of the last resource that a scenario creates; none unless it sets or unsets a field of that.
func Specs(t *target.Target, s *scenarios.Scenario) []Spec {
	var (
		asking  []int
		size    int
		applies []scenarios.Step
	)
	for i, step := range s.Steps {
		switch {
		case step.Create != nil:
			asking, size = []int{i}, *step.Create
		case step.Field() != "":
			asking = append(asking, i)
		case step.Scale != nil && step.Scale.Group == "":
			size = step.Scale.To
		case step.Apply != nil:
			applies = append(applies, step)
		}
	}
	if len(asking) < 2 {
		return nil
	}
	creation := &scenarios.Scenario{Name: "fresh-creation", Steps: append(applies, scenarios.Step{Create: &size})}
	var specs []Spec
	for _, last := range asking {
		steps := slices.Clone(s.Steps[asking[0] : last+1])
		for _, later := range s.Steps[last+1:] {
			if later.Field() == "" {
				steps = append(steps, later)
			}
		}
		// The run itself reports a step that does not fit the resource.
		if resource, err := afterChanges(t, steps); err == nil {
			specs = append(specs, Spec{Step: last, Resource: resource, Scenario: creation})
		}
	}
	return specs
}

// afterChanges returns the target's resource as some steps leave it, its size aside.
func afterChanges(t *target.Target, steps []scenarios.Step) (*unstructured.Unstructured, error) {
	resource, err := editable(t.Manifests.Resource)
	var versions history
	if t.Upgrade != nil {
		versions = history{fieldpath.Get(resource.Object, t.Upgrade.Path)}
	}
	for i := 0; err == nil && i < len(steps); i++ {
		switch step := steps[i]; {
		case step.Field() != "":
			err = edit(resource.Object, step)
		case step.Upgrade != "" && t.Upgrade != nil:
			err = fieldpath.Set(resource.Object, t.Upgrade.Path, versions.take(step, t.Upgrade))
		case step.Patch != nil:
			err = merge(resource, step.Patch)
		case step.Change != "":
			err = merge(resource, t.Changes[step.Change])
		}
	}
	return resource, err
}

func merge(resource *unstructured.Unstructured, patch json.RawMessage) error {
	data, err := resource.MarshalJSON()
	if err == nil {
		data, err = jsonpatch.MergePatch(data, patch)
	}
	if err != nil {
		return err
	}
	return resource.UnmarshalJSON(data)
}
