// Package loop is the event loop of one run, which the run's other parts share.
package loop

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/record"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// Loop runs the engine, and keeps the state up to date. It belongs to the goroutine that owns the engine.
// Only Fail, Add and Suspended may be called from others.
type Loop struct {
	Ctx      context.Context //nolint:containedctx // the engine's steps take no arguments
	Engine   *engine.Engine
	Recorder *record.Recorder
	Target   *target.Target
	// State, Session and API are set once the run has its namespace. Writes through API are the scenario's.
	State   *model.State
	Session clusters.Session
	API     kube.API
	// Observe is told of each event once it has been applied. Limit is asked between steps, and its error ends the run.
	Observe func(e *trace.Event, isWork bool)
	Limit   func() error
	// Suspension is nil in virtual time.
	Suspension *SuspensionWatch

	deferred []func() error
	failure  atomic.Pointer[error]
}

// Now is the time since the run began.
func (l *Loop) Now() time.Duration { return l.Recorder.Now() }

// NodeName is the name of the node that the operator is told it runs on.
func (l *Loop) NodeName() string { return l.Session.Namespace() + "-node" }

// Fail ends the run with an error, unless err is nil.
func (l *Loop) Fail(err error) {
	if err != nil && l.failure.CompareAndSwap(nil, &err) {
		l.Engine.Post("fail", 0, func() {})
	}
}

// Drain brings the state up to date, and reports whether anything had happened.
func (l *Loop) Drain() bool { return l.Recorder.Drain(l.Observe) }

// After does some work after a delay. The work may itself run the engine, so it is done between two steps.
func (l *Loop) After(delay time.Duration, work func() error) {
	l.Engine.After(delay, func() { l.Soon(work) })
}

// Soon does some work before the next step.
func (l *Loop) Soon(work func() error) { l.deferred = append(l.deferred, work) }

// Until runs the engine until done, which it asks after each event, or until a time. A nil done is never true.
func (l *Loop) Until(deadline time.Duration, done func() bool) (met bool, err error) {
	asked := false
	_, interrupted := l.Engine.Run(l.Ctx, l.Recorder.Time(deadline), func() bool {
		for again := true; again; again = len(l.deferred) > 0 {
			for len(l.deferred) > 0 {
				work := l.deferred[0]
				l.deferred = l.deferred[1:]
				l.Fail(work())
			}
			if l.Drain() || !asked {
				asked, met = true, done != nil && done()
			}
		}
		if err = cmp.Or(ptr.Deref(l.failure.Load(), nil), l.State.Err); err == nil {
			err = l.Limit()
		}
		return met || err != nil
	})
	if interrupted != nil {
		return false, interrupted
	}
	return met, err
}
