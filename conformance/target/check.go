package target

import (
	"maps"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

const joinMarkerFact = "joinMarker"

func (t *Target) checkExpressions(root yamlfile.Node) {
	root.CheckName(t.Name)
	check := func(source string, valid func(string) error, at yamlfile.Node) {
		if source != "" {
			at.Check(valid(source))
		}
	}
	check(t.Replicas, fieldpath.Check, root.Key("replicas"))
	if t.Upgrade != nil {
		check(t.Upgrade.Path, fieldpath.Check, root.Key("upgrade", "path"))
	}
	check(t.Ready, expr.Resource.CheckCondition, root.Key("ready"))
	for _, name := range slices.Sorted(maps.Keys(t.Facts)) {
		valid := expr.Resource.Check
		if name == joinMarkerFact {
			valid = expr.Resource.CheckCondition
		}
		if at := root.Key("facts", name); at.Sound() {
			at.Check(valid(t.Facts[name]))
		}
	}
	members := root.Key("members")
	check(t.Members.JoinWhen, expr.Member.CheckCondition, members.Key("joinWhen"))
	check(t.Members.LeaveWhen, expr.Member.CheckCondition, members.Key("leaveWhen"))
	for i, route := range t.Members.HTTP {
		at := members.Key("http").Item(i)
		if port := at.Key("port"); port.Sound() && (route.Port < 1 || route.Port > 65535) {
			port.Errorf("port %d is not from 1 to 65535", route.Port)
		}
		if route.Path != "" && (!strings.HasPrefix(route.Path, "/") || strings.Contains(route.Path, "?")) {
			at.Key("path").Errorf(`path must start with "/" and have no query`)
		}
		check(route.Reply, expr.Reply.Check, at.Key("reply"))
	}
	if t.Members.Object == nil && (t.Members.JoinWhen != "" || t.Members.LeaveWhen != "" || len(t.Members.Reports) > 0) {
		members.Errorf("joinWhen, leaveWhen and reports are about the member's object, so members needs \"object\"")
	}
}

// checkFeatures records each claimed feature that the target gives no way to test.
func (t *Target) checkFeatures(root yamlfile.Node) {
	needs := map[scenarios.Feature]struct {
		what string
		met  bool
	}{
		scenarios.Decommission:    {"members.leaveWhen", t.Members.LeaveWhen != ""},
		scenarios.CancelsScaleUp:  {"the feature scale-in", t.Has(scenarios.ScaleIn)},
		scenarios.HasMemberObject: {"members.object", t.Members.Object != nil},
		scenarios.MemberCalls:     {"members.http", len(t.Members.HTTP) > 0},
		scenarios.JoinMarker:      {"facts." + joinMarkerFact, t.Members.JoinMarker != ""},
		scenarios.RollingUpdate:   {"upgrade", t.Upgrade != nil},
		scenarios.Rollback:        {"upgrade.broken", t.Upgrade != nil && t.Upgrade.Broken != ""},
		scenarios.VolumeResize:    {"changes.grow-volume", t.Changes["grow-volume"] != nil},
		scenarios.Machines:        {"machines", t.Machines != nil},
		scenarios.SelfProtection:  {"machines", t.Machines != nil},
		scenarios.RemoteTeardown:  {"remote and teardown", t.Remote != nil && len(t.Teardown) > 0},
	}
	for i, feature := range t.Features {
		at := root.Key("features").Item(i)
		if at.Sound() {
			at.Check(feature.Check())
		}
		if need, has := needs[feature]; has && !need.met {
			at.Errorf("the feature %s needs %s", feature, need.what)
		}
	}
	if !t.Has(scenarios.JoinMarker) {
		t.Members.JoinMarker = ""
	}
}
