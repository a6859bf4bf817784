// Package kubelet binds pods to nodes, and moves them through their phases.
// The simulation runs no containers, so it cannot reveal a wrong command line or a broken probe. A pod's containers
// start, crash and end together; init containers only delay the first start; only a Job's pods exit by themselves.
package kubelet

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/internal/fault"
)

// Timing is how long things take.
type Timing struct {
	// Schedule runs from a pod's creation, Start from when its volumes are mounted, and Stop from its deletion.
	Schedule, Start, Stop time.Duration
	// Init is what each init container adds to a pod's first start.
	Init time.Duration
	// Job is how long the containers of a Job's pod run.
	Job time.Duration
	// Probes says that a pod with probes changes readiness only when they run.
	Probes bool
	// BeforeStart holds back a pod's first start, and BeforeReady the readiness of a pod whose probes have a delay.
	BeforeStart, BeforeReady Yield
	// FirstBackOff doubles with each crash, up to MaxBackOff.
	FirstBackOff, MaxBackOff time.Duration
	// MonitorGrace is how long a lost node goes unnoticed.
	MonitorGrace time.Duration
	// TolerationSecond is the length of one second of a pod's tolerationSeconds.
	TolerationSecond time.Duration
}

// State is all that one sync of a pod looks at.
type State struct {
	Pod *corev1.Pod
	// Claims are the pod's, by the order of its volumes. One that does not exist is nil.
	Claims []*corev1.PersistentVolumeClaim
	Timing Timing
	Faults fault.Member
	// Broken says that the image of a container or a sidecar crashes at every start.
	Broken bool
	// BrokenInit names the first init container whose image does so.
	BrokenInit string
	// OperatorActive is when the operator was last at work. It is zero if no operator is watched.
	OperatorActive time.Time
	// Seen is when the pod appeared, and LostAt when its node was lost.
	Seen, LostAt time.Time
	// Address is the pod's, once it has started. HostAddress is its node's; empty if that node is not simulated.
	Address, HostAddress string
	// Exits says that the containers end by themselves, with success.
	Exits     bool
	Lifecycle Lifecycle
}

// Lifecycle is what a node knows of a pod's containers.
type Lifecycle struct {
	// Mounted says that the pod has got its volumes.
	Mounted bool
	// Accepted is when the kubelet first saw the pod, and StartAt when the containers next start, if that is planned.
	Accepted, StartAt time.Time
	// StartingSince is when StartAt was planned.
	StartingSince time.Time
	// FailedInit names the init container that crashed at the last start. Starts and the exits are then its own.
	FailedInit string
	// Starts counts starts, those that crashed at once included.
	Starts int32
	// Running says that the program runs. It started at StartedAt, with Images.
	Running   bool
	StartedAt time.Time
	Images    string
	// Last is how the containers last ended, and BeforeLast the time before.
	Last, BeforeLast Exit
	// Crashes counts crashes in a row. BackOff is the pause after the latest crash.
	Crashes int
	BackOff time.Duration
	// Answer is what the program has said of its readiness since AnsweredAt, and Ready what the kubelet has noticed.
	Answer     bool
	AnsweredAt time.Time
	Ready      bool
	// StopAt is when a deleted pod's containers end, and Ended says that they will never start again.
	StopAt time.Time
	Ended  bool
}

// Exit is the end of one run of a pod's containers.
type Exit struct {
	Code              int32
	Started, Finished time.Time
}

// The exit codes of a program that was asked to stop, one that crashed, and one whose node went away.
const (
	exitStopped = 0
	exitCrashed = 1
	exitUnknown = 255
)
