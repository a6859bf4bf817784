// Package trace holds the events of a run, and their JSON Lines form. A trace
// has all that is needed to judge the run again with no cluster.
package trace

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// Format is the version of the files that Write makes.
const Format = 2

// Trace is the record of one run.
type Trace struct {
	Header Header
	Events []Event
}

// Header is the first line of a trace.
type Header struct {
	Format   int    `json:"format"`
	Scenario string `json:"scenario"`
	Seed     int64  `json:"seed"`
	// Cluster is sim, envtest or kind.
	Cluster    string `json:"cluster"`
	Kubernetes string `json:"kubernetes,omitempty"`
	// Controllers is "real" on envtest with kube-controller-manager.
	Controllers string `json:"controllers,omitempty"`
	Namespace   string `json:"namespace"`
	// Virtual says that the times are virtual.
	Virtual bool `json:"virtual,omitempty"`
	// Members says that the members reported what happened inside the database.
	Members bool `json:"members,omitempty"`
	// Inspected says that the members were a real database, and that the target's commands sampled its state.
	Inspected bool `json:"inspected,omitempty"`
	// Unreachable says why the operator may have been unable to reach the members, with no sign of that in the trace.
	Unreachable string `json:"unreachable,omitempty"`
	// RealNodes says that real kubelets ran the pods.
	RealNodes bool `json:"realNodes,omitempty"`
	// StandInEndpoints says that the addresses in endpoints only stood for those of the pods.
	StandInEndpoints bool `json:"standInEndpoints,omitempty"`
	// Patient says that each settle waited out the longest pause that a slow operator may make.
	Patient bool `json:"patient,omitempty"`
	// Prompt says that a patient run of the same scenario saw the operator make no such pause.
	Prompt bool `json:"prompt,omitempty"`
	// Resource is the object that the scenario creates.
	Resource Resource `json:"resource"`
	// Promises is the part of the target that the run is judged by.
	Promises json.RawMessage `json:"promises,omitempty"`
	// Undisturbed is set for a scenario that compares its end state.
	Undisturbed *Undisturbed `json:"undisturbed,omitempty"`
	// Creations is set for a scenario that sets or unsets a field.
	Creations []Creation `json:"creations,omitempty"`
}

// Undisturbed is how the same changes of the spec end with no faults.
type Undisturbed struct {
	// Children has "Kind name" of each child that must be there at the end.
	Children []string `json:"children,omitempty"`
	// Optional has the children that may be there. A kind alone stands for all of that kind.
	Optional []string `json:"optional,omitempty"`
	// Failure is why there is nothing to compare with.
	Failure string `json:"failure,omitempty"`
}

// Resource names the operator's custom resource.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Plural     string `json:"plural"`
	Name       string `json:"name"`
}

// The actors that a verdict depends on. Others, such as "kubelet", only tell the story.
const (
	ByScenario = "scenario"
	ByOperator = "operator"
)

// The clusters of a run: the one in which the resource lives, and the resource's remote one.
const (
	Main   = "main"
	Remote = "remote"
)

// Event is one thing that happened. Exactly one of its pointers is set.
type Event struct {
	// At counts from the start of the run; in JSON it is in nanoseconds.
	At      time.Duration `json:"at"`
	Cluster string        `json:"cluster"`
	// Actor is empty where it is not known.
	Actor string `json:"actor,omitempty"`

	Step    *Step    `json:"step,omitempty"`
	Outcome *Outcome `json:"outcome,omitempty"`
	Fault   *Fault   `json:"fault,omitempty"`
	Change  *Change  `json:"change,omitempty"`
	Gap     *Gap     `json:"gap,omitempty"`
	Request *Request `json:"request,omitempty"`
	Call    *Call    `json:"call,omitempty"`
	Process *Process `json:"process,omitempty"`
	Member  *Member  `json:"member,omitempty"`

	Replication *Replication `json:"replication,omitempty"`
	Ack         *Ack         `json:"ack,omitempty"`

	Suspension  *Suspension  `json:"suspension,omitempty"`
	Disturbance *Disturbance `json:"disturbance,omitempty"`
}

// Disturbance is something that an operator did in virtual time, after which its run depends on real time.
type Disturbance string

// The disturbances.
const (
	// Stuck is a busy loop, or a system call that blocks.
	Stuck        Disturbance = "stuck"
	ChildProcess Disturbance = "child-process"
)

// Describe says what the operator did, with no subject.
func (d Disturbance) Describe() string {
	if d == ChildProcess {
		return "started a child process"
	}
	return "ran a busy loop, or made a system call that blocks"
}

// Suspension is the end of a time in which the harness did not run, as after Ctrl-Z.
type Suspension struct {
	Since time.Duration `json:"since"`
}

// Step is the beginning of a step of the scenario.
type Step struct {
	// Text is the step as a scenario file would have it.
	Text string `json:"text"`
	// Implied marks the heal and the settle that end every scenario.
	Implied bool `json:"implied,omitempty"`
	// Resizes says that the step asks for a size.
	Resizes bool `json:"resizes,omitempty"`
	// GrowsVolumes says that the step asks for larger volumes.
	GrowsVolumes bool `json:"growsVolumes,omitempty"`
	// Edits says that the step changes one field, which the API server or the operator may refuse.
	Edits bool `json:"edits,omitempty"`
	// Applies says that the step writes another object, or upgrades the operator, and members may restart for that.
	Applies bool `json:"applies,omitempty"`
}

// Outcome is the end of a step that waits.
type Outcome struct {
	// Of is "settle", "neighbour" for a settle of the neighbour, "await" or "expect".
	// Of is "flood" where the harness ended the run because it had grown too large.
	Of  string `json:"of"`
	Met bool   `json:"met"`
	// Condition is what an await or an expect waited for, or the limit that a flood reached.
	Condition string `json:"condition,omitempty"`
	// Since is when the wait began.
	Since time.Duration `json:"since"`
	// Timeout is the step's own; 0 if it has none.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Unplayed lists the steps that were dropped because the wait failed.
	Unplayed []string `json:"unplayed,omitempty"`
}

// FaultState is how far a fault has come.
type FaultState string

// A fault is armed, takes effect if the run gives it the chance, and ends.
const (
	Armed FaultState = "armed"
	Fired FaultState = "fired"
	Ended FaultState = "ended"
)

// Fault is a change in the state of a fault or a hold.
type Fault struct {
	// ID joins the events of one fault.
	ID int `json:"id"`
	// Kind is the step that made it, such as "crashloop", and Text that step in full.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Variant is where a hold stops its member, or what is wrong with a remote cluster.
	Variant string `json:"variant,omitempty"`
	// Member is the index in Group that the fault is aimed at; for no-room, the lowest.
	Group  string `json:"group,omitempty"`
	Member *int   `json:"member,omitempty"`
	// Pod is that of the member which the fault stays with, where members change their indexes.
	Pod string `json:"pod,omitempty"`
	// Counted says that the fault ends by itself once it has fired often enough, so it blocks nothing for good.
	Counted bool        `json:"counted,omitempty"`
	State   FaultState  `json:"state"`
	Traits  FaultTraits `json:"traits,omitzero"`
}

// FaultTraits are all that the judge knows of what a fault does.
type FaultTraits struct {
	// HindersOperator says that the fault gets in the way of the operator's own work, and not just of a member.
	HindersOperator bool `json:"hindersOperator,omitempty"`
	// StalesView says that the operator's caches may fall behind the API server.
	StalesView bool `json:"stalesView,omitempty"`
	// BlocksStart says that the fault keeps a member from starting, and AndAbove that it does so for higher indexes too.
	BlocksStart bool `json:"blocksStart,omitempty"`
	AndAbove    bool `json:"andAbove,omitempty"`
	// DeletesPod says that the member's pod may go with no word from the operator.
	DeletesPod bool `json:"deletesPod,omitempty"`
	// Evicts says that the fault drains the node of its member or, with none, the nodes of its group or of all members.
	Evicts bool `json:"evicts,omitempty"`
	// CutsOff says that the member is down, whatever its pod reports.
	CutsOff bool `json:"cutsOff,omitempty"`
	// RemoteOnly says that the fault hits only the resource's own remote cluster.
	RemoteOnly bool `json:"remoteOnly,omitempty"`
	// Permanent says that the resource can never settle again, until it is deleted.
	Permanent bool `json:"permanent,omitempty"`
}

// Object is a Kubernetes object: typed where client-go knows the kind, unstructured elsewhere.
type Object = interface {
	metav1.Object
	runtime.Object
}

// Change is an object's new state, from an undisturbed watch.
type Change struct {
	Type   watch.EventType `json:"type"`
	Object Object          `json:"object"`
	// Verb and Sent describe the request behind the change, where it is known.
	Verb string        `json:"verb,omitempty"`
	Sent time.Duration `json:"sent,omitempty"`
}

// Gap says that the watch lost changes to a kind.
type Gap struct {
	Kind string `json:"kind"`
}

// Request is a request to the API server, at the time of its answer.
type Request struct {
	Verb        string        `json:"verb"`
	Group       string        `json:"group,omitempty"`
	Resource    string        `json:"resource"`
	Subresource string        `json:"subresource,omitempty"`
	Name        string        `json:"name,omitempty"`
	Sent        time.Duration `json:"sent"`
	// Code is the status that the caller got; 0 if the connection failed.
	Code int `json:"code"`
	// Injected says that a fault, not the API server, chose the answer.
	Injected bool `json:"injected,omitempty"`
	// Denied says that the operator's roles do not allow the request.
	Denied bool `json:"denied,omitempty"`
	// DryRun says that the server was asked to store nothing.
	DryRun bool `json:"dryRun,omitempty"`
	// Broke marks the end of a watch that the caller did not close. Its beginning was an earlier event.
	Broke bool `json:"broke,omitempty"`
	// UID and ResourceVersion are those of the object that a write landed on.
	UID             types.UID `json:"uid,omitempty"`
	ResourceVersion string    `json:"resourceVersion,omitempty"`
	// LabelSelector is that of a deletecollection.
	LabelSelector string `json:"labelSelector,omitempty"`
	// Message is the reason for a refusal.
	Message string `json:"message,omitempty"`
}

// Writes reports whether the request asks for a change.
func (r *Request) Writes() bool {
	return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" && !r.DryRun
}

// Subject names what the request is about, such as "pods db-0/status".
func (r *Request) Subject() string {
	return strings.TrimSuffix(strings.TrimSpace(r.Resource+" "+r.Name)+"/"+r.Subresource, "/")
}

// IsHousekeeping reports whether the request is of a kind that goes on for ever in a healthy operator.
func (r *Request) IsHousekeeping() bool {
	return r.Resource == "leases" || r.Resource == "events" || r.Group == "authentication.k8s.io" ||
		r.Group == "authorization.k8s.io"
}

// ProcessState is what became of the operator's process.
type ProcessState string

// A panic may have been recovered, so it does not mean that the process ended.
const (
	Started  ProcessState = "started"
	Exited   ProcessState = "exited"
	Killed   ProcessState = "killed"
	Panicked ProcessState = "panicked"
)

// Process is an event in the life of the operator.
type Process struct {
	State   ProcessState `json:"state"`
	Message string       `json:"message,omitempty"`
}

// MemberAct is something that a member did.
type MemberAct string

// A member with an empty volume goes from Joining to Joined or Founded, and at last from Leaving to Left.
const (
	// Booted means that the member's process started.
	Booted MemberAct = "booted"
	// Joining means that the member began to join, for the first time on this volume.
	Joining MemberAct = "joining"
	Joined  MemberAct = "joined"
	// Founded means that the member made a database cluster of its own.
	Founded MemberAct = "founded"
	Leaving MemberAct = "leaving"
	Left    MemberAct = "left"
	// Unconfirmed means that real members disagree on whether this one is among them, or that none has answered.
	Unconfirmed MemberAct = "unconfirmed"
)

// Member is something that happened inside the database.
type Member struct {
	Pod    string    `json:"pod"`
	PodUID types.UID `json:"podUID"`
	Act    MemberAct `json:"act"`
	// ID is the identity that the member's volume remembers.
	ID string `json:"id"`
	// Database is the identity of the database cluster that it belongs to.
	Database string `json:"database,omitempty"`
	// Found is, for Booted, the last act that its volume remembered.
	Found MemberAct `json:"found,omitempty"`
}
