package target

import (
	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

func (t *Target) checkRefusal(at yamlfile.Node) {
	switch r := t.RefusesShrink; {
	case r == nil || !at.Sound():
	case t.Has(scenarios.ScaleIn):
		at.Errorf("a target cannot both claim scale-in and refuse to shrink")
	case (r.By == contract.InStatus) != (r.Says != ""):
		at.Errorf(`write "refusesShrink: admission", or "refusesShrink: {by: status, says: CONDITION}"`)
	case r.By == contract.InStatus:
		at.Key("says").Check(expr.Resource.CheckCondition(r.Says))
		if t.Manifests.Resource != nil {
			at.Key("says").Check(t.resourceSchema().hasAll(expr.Resource.Paths(r.Says, "resource")))
		}
	}
}
