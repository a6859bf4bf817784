// Package contract holds what an operator promises, as its target file says.
package contract

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/scenarios"
)

// Contract is the part of a target that a run is judged by. Each trace carries a copy.
type Contract struct {
	// Replicas is the path of the resource's size, such as spec.racks[0].members.
	Replicas string `json:"replicas,omitempty"`
	// Groups take the place of Replicas where there are several sizes. Scenarios scale the first unless they name one.
	Groups []Group `json:"groups,omitempty"`
	// Sizes, if set, are the only ones that the first group may have. The loader takes them from the CRD's enum.
	Sizes []int `json:"sizes,omitempty"`
	// Surge is how many members there may be above a group's size, while members are rolled or replaced.
	Surge int `json:"surge,omitempty"`
	// Ready is the CEL condition under which the operator says that all is well.
	Ready string `json:"ready" file:"required"`
	// Features are what the operator promises beyond the core.
	Features []scenarios.Feature `json:"features,omitempty"`
	Upgrade  *Upgrade            `json:"upgrade,omitempty"`
	Volumes  Volumes             `json:"volumes"`
	// Budget is how many members the operator may have unavailable at once, in all groups together.
	Budget int `json:"budget"`
	// BudgetIsDefault says that the target sets no budget, for all groups or for one.
	BudgetIsDefault bool `json:"budgetIsDefault,omitempty" file:"-"`
	// Timeouts are the time that the operator gets.
	Timeouts Timeouts `json:"timeouts"`
	// StatusResync says that the operator writes its resource's status now and then even at rest.
	StatusResync bool `json:"statusResync,omitempty"`
	// Facts are named CEL expressions that scenarios may use.
	Facts map[string]string `json:"facts,omitempty"`
	// Members says how members deal with the operator.
	Members  member.Spec `json:"members"`
	Machines *Machines   `json:"machines,omitempty"`
	// RefusesShrink says that the operator turns down a smaller size.
	RefusesShrink *Refusal `json:"refusesShrink,omitempty"`
	// RestartsOnUpgrade is the target's operator.previous.restartsMembers.
	RestartsOnUpgrade bool `json:"restartsOnUpgrade,omitempty" file:"-"`
	// Invariants are the target's own, judged beside the built-in ones.
	Invariants []Invariant `json:"invariants,omitempty"`
	// Waivers excuse known violations.
	Waivers []Waiver `json:"waivers,omitempty"`
	// Teardown lists what must go when the resource does, in the order in which it must.
	Teardown []Stage `json:"teardown,omitempty"`
}

// Has reports whether the target claims a feature.
func (c *Contract) Has(feature scenarios.Feature) bool { return slices.Contains(c.Features, feature) }

// Upgrade is how to change the version.
type Upgrade struct {
	// Path is the field of the resource that has the version, such as spec.image.
	Path string `json:"path" file:"required"`
	// Next is a good version, other than the resource's own.
	Next string `json:"next" file:"required"`
	// Broken is a version with which no pod is ever ready.
	Broken string `json:"broken,omitempty"`
}

// What happens to claims.
const (
	Retain = "retain"
	Delete = "delete"
)

// Volumes says what should happen to the claims of a member that is scaled away, and of a deleted resource.
type Volumes struct {
	Scaled  string `json:"scaled" file:"shorthand,oneof=retain|delete"`
	Deleted string `json:"deleted" file:"shorthand,oneof=retain|delete"`
}

// Machines describes the machines that the operator manages.
type Machines struct {
	// Template is a machine, in whose text {role}, {node} and {nodeUID} are replaced.
	Template json.RawMessage `json:"template" file:"required"`
}

// Stage is one step of a teardown: all the objects of a kind.
type Stage struct {
	Cluster string `json:"cluster,omitempty" file:"oneof=main|remote"`
	Kind    string `json:"kind" file:"required"`
}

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
