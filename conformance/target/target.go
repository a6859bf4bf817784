// Package target holds the file that describes an operator to the harness, and its loader.
package target

import (
	"encoding/json"
	"slices"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/fakes/remote"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// Target describes an operator. docs/targets.md describes each key.
type Target struct {
	// Name names the target in reports.
	Name     string   `json:"name" file:"required"`
	Operator Operator `json:"operator"`
	// Install lists files and folders of CRDs and other objects.
	Install []string `json:"install" file:"required"`
	// Resource is the file of the custom resource that scenarios create.
	Resource string `json:"resource" file:"required"`
	// Changes are named merge patches of the resource.
	Changes map[string]json.RawMessage `json:"changes,omitempty"`
	// Remote gives each resource a second cluster, and an installer that builds it.
	Remote *remote.Spec `json:"remote,omitempty"`
	Promises

	// Manifests is what the loader read from the files that the target names.
	Manifests Manifests `json:"-"`
}

// Manifests are the objects of a target.
type Manifests struct {
	Resource trace.Object
	// ClusterWide is installed once for a cluster, and Namespaced in the namespace of each run.
	ClusterWide, Namespaced []trace.Object
	// Remote holds the CRDs of the remote cluster.
	Remote []trace.Object
}

// Promises is the part of a target that a trace is judged by, and that it carries.
type Promises struct {
	// Replicas is the path of the resource's size, such as spec.racks[0].members.
	Replicas string `json:"replicas" file:"required"`
	// Ready is the CEL condition under which the operator says that all is well.
	Ready string `json:"ready" file:"required"`
	// Features are what the operator promises beyond the core.
	Features []scenarios.Feature `json:"features,omitempty"`
	Upgrade  *Upgrade            `json:"upgrade,omitempty"`
	Volumes  Volumes             `json:"volumes"`
	// Budget is how many members the operator may have unavailable at once.
	Budget int `json:"budget"`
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
	// Invariants are the target's own, judged beside the built-in ones.
	Invariants []Invariant `json:"invariants,omitempty"`
	// Waivers excuse known violations.
	Waivers []Waiver `json:"waivers,omitempty"`
	// Teardown lists what must go when the resource does, in the order in which it must.
	Teardown []Stage `json:"teardown,omitempty"`
}

// Has reports whether the target claims a feature.
func (p *Promises) Has(feature scenarios.Feature) bool { return slices.Contains(p.Features, feature) }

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
