package controllers

import (
	"time"

	"github.com/seatrial/seatrial/sim/internal/kubelet"
	"github.com/seatrial/seatrial/sim/internal/volumes"
)

type pace struct {
	pods    kubelet.Timing
	storage volumes.Timing
	// jobBackOff is the pause after a Job's first failed pod, and balancer how long a load balancer takes to come.
	jobBackOff, balancer time.Duration
}

// virtualPace is the pace of Kubernetes, for virtual time.
var virtualPace = pace{
	pods: kubelet.Timing{
		Schedule: time.Second, Start: 2 * time.Second, Stop: 3 * time.Second, Init: time.Second, Probes: true,
		FirstBackOff: 10 * time.Second, MaxBackOff: 300 * time.Second, Job: 7 * time.Second,
		MonitorGrace: 50 * time.Second, TolerationSecond: time.Second,
	},
	storage:    volumes.Timing{Bind: time.Second, Grow: 5 * time.Second},
	jobBackOff: 10 * time.Second,
	balancer:   10 * time.Second,
}

// realPace is the pace for real time.
var realPace = pace{
	pods: kubelet.Timing{
		Schedule: 10 * time.Millisecond, Start: 30 * time.Millisecond, Stop: 50 * time.Millisecond,
		// The lulls outlast the pauses of a client that is limited to 20 requests a second, and to 5.
		BeforeStart:  kubelet.Yield{Lull: 60 * time.Millisecond, Max: time.Second},
		BeforeReady:  kubelet.Yield{Lull: 250 * time.Millisecond, Max: 5 * time.Second},
		FirstBackOff: 250 * time.Millisecond, MaxBackOff: 8 * time.Second, Job: 60 * time.Millisecond,
		MonitorGrace: 500 * time.Millisecond, TolerationSecond: 10 * time.Millisecond,
	},
	storage:    volumes.Timing{Grow: 50 * time.Millisecond},
	jobBackOff: 10 * time.Millisecond,
	balancer:   50 * time.Millisecond,
}
