// Package play runs a scenario against an operator and records what happens. It reaches no verdict.
package play

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/clusters"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/record"
	"github.com/seatrial/seatrial/conformance/internal/redact"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/fakes/remote"
	"github.com/seatrial/seatrial/internal/imageref"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/apiserver"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// In virtual time waiting is free, so an operator gets at least this long.
const (
	virtualSettle = 10 * time.Minute
	virtualQuiet  = target.PatientQuiet
)

// Options describe one run.
type Options struct {
	Engine   *engine.Engine
	Cluster  clusters.Cluster
	Target   *target.Target
	Scenario *scenarios.Scenario
	Seed     int64
	Operator operator.Starter
	// InProcess says that the operator needs no sockets.
	InProcess bool
	// Patient makes each settle wait out the longest pause of a slow operator.
	Patient bool
	// Hasty gives up on a trigger or a fault as soon as a prompt operator would have met it. The run is then inconclusive.
	Hasty bool
	// RemoteKinds is what the target's remote cluster serves.
	RemoteKinds *apiserver.Kinds
	// Spool, if set, gets the events as they come.
	Spool io.Writer
	// Finish is given the record before the run's namespace goes, and says whether the run passed and where its files are.
	Finish func(Record) (passed bool, dir string)
}

// Record is what a run leaves.
type Record struct {
	// Trace is nil if the run never began.
	Trace   *trace.Trace
	Log     []byte
	Secrets *redact.Secrets
	// LogMarks date the log.
	LogMarks []operator.Mark
	// EndOfLog is its last lines before the operator was stopped, each after a line break.
	EndOfLog string
	// Err is a failure of the harness, or of the operator's first start, that cut the run short.
	Err error
}

type player struct {
	Options
	ctx      context.Context //nolint:containedctx // steps take no arguments
	recorder *record.Recorder
	world    *model.World
	space    clusters.Space
	api      kube.API
	proxy    *proxy.Proxy
	remotes  *remote.Clusters

	access   access
	operator supervisor
	faults   faults
	chores   []func() error
	// awaited is the present step's trigger, and trigger the next step's.
	awaited, trigger *trigger
	// versions are those that the resource has had, for "upgrade: previous".
	versions []any
	// revisions are the resourceVersions at which the resource was made, changed or deleted.
	revisions []string
	wish      string
	node      kube.Object
	machines  int
	lastWork  time.Duration
	reading   reading
	volume    volume
	progress  progress
	// unplayed are the scenario's steps after the present one.
	unplayed []scenarios.Step
	// suspension is nil in virtual time.
	suspension *suspensionWatch

	mu      sync.Mutex
	failure error
}

// Play runs the scenario and hands the record to Finish. The error is one of cleaning up afterwards.
func Play(ctx context.Context, options Options) error {
	p := &player{Options: options, ctx: ctx, reading: reading{}, recorder: record.New(options.Engine, record.NewSpool(options.Spool))}
	p.operator.log.Clock, p.operator.log.Scrub = p.recorder.Now, p.recorder.Scrub
	p.recorder.Secrets.AddFromUser(p.Target.Secrets()...)
	defer p.Engine.Close()
	if !p.Engine.IsVirtual() {
		p.suspension = watchSuspension(p.recorder)
	}
	err := p.guarded()
	if p.suspension.stop() && err != nil && p.world != nil && ctx.Err() == nil {
		// Whatever gave up meanwhile may only have run out of time.
		p.recorder.Add(trace.Event{Actor: trace.ByScenario, Outcome: &trace.Outcome{Of: model.Await, Condition: "the end of the run, which seatrial was suspended in"}})
		err = nil
	}
	result := Record{Secrets: &p.recorder.Secrets, Err: err}
	if p.world != nil {
		p.recorder.Drain(func(*trace.Event) {})
		result.Trace = p.recorder.Trace()
	}
	result.EndOfLog = p.operator.log.Tail()
	p.operator.log.Finish()
	p.stopOperator()
	result.Log, result.LogMarks = p.operator.log.Bytes(), p.operator.log.Marks()
	passed, dir := p.Finish(result)
	return p.closeWithoutSecrets(passed, dir)
}

func (p *player) guarded() (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic in the harness: %v\n%s", value, debug.Stack())
		}
	}()
	if err := p.open(); err != nil {
		return err
	}
	if err := p.startOperator(); err != nil {
		return err
	}
	return p.playSteps()
}

func (p *player) open() (err error) {
	r := p.recorder
	recorded := func(actor string, api kube.API) kube.API { return r.API(trace.Main, actor, api) }
	p.space, err = p.Cluster.Open(p.ctx, clusters.Run{
		Engine: p.Engine, Seed: p.Seed, Members: p.Target.Members, Broken: p.isBroken, Loses: LostMembers(p.Scenario),
		Watch: r.Watch(trace.Main), Journal: r.Journal, Recorded: recorded, Fail: p.fail,
	})
	if err != nil {
		return err
	}
	header, err := p.header()
	if err := errors.Join(err, r.Begin(header)); err != nil {
		return err
	}
	p.world, p.api = r.World, recorded(trace.ByScenario, p.space.API())

	if err := errors.Join(p.checkProtocols(), p.openAccess()); err != nil {
		return err
	}
	if p.Target.Remote != nil {
		p.remotes = remote.New(p.ctx, remote.Options{
			Spec: *p.Target.Remote, Kinds: p.RemoteKinds, Engine: p.Engine, Seed: p.Seed, Listen: !p.InProcess,
			Main: recorded("installer", p.space.API()), Namespace: header.Namespace, Observe: p.observeRemote, Fail: p.fail,
		})
	}
	return p.installFixtures()
}

func (p *player) header() (trace.Header, error) {
	promises, traits := p.Target.Promises, p.Cluster.Traits()
	if p.Engine.IsVirtual() {
		promises.Timeouts = promises.Timeouts.AtLeast(virtualSettle, virtualQuiet)
	}
	promises.Timeouts.Settle += traits.Patience
	if !promises.Timeouts.IsPromised(target.SettleTimeout) {
		promises.Timeouts.Settle += promises.Members.Startup
	}
	encoded, err := json.Marshal(promises)
	sample := p.Target.Manifests.Resource
	kind := kube.KindOf(sample)
	return trace.Header{
		Format: trace.Format, Scenario: p.Scenario.Name, Seed: p.Seed, Cluster: traits.Name, Kubernetes: traits.Kubernetes, Controllers: traits.Controllers,
		Namespace: p.space.Namespace(), Virtual: p.Engine.IsVirtual(), Patient: p.Patient, Members: traits.Members, Promises: encoded,
		Resource: trace.Resource{APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Plural: p.Target.Manifests.Plural(kind), Name: sample.GetName()},
	}, err
}

func (p *player) observeRemote(name string) remote.Observer {
	cluster := trace.Remote
	if name != p.world.Header.Resource.Name {
		cluster += "-" + name
	}
	return remote.Observer{
		Watch: p.recorder.Watch(cluster), Request: p.recorder.Requests(cluster), Secret: p.recorder.Secrets.Add,
		Recorded: func(api kube.API) kube.API { return p.recorder.API(cluster, trace.ByScenario, api) },
	}
}

// isBroken looks inside the image's name, since the version may be only its tag.
func (p *player) isBroken(image string) bool {
	upgrade := p.Target.Upgrade
	return upgrade != nil && imageref.HasVersion(image, upgrade.Broken)
}

// fail ends the run as an error. It may be called from any goroutine.
func (p *player) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.failure == nil && err != nil {
		p.failure = err
		p.Engine.Post("fail", 0, func() {})
	}
}

func (p *player) failed() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.failure, p.world.Err)
}

func (p *player) close(passed bool, dir string) error {
	if p.remotes != nil {
		p.remotes.Close()
	}
	if p.space == nil {
		return nil
	}
	// Cleaning up must outlast an interrupt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), 2*time.Minute)
	defer cancel()
	err := p.closeAccess(ctx)
	if p.node != nil {
		err = errors.Join(err, p.space.API().Delete(ctx, kube.RefOf(p.node), metav1.DeleteOptions{}))
	}
	return errors.Join(err, p.space.Close(ctx, passed, dir))
}
