package target

import (
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/invariants/names"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// Invariant is a promise of the target's own. It has either Always or Settled.
type Invariant struct {
	Name string `json:"name" file:"required"`
	// Always is a CEL condition that must hold for as long as the resource lives.
	Always string `json:"always,omitempty"`
	// Within is how long that condition may be false.
	Within time.Duration `json:"within,omitempty"`
	// Settled is one that must hold whenever the cluster has settled.
	Settled string `json:"settled,omitempty"`
}

// Waiver keeps a known violation from failing a run. The report still shows it.
type Waiver struct {
	Invariant string `json:"invariant" file:"required"`
	// Scenarios limits it to those; with none it covers all.
	Scenarios []string `json:"scenarios,omitempty"`
	Reason    string   `json:"reason" file:"required"`
}

// Waives returns the reason for which a violation is waived; empty if it is not.
func (p *Promises) Waives(invariant, scenario string) string {
	for _, w := range p.Waivers {
		if w.Invariant == invariant && (len(w.Scenarios) == 0 || slices.Contains(w.Scenarios, scenario)) {
			return w.Reason
		}
	}
	return ""
}

func (t *Target) checkInvariants(root yamlfile.Node) {
	known := names.All()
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
