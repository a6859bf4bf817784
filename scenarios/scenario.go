// Package scenarios holds the scenario format, its loader, and the catalog.
//
// Traits, Class and the methods that use them serve the runner and the search, and are not a stable API.
package scenarios

import (
	"bytes"
	"fmt"

	"github.com/seatrial/seatrial/internal/yamlfile"
)

// Scenario is a script of awkward moments. It ends with an implied heal and settle.
type Scenario struct {
	Name string `json:"name" file:"required"`
	// About states the promise that the scenario tests.
	About string `json:"about,omitempty"`
	// Needs are the features without which it is skipped.
	Needs []Feature `json:"needs,omitempty"`
	// Seed is the one that the command line runs it with, unless it is given another.
	Seed int64 `json:"seed,omitempty"`
	// Compare holds the resource's children at the end to those that the same changes leave without faults.
	Compare bool   `json:"compare,omitempty"`
	Steps   []Step `json:"steps" file:"required,choice=step"`
}

// YAML returns the scenario as a file that Parse reads back.
func (s *Scenario) YAML() []byte {
	var file bytes.Buffer
	fmt.Fprintf(&file, "apiVersion: %s\nkind: Scenario\nname: %q\n", yamlfile.APIVersion, s.Name)
	if s.About != "" {
		fmt.Fprintf(&file, "about: %q\n", s.About)
	}
	if len(s.Needs) > 0 {
		fmt.Fprintf(&file, "needs: [%s]\n", Join(s.Needs))
	}
	if s.Seed != 0 {
		fmt.Fprintf(&file, "seed: %d\n", s.Seed)
	}
	if s.Compare {
		file.WriteString("compare: true\n")
	}
	file.WriteString("steps:\n")
	for _, step := range s.Steps {
		fmt.Fprintf(&file, "  - %s\n", yamlfile.Choice(step))
	}
	return file.Bytes()
}
