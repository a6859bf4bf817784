package scenarios

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestEachFileOfTheCatalogSuitsAnyTarget(t *testing.T) {
	files, _ := filepath.Glob("catalog/*")
	if len(files) < 40 {
		t.Errorf("the catalog has %d files, want 40 or more", len(files))
	}
	resource := regexp.MustCompile(`\bresource\b`)
	for _, file := range files {
		s, err := Load(file)
		if err != nil {
			t.Error(err)
			continue
		}
		if s.Name+".yaml" != filepath.Base(file) {
			t.Errorf("%s is called %s", file, s.Name)
		}
		if s.About == "" {
			t.Errorf("%s has no about", file)
		}
		if !slices.Equal(s.Needs, s.Features()) {
			t.Errorf("%s declares [%s], and its steps need [%s]", file, Join(s.Needs), Join(s.Features()))
		}
		for _, step := range s.Steps {
			if step.Patch != nil || resource.MatchString(step.Expect) ||
				step.Await != nil && resource.MatchString(step.Await.Condition) {
				t.Errorf("%s: %s names one operator's fields", file, step)
			}
		}
	}
}

func TestTheCoreComesFirstAndNeedsNothing(t *testing.T) {
	all, err := Catalog()
	if err != nil {
		t.Fatal(err)
	}
	var core []string
	for i, s := range all {
		if len(s.Needs) == 0 {
			if core = append(core, s.Name); len(core) != i+1 {
				t.Errorf("%s comes after a scenario that needs a feature", s.Name)
			}
		}
	}
	for _, name := range []string{
		"scale-up", "scale-up-twice", "crashloop-after-scale-up", "member-down", "pod-killed",
		"api-outage", "api-errors", "operator-crash", "at-rest", "delete", "recreate",
	} {
		if !slices.Contains(core, name) {
			t.Errorf("%s is not among those that need nothing", name)
		}
	}
}
