package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/scenarios"
)

func stepsOf(t *testing.T, lines string) []scenarios.Step {
	t.Helper()
	s, err := scenarios.Parse("f", []byte("apiVersion: seatrial.dev/v1\nkind: Scenario\nname: mine\nsteps:\n- "+
		strings.ReplaceAll(lines, "; ", "\n- ")))
	if err != nil {
		t.Fatal(err)
	}
	return s.Steps
}

func TestWhatIsGeneratedIsValidFairAndWithinTheFeatures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := Generator{KeepsVolumes: rapid.Bool().Draw(t, "keeps")}
		for _, feature := range scenarios.Features() {
			if rapid.IntRange(0, 2).Draw(t, string(feature)) < 2 {
				g.Features = append(g.Features, feature)
			}
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		all := g.Plain()
		plain := all[random.IntN(len(all))]
		if last := len(plain) - 1; plain[last].ChangesSpec() {
			held, faulty := g.Meetings(plain)
			for _, m := range slices.Concat(held, faulty) {
				all = append(all, slices.Concat(plain[:last], m.Before, plain[last:], m.After))
			}
		}
		for range 5 {
			drawn := g.Draw(random)
			all = append(all, drawn, g.Vary(random, drawn))
		}
		for _, steps := range all {
			text := (&scenarios.Scenario{Name: "drawn", Steps: steps}).YAML()
			s, err := scenarios.Parse("f", text)
			if err != nil || !g.Fair(steps) || slices.ContainsFunc(s.Features(), g.lacks) {
				t.Fatalf("fair: %t, error: %v, in\n%s", g.Fair(steps), err, text)
			}
		}
	})
}

func TestTheGeneratorUsesEveryStepThatSuitsAnyTarget(t *testing.T) {
	g, random, used := Generator{Features: scenarios.Features()}, rand.New(rand.NewPCG(1, 0)),
		map[string]bool{"patch": true}
	for range 1000 {
		for _, step := range g.Draw(random) {
			used[step.Name()] = true
		}
	}
	every, err := scenarios.Load("../../../scenarios/testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, step := range every.Steps {
		if !used[step.Name()] {
			t.Errorf("%s was never drawn", step.Name())
		}
	}
}

func TestOnlyWhatIsOwedIsFair(t *testing.T) {
	all := Generator{Features: scenarios.Features()}
	keeps := Generator{Features: scenarios.Features(), KeepsVolumes: true}
	without := func(feature scenarios.Feature) Generator {
		return Generator{
			Features: slices.DeleteFunc(scenarios.Features(), func(f scenarios.Feature) bool { return f == feature }),
		}
	}
	const (
		calledOff = "hold: {member: 3, at: pending}; scale: 4; scale: 3; settle"
		marker    = `expect: "!facts.joinMarker"`
	)
	for _, c := range []struct {
		g     Generator
		steps string
		fair  bool
	}{
		{all, "scale: 1", true},
		{without(scenarios.ScaleIn), "scale: 2", false},
		{without(scenarios.Decommission), "scale: 2", true},
		{without(scenarios.Decommission), "scale: 2; settle; scale: 1", false},
		{all, calledOff, true},
		{without(scenarios.CancelsScaleUp), calledOff, false},
		{all, "crashloop: {member: 2}; scale: 2; settle", false},
		{all, "api-outage; settle", false},
		{all, "api-outage; heal; settle", true},
		{all, "upgrade: broken; upgrade: previous", true},
		{all, "upgrade: broken; settle; upgrade: previous", false},
		{all, "upgrade: next; upgrade: previous", false},
		{without(scenarios.VolumeResize), "change: grow-volume", false},
		{all, "change: anything-else", false},
		{all, "remote: gone", false},
		{all, "remote: gone; delete: background", true},
		{all, "delete: orphan; settle; create: 3", false},
		{all, "delete: background; settle; create: 1", true},
		{keeps, "delete: background; settle; create: 1", false},
		{keeps, "delete: background; settle; create: 3", true},
		{keeps, "scale: 0; settle; scale: 1", false},
		{all, "crashloop: {member: 0}; scale: 4; await: {member: 3, is: ready}; " + marker, true},
		{all, "crashloop: {member: 0}; scale: 4; " + marker, false},
		{all, "api-outage; scale: 4; await: {member: 3, is: ready}; " + marker, false},
		{all, "remote: slow; create-neighbour: 1; settle: neighbour", true},
		{all, "api-outage; create-neighbour: 1; settle: neighbour", false},
	} {
		t.Run(fmt.Sprint(c.steps, " ", c.fair), func(t *testing.T) {
			if got := c.g.Fair(stepsOf(t, "create: 3; settle; "+c.steps)); got != c.fair {
				t.Errorf("got %t", got)
			}
		})
	}
}
