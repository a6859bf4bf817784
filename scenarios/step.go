package scenarios

import (
	"encoding/json"
	"time"

	"github.com/seatrial/seatrial/internal/yamlfile"
)

// Step is one line of a scenario. Exactly one field is set, apart from Timeout.
// docs/reference/scenarios.md describes each, and Traits defines it.
type Step struct {
	// Changes to the resource.
	Create  *int            `json:"create,omitempty"`
	Scale   *Scale          `json:"scale,omitempty"`
	Upgrade string          `json:"upgrade,omitempty" file:"oneof=next|broken|unschedulable|previous"`
	Change  string          `json:"change,omitempty" file:"required"`
	Patch   json.RawMessage `json:"patch,omitempty"`
	Set     *Set            `json:"set,omitempty"`
	Unset   string          `json:"unset,omitempty" file:"required"`
	Delete  string          `json:"delete,omitempty" file:"oneof=background|foreground|orphan"`

	// Changes to a group: one member more or fewer, and putting it back into the spec or taking it out.
	GrowGroup   string `json:"grow-group,omitempty" file:"required"`
	ShrinkGroup string `json:"shrink-group,omitempty" file:"required"`
	AddGroup    string `json:"add-group,omitempty" file:"required"`
	RemoveGroup string `json:"remove-group,omitempty" file:"required"`

	// Changes to other objects.
	Apply              json.RawMessage `json:"apply,omitempty"`
	DeleteObject       *Object         `json:"delete-object,omitempty"`
	CreateNeighbour    *int            `json:"create-neighbour,omitempty"`
	DeleteMemberObject *Members        `json:"delete-member-object,omitempty"`
	DeleteChildren     *Children       `json:"delete-children,omitempty"`
	DeleteMachine      string          `json:"delete-machine,omitempty" file:"oneof=own|namesake|master|worker"`
	SlowDependent      *Lasting        `json:"slow-dependent,omitempty"`

	// UpgradeOperator swaps the previous release, on which the scenario then starts, for the operator under test.
	UpgradeOperator *struct{} `json:"upgrade-operator,omitempty"`

	// The steps that block.
	Settle *Settle `json:"settle,omitempty"`
	Await  *Await  `json:"await,omitempty"`
	Expect string  `json:"expect,omitempty" file:"required"`
	// Wait is a duration, or WaitQuiet, WaitStatus or WaitLong.
	Wait string `json:"wait,omitempty" file:"required"`

	// Holds and faults of members.
	Hold         *Hold         `json:"hold,omitempty"`
	NoRoom       *NoRoom       `json:"no-room,omitempty"`
	CrashLoop    *MemberFault  `json:"crashloop,omitempty"`
	KillPod      *Member       `json:"kill-pod,omitempty"`
	LoseNode     *MemberFault  `json:"lose-node,omitempty"`
	Drain        *Drain        `json:"drain,omitempty"`
	Partition    *MemberFault  `json:"partition,omitempty"`
	Lag          *MemberFault  `json:"lag,omitempty"`
	MemberErrors *MemberErrors `json:"member-errors,omitempty"`

	// Faults between the operator and Kubernetes.
	APIOutage     *Lasting       `json:"api-outage,omitempty"`
	APIRestart    *struct{}      `json:"api-restart,omitempty"`
	APIError      *APIError      `json:"api-error,omitempty"`
	WatchLag      *WatchLag      `json:"watch-lag,omitempty"`
	CrashOperator *CrashOperator `json:"crash-operator,omitempty"`
	Pause         *Pause         `json:"pause,omitempty"`
	Remote        *Remote        `json:"remote,omitempty"`

	Heal *Members `json:"heal,omitempty"`

	// Timeout is how long a settle, an await or an expect may take, in place of the target's timeouts.settle.
	Timeout time.Duration `json:"timeout,omitempty" file:"beside=settle|await|expect"`
}

// String is the step as a file has it, such as "scale: 3", but without the values of a Secret.
func (s Step) String() string {
	return yamlfile.Choice(s.withSecrets(func(string) string { return "REDACTED" }))
}

// Name is the step's key, such as "scale".
func (s Step) Name() string { return yamlfile.ChoiceKey(s) }

// Blocks reports whether the step waits for something.
func (s Step) Blocks() bool { return s.Traits().Class == Wait }

// Settles reports whether the step waits for the resource itself to settle.
func (s Step) Settles() bool { return s.Settle != nil && s.Settle.Of == "" }

// ChangesSpec reports whether the step creates, changes or deletes the resource.
func (s Step) ChangesSpec() bool { return s.Traits().Class == SpecChange }

// The waits whose length follows the target's timeouts.
const (
	// WaitQuiet lasts until the operator has stopped writing.
	WaitQuiet = "quiet"
	// WaitStatus lasts until the operator has had the time that it gets to notice a change.
	WaitStatus = "status"
	// WaitLong outlasts the timeouts that operators have of their own, where time is virtual.
	WaitLong = "long"
)

// The names by which a fault picks the target's own kinds.
const (
	TheResource   = "the-resource"
	MemberObjects = "member-objects"
	TheMachines   = "the-machines"
)

// These stand in place of a member's index, for the member that has a role when the step begins.
const (
	Primary = yamlfile.Word - iota
	// Replica and LastReplica are the first and the last of the members other than the primary.
	Replica
	LastReplica
)

// Member names one member, by its index in a group.
type Member struct {
	Group  string `json:"group,omitempty"`
	Member int    `json:"member" file:"required,word=primary|replica|last-replica"`
}

// Members names one member or, with none, all.
type Members struct {
	Group  string `json:"group,omitempty"`
	Member *int   `json:"member,omitempty" file:"word=primary|replica|last-replica"`
}

// Lasting is how long a fault lasts; with no For, until heal.
type Lasting struct {
	For time.Duration `json:"for,omitempty"`
}

// Children names the resource's children of one kind.
type Children struct {
	Kind string `json:"kind" file:"required"`
}

// Settle waits for the resource, or with Of for its neighbour.
type Settle struct {
	Of string `json:"of,omitempty" file:"shorthand,oneof=neighbour"`
}

// Await names a trigger: a member's state, the remote cluster's, a number of writes, or a condition.
type Await struct {
	Group     string `json:"group,omitempty"`
	Member    *int   `json:"member,omitempty" file:"word=primary|replica|last-replica"`
	Is        string `json:"is,omitempty" file:"oneof=pending|joining|ready|crashlooping|leaving|left|terminating|gone|primary|replica"`
	Remote    string `json:"remote,omitempty" file:"oneof=installing|called"`
	Condition string `json:"condition,omitempty" file:"shorthand"`
	// Writes counts the operator's, whatever came of them, since the step before began.
	Writes int `json:"writes,omitempty"`
}

// Hold stops a member when it arrives at a stage.
type Hold struct {
	Group  string `json:"group,omitempty"`
	Member int    `json:"member" file:"required,word=primary|replica|last-replica"`
	At     string `json:"at" file:"required,oneof=pending|joining|leaving|terminating"`
	Lasting
}

// NoRoom leaves unscheduled every new pod from an index up.
type NoRoom struct {
	Group string `json:"group,omitempty"`
	From  int    `json:"from" file:"required"`
	Lasting
}

// MemberFault is a fault of one member.
type MemberFault struct {
	Group  string `json:"group,omitempty"`
	Member int    `json:"member" file:"required,word=primary|replica|last-replica"`
	Lasting
}

// MemberErrors fails the operator's calls to one member, or to all.
type MemberErrors struct {
	Members
	// After is how many calls get through first.
	After int `json:"after,omitempty"`
	// Times is how often it fires; 0 is until it ends.
	Times int `json:"times,omitempty"`
	// Applied lets the call reach the member all the same.
	Applied bool `json:"applied,omitempty"`
	Lasting
}

// APIError fails the operator's requests. An empty field matches anything.
type APIError struct {
	// Verb may also be "write", for every verb that changes something.
	Verb     string `json:"verb,omitempty" file:"oneof=get|list|watch|create|update|patch|delete|deletecollection|write"`
	Resource string `json:"resource,omitempty"`
	// Cluster is "remote" for the requests to the resource's remote cluster.
	Cluster string `json:"cluster,omitempty" file:"oneof=main|remote"`
	// Code is 500 if it is not given.
	Code int `json:"code,omitempty"`
	// After is how many matching requests get through first.
	After int `json:"after,omitempty"`
	// Times is how often it fires; 0 is until it ends.
	Times int `json:"times,omitempty"`
	// Applied lets the write land all the same.
	Applied bool `json:"applied,omitempty"`
	Lasting
}

// WatchLag delays the events of one resource, or of all.
type WatchLag struct {
	Resource string        `json:"resource,omitempty"`
	By       time.Duration `json:"by" file:"required"`
	Lasting
}

// CrashOperator kills the operator and starts it again.
type CrashOperator struct {
	AfterWrites int `json:"afterWrites,omitempty"`
	// StaleFor is how long the new process sees the resource as the scenario's last change but one left it.
	StaleFor time.Duration `json:"staleFor,omitempty"`
}

// Pause stops one of Kubernetes' controllers.
type Pause struct {
	Controller string `json:"controller" file:"required,shorthand,oneof=statefulset-controller"`
	Lasting
}

// Remote is a fault of the resource's remote cluster. Only "gone" does not heal.
type Remote struct {
	Is string `json:"is" file:"required,shorthand,oneof=slow|unreachable|installing|gone"`
	Lasting
}
