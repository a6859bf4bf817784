package contract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/scenarios"
)

func scenarioOf(t *testing.T, steps string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("s", []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: s\nsteps:\n- "+
		strings.ReplaceAll(steps, "; ", "\n- ")))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFit(t *testing.T) {
	odd := []int{1, 3, 5, 7}
	for name, test := range map[string]struct {
		sizes       []int
		steps, want string
	}{
		"any size will do":      {nil, "create: 3; scale: 4", "create: 3; scale: 4"},
		"the sizes are allowed": {odd, "create: 3; scale: 5; scale: 0", "create: 3; scale: 5; scale: 0"},
		"each growth keeps its first member": {odd,
			"create: 3; crashloop: {member: 3}; scale: 4; no-room: {from: 4}; scale: 5; kill-pod: {member: 1}",
			"create: 3; crashloop: {member: 3}; scale: 5; no-room: {from: 5}; scale: 7; kill-pod: {member: 1}"},
		"a shrink still removes its member": {odd,
			"create: 3; hold: {member: 2, at: leaving}; scale: 2", "create: 5; hold: {member: 3, at: leaving}; scale: 3"},
		"roles and other groups stay": {odd,
			"create: 2; kill-pod: {member: primary}; scale: {group: edge, to: 2}",
			"create: 3; kill-pod: {member: primary}; scale: {group: edge, to: 2}"},
		"there is no room above": {[]int{5, 3, 1}, "create: 3; scale: 4; scale: 5", "create: 1; scale: 3; scale: 5"},
		"a member would be lost": {[]int{1, 3},
			"create: 3; kill-pod: {member: 2}; scale: 4", "create: 3; kill-pod: {member: 2}; scale: 4"},
		"the sizes are too few": {[]int{3}, "create: 3; scale: 4", "create: 3; scale: 4"},
	} {
		c := contract.Contract{Sizes: test.sizes, Groups: []contract.Group{{Name: "core"}, {Name: "edge"}}}
		given := scenarioOf(t, test.steps)
		if got, want := string(c.Fit(given).YAML()), string(scenarioOf(t, test.want).YAML()); got != want {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
		if !slices.Equal(given.YAML(), scenarioOf(t, test.steps).YAML()) {
			t.Errorf("%s: the scenario that was given has changed", name)
		}
	}
}

// A certificate's plan is fitted, and the runner then fits each of its scenarios again.
func TestTheCatalogFitsOddSizesOnce(t *testing.T) {
	catalog, err := scenarios.Catalog()
	if err != nil {
		t.Fatal(err)
	}
	c := contract.Contract{Replicas: "spec.replicas", Sizes: []int{0, 1, 3, 5, 7, 9}}
	for _, s := range catalog {
		fitted := c.Fit(s)
		for _, step := range fitted.Steps {
			if traits := step.Traits(); traits.Size != nil && traits.Group == "" && !slices.Contains(c.Sizes, *traits.Size) {
				t.Errorf("%s still has %s", s.Name, step)
			}
		}
		if c.Fit(fitted) != fitted {
			t.Errorf("%s changes when it is fitted again", s.Name)
		}
	}
}
