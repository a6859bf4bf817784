// Package runner executes a scenario against an operator, and records what happens. It reaches no verdict.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/faults"
	"github.com/seatrial/seatrial/conformance/internal/gateway"
	"github.com/seatrial/seatrial/conformance/internal/inspect"
	"github.com/seatrial/seatrial/conformance/internal/limits"
	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/record"
	"github.com/seatrial/seatrial/conformance/internal/redact"
	"github.com/seatrial/seatrial/conformance/internal/supervisor"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/remote"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// podWait is how long a correct operator may wait for a pod before it looks again. In virtual time, where pods take as
// long as real ones and waiting is free, every settle lasts at least this long before it fails.
const podWait = 10 * time.Minute

// Options describe one run.
type Options struct {
	Engine   *engine.Engine
	Cluster  clusters.Cluster
	Target   *target.Target
	Scenario *scenarios.Scenario
	Seed     int64
	// Driver starts the operator under test. Previous is nil unless the scenario starts on the release before that.
	Driver, Previous operator.Driver
	// Patient makes each settle wait out the longest pause of a slow operator.
	Patient bool
	// Hasty gives up on a trigger or a fault as soon as a prompt operator would have met it.
	Hasty bool
	// Baseline is how the scenario must end, if it compares its end state.
	Baseline *trace.Undisturbed
	// Creations are the fresh ones that it is compared with, if it sets fields.
	Creations []trace.Creation
	// RemoteKinds is what the target's remote cluster serves.
	RemoteKinds *apiserver.Kinds
	// Spool, if set, gets the events as they come.
	Spool io.Writer
}

// Record is what a run leaves.
type Record struct {
	// Trace is nil if the run never began.
	Trace   *trace.Trace
	Log     []byte
	Secrets *redact.Secrets
	// LogMarks date the log.
	LogMarks []operator.Mark
	// EndOfLog is the log's last lines before the operator was stopped, each after a line break.
	EndOfLog string
	// Err is a failure of the harness, or of the operator's first start, that cut the run short.
	Err error
}

// Run is one scenario in one namespace. Call Execute, Record and Close, in that order, even if it failed to start.
type Run struct {
	options Options
	loop    loop.Loop
	log     operator.Log
	err     error

	// A part is nil if the start failed before it.
	remotes  *remote.Clusters
	gateway  *gateway.Gateway
	operator *supervisor.Supervisor
	// inspector is also nil unless the members are real, and the target can ask them.
	inspector *inspect.Inspector
	faults    *faults.Injector
	waiter    *waiter
	editor    *editor
	client    clientRoutes
	usage     limits.Usage
	// downgraded says that the cluster may hold objects of the previous release.
	downgraded bool
	// neighbour follows the second resource; nil if the scenario makes none.
	neighbour *model.State
}

// Start opens a namespace, installs the target's objects, and starts the operator.
func Start(ctx context.Context, options Options) *Run {
	recorder := record.New(options.Engine, record.NewSpool(options.Spool))
	recorder.Secrets.AddFromUser(options.Target.Secrets()...)
	_, applied := options.Scenario.WithoutSecrets()
	recorder.Secrets.AddFromUser(applied...)
	r := &Run{
		options: options, loop: loop.Loop{Ctx: ctx, Engine: options.Engine, Recorder: recorder, Target: options.Target},
	}
	r.log.Clock, r.log.Scrub = recorder.Now, recorder.Scrub
	r.loop.Observe, r.loop.Limit = r.observe, func() error { return r.usage.Check(&r.loop) }
	if !options.Engine.IsVirtual() {
		r.loop.Suspension = loop.WatchSuspension(recorder)
	}
	r.try(r.openSession)
	r.try(r.assemble)
	r.try(func() error { return r.editor.installFixtures(options.Scenario) })
	r.try(r.deploy)
	r.try(func() error { return r.operator.Start() })
	return r
}

// Execute plays the scenario's steps, and the heal and the settle that end every scenario.
func (r *Run) Execute() { r.try(r.executeSteps) }

// Record stops the operator, and returns all that is known of the run.
func (r *Run) Record() Record {
	recorder, began := r.loop.Recorder, r.loop.State != nil
	r.inspector.Stop()
	if r.loop.Suspension.Stop() && r.err != nil && began && r.loop.Ctx.Err() == nil {
		// Whatever gave up meanwhile may only have run out of time.
		outcome := &trace.Outcome{Of: model.Await, Condition: "the end of the run, during which seatrial was suspended"}
		recorder.Add(trace.Event{Actor: trace.ByScenario, Outcome: outcome})
		r.err = nil
	}
	result := Record{Secrets: &recorder.Secrets, Err: r.err}
	if began {
		recorder.Drain(func(*trace.Event, bool) {})
		result.Trace = recorder.Trace()
	}
	result.EndOfLog = r.log.Tail()
	if r.log.Finish(); r.operator != nil {
		r.operator.Stop()
	}
	result.Log, result.LogMarks = r.log.Bytes(), r.log.Marks()
	return result
}

// Close ends all work in the namespace. With a dir, it first saves there the logs that only the cluster has.
func (r *Run) Close(dir string) error {
	defer r.loop.Engine.Close()
	if dir == "" || r.loop.Engine.IsVirtual() {
		return r.close("")
	}
	// A database may have printed its password.
	return r.loop.Recorder.Secrets.Files(dir, r.close)
}

func (r *Run) close(dir string) (err error) {
	if r.remotes != nil {
		r.remotes.Close()
	}
	if r.gateway != nil {
		r.gateway.Close()
	}
	if r.loop.Session == nil {
		return nil
	}
	// Cleaning up must outlast an interrupt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.loop.Ctx), 2*time.Minute)
	defer cancel()
	if r.editor != nil {
		err = errors.Join(r.operator.RemoveWebhooks(ctx), r.restoreShared(ctx), r.editor.close(ctx))
	}
	return errors.Join(err, r.loop.Session.Close(ctx, dir))
}

// try does the next part of the run, unless an earlier part has failed.
func (r *Run) try(part func() error) {
	defer func() {
		if value := recover(); value != nil {
			r.err = fmt.Errorf("panic in the harness: %v\n%s", value, debug.Stack())
		}
	}()
	if r.err == nil {
		r.err = part()
	}
}

func (r *Run) observe(e *trace.Event, isWork bool) {
	r.usage.Add(e)
	if r.neighbour != nil {
		r.neighbour.Apply(e)
	}
	if e.Change != nil && e.Cluster == trace.Main {
		r.operator.Observe(e.Change)
		r.gateway.Observe(e.Change.Object)
		if r.remotes != nil {
			r.remotes.Observe(kube.Change{Type: e.Change.Type, Object: e.Change.Object})
		}
	}
	r.client.reroute()
	r.faults.Observe(e)
	r.waiter.observe(e, isWork)
	r.inspector.Observe(e)
	if placing, ok := r.loop.Session.(clusters.Placing); ok && e.Change != nil && e.Cluster == trace.Main {
		// By then the cluster has been told of any fault that waited for this pod.
		r.loop.Soon(func() error { placing.Notice(e.Change.Object); return nil })
	}
}
