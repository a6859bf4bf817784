package scenarios

import (
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/suggest"
)

// Feature is something beyond the core that a target may claim, and a scenario or an invariant may need.
type Feature string

// The features. Promise says what each means.
const (
	ScaleIn         Feature = "scale-in"
	Decommission    Feature = "decommission"
	CancelsScaleUp  Feature = "cancels-scale-up"
	HasMemberObject Feature = "member-objects"
	MemberCalls     Feature = "member-calls"
	JoinMarker      Feature = "join-marker"
	RollingUpdate   Feature = "rolling-update"
	Rollback        Feature = "rollback"
	VolumeResize    Feature = "volume-resize"
	ConfigRestarts  Feature = "config-restarts"
	RepairsChildren Feature = "repairs-children"
	Drains          Feature = "drain"
	Groups          Feature = "groups"
	RemovesGroups   Feature = "removes-groups"
	Machines        Feature = "machines"
	RemoteTeardown  Feature = "remote-teardown"
	SelfProtection  Feature = "self-protection"
	OperatorUpgrade Feature = "operator-upgrade"
	HasPrimary      Feature = "primary"
	Switchover      Feature = "switchover"
	Failover        Feature = "failover"
)

var promises = []struct {
	feature Feature
	text    string
}{
	{ScaleIn, "A smaller size removes members."},
	{Decommission, "A member is asked to leave the database before it is removed."},
	{CancelsScaleUp, "A smaller size stops a growth at once, even past members that cannot start."},
	{HasMemberObject, "Each member has an object of its own, which comes back if it is deleted."},
	{MemberCalls, "The operator calls a leaving member over HTTP."},
	{JoinMarker, "New members are told to join the running cluster, for just as long as that takes."},
	{RollingUpdate, "A new version reaches every member within the disruption budget."},
	{Rollback, "A good version replaces a broken one with no help."},
	{VolumeResize, "A larger volume size reaches every claim."},
	{ConfigRestarts, "A member is restarted when the operator changes a ConfigMap or a Secret that it mounts."},
	{RepairsChildren, "A deleted child comes back."},
	{Drains, "Evictions stay within the disruption budget, and every member can be evicted in the end."},
	{Groups, "A second group of members follows a size of its own. A target with two groups that scale claims this."},
	{RemovesGroups, "A group that is taken out of the spec loses its members, and gets new ones if it is put back."},
	{Machines, "The resource owns one machine for each member."},
	{RemoteTeardown, "What the resource has in a remote cluster is torn down first, and holds up no other resource."},
	{SelfProtection, "The operator destroys any deleted machine but the one that it runs on."},
	{OperatorUpgrade, "A new release of the operator takes over a running cluster, and restarts no member."},
	{HasPrimary, "Clients can write to one member, and never to two. A target with members.primary claims this."},
	{Switchover, "The primary hands over before its member is restarted or removed."},
	{Failover, "A change of primary loses no acknowledged write that the operator could have kept."},
}

// Features returns every feature.
func Features() []Feature {
	all := make([]Feature, len(promises))
	for i, p := range promises {
		all[i] = p.feature
	}
	return all
}

// Promise says what claiming the feature means.
func (f Feature) Promise() string {
	if i := slices.Index(Features(), f); i >= 0 {
		return promises[i].text
	}
	return ""
}

// Check reports a feature that does not exist.
func (f Feature) Check() error {
	if f.Promise() == "" {
		return suggest.Unknown("feature", f, Features())
	}
	return nil
}

// Join lists features with commas between.
func Join(features []Feature) string {
	names := make([]string, len(features))
	for i, f := range features {
		names[i] = string(f)
	}
	return strings.Join(names, ", ")
}

// Features returns those in Needs, and those without which the steps ask for what is not owed.
func (s *Scenario) Features() []Feature {
	needs := slices.Clone(s.Needs)
	size := 0
	for _, step := range s.Steps {
		t := step.Traits()
		t = t.needing(Groups, t.Group == SecondGroup)
		if t.Class == SpecChange && t.Size != nil && t.Group == "" {
			t, size = t.needing(ScaleIn, step.Scale != nil && *t.Size < size), *t.Size
		}
		for _, feature := range t.Features {
			if !slices.Contains(needs, feature) {
				needs = append(needs, feature)
			}
		}
	}
	return needs
}
