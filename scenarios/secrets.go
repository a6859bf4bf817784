package scenarios

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// WithoutSecrets returns a copy in which each value of an applied Secret has a stand-in, and those values.
// Values that differed still differ, so the copy can be played.
func (s *Scenario) WithoutSecrets() (_ *Scenario, values []string) {
	clean := *s
	clean.Steps = slices.Clone(s.Steps)
	for i, step := range clean.Steps {
		clean.Steps[i] = step.withSecrets(func(value string) string {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
			return fmt.Sprint("stand-in-", slices.Index(values, value)+1)
		})
	}
	return &clean, values
}

// withSecrets replaces the values of the Secret that the step applies, if it does.
func (s Step) withSecrets(replace func(value string) string) Step {
	var object map[string]any
	if s.Apply == nil || json.Unmarshal(s.Apply, &object) != nil || object["kind"] != "Secret" {
		return s
	}
	for _, field := range []string{"data", "stringData"} {
		values, _ := object[field].(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text := fmt.Sprint(values[key])
			if values[key] == nil {
				continue
			}
			if field == "stringData" {
				values[key] = replace(text)
				continue
			}
			decoded, _ := base64.StdEncoding.DecodeString(text) // the API server refuses what is not base64
			values[key] = []byte(replace(string(decoded)))
		}
	}
	metadata, _ := object["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	s.Apply, _ = json.Marshal(object) // it came from JSON
	return s
}
