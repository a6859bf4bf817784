// Package replication is a database with one primary, as a pure state machine: it does no I/O and reads no clock.
// Its data is the set of numbered writes that a client has made.
//
// A copy takes no time, so a replica is behind only while it lags or has no link. A member that follows another takes
// on all of that member's data and drops the rest of its own. There are no shards, and no keys or values.
package replication

// Spec is how members replicate: members.primary in a target file.
type Spec struct {
	// ElectedBy says who chooses the primary.
	ElectedBy Elector `json:"electedBy" file:"required,oneof=operator|members"`
	// Replication is async unless it is given. With sync, a write is acknowledged only once a replica has it.
	Replication Mode `json:"replication,omitempty" file:"oneof=async|sync"`
	// StartsAs is the role of each new process, if the operator elects. The default is before, and with resp primary.
	StartsAs Start `json:"startsAs,omitempty" file:"oneof=primary|replica|before"`
	// Service names the Service that clients write through, with {resource} for the resource's name.
	// By default they use those of the resource's Services that lead to the primary when the cluster settles.
	Service string `json:"service,omitempty"`
}

// Elector is who chooses the primary.
type Elector string

// The electors.
const (
	ByOperator Elector = "operator"
	ByMembers  Elector = "members"
)

// Mode says whether a primary waits for a replica before it acknowledges a write.
type Mode string

// The modes.
const (
	Async Mode = "async"
	Sync  Mode = "sync"
)

// Start is the role with which a process starts.
type Start string

// A replica starts out following nobody.
const (
	AsPrimary Start = "primary"
	AsReplica Start = "replica"
	// AsBefore is the role that the volume remembers. With a new volume, or none, it is AsReplica.
	AsBefore Start = "before"
)
