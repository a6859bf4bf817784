package target

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

func (t *Target) checkInvariants(root yamlfile.Node) {
	var known []string
	for _, invariant := range invariants.BuiltInFor(&t.Contract) {
		known = append(known, invariant.Name)
	}
	for i, invariant := range t.Invariants {
		at := root.Key("invariants").Item(i)
		if !at.Sound() {
			known = append(known, invariant.Name)
			continue
		}
		at.CheckName(invariant.Name)
		switch {
		case slices.Contains(known, invariant.Name):
			at.Key("name").Errorf("there is an invariant called %s already", invariant.Name)
		case (invariant.Always == "") == (invariant.Settled == ""):
			at.Errorf(`an invariant needs either "always" or "settled"`)
		case invariant.Always != "":
			t.checkInvariant(invariant.Always, at.Key("always"))
		case invariant.Within != 0:
			at.Key("within").Errorf(`within goes with "always"`)
		default:
			t.checkInvariant(invariant.Settled, at.Key("settled"))
		}
		known = append(known, invariant.Name)
	}
	for i, waiver := range t.Waivers {
		switch at := root.Key("waivers").Item(i); {
		case !at.Sound():
		case !slices.Contains(known, waiver.Invariant):
			at.Key("invariant").Check(suggest.Unknown("invariant", waiver.Invariant, known))
		case strings.TrimSpace(waiver.Reason) == "":
			at.Key("reason").Errorf("a waiver needs a reason, which the report shows")
		}
	}
}

// checkInvariant also refuses names that match nothing, with which the condition could never be broken.
func (t *Target) checkInvariant(source string, at yamlfile.Node) {
	at.Check(expr.Invariant.CheckCondition(source))
	for _, fact := range expr.Invariant.Selects(source, "facts") {
		if t.Facts[fact] == "" {
			at.Errorf("the target has no fact called %s", fact)
		}
	}
	if t.Manifests.Resource == nil {
		return
	}
	kinds := kindNames(t.Manifests.ClusterWide)
	for _, kind := range expr.Invariant.Selects(source, "objects") {
		if !slices.Contains(kinds, kind) {
			at.Check(suggest.Unknown("kind", kind, kinds))
		}
	}
	at.Check(t.resourceSchema().hasAll(expr.Invariant.Paths(source, "resource")))
}
