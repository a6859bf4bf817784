package member

import (
	"cmp"
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// Host is where a member runs: a simulated pod, or a container.
type Host interface {
	// Save stores the state on the volume.
	Save(PersistentState) error
	// Journal records an act for the trace. The host fills in the pod.
	Journal(trace.Member) error
	// Patch is kube.API's.
	Patch(ctx context.Context, ref kube.Ref, subresource string, patch []byte) (kube.Object, error)
}

// ErrRetry marks a write to the API server that failed, and that a later Step may get through.
var ErrRetry = errors.New("the write will be tried again")

// View is what a member can see at one moment.
type View struct {
	// Object is the member's API object, Set its StatefulSet, and Resource the operator's resource. Each may be nil.
	Object   kube.Object
	Set      *appsv1.StatefulSet
	Resource kube.Object
	// Founders is that of Place.
	Founders int
	// Peers are the other members that answer.
	Peers []PersistentState
	// First says that no cluster is known to exist, so that one may be founded.
	First  bool
	Faults fault.Member
	// Roles is nil where members have none.
	Roles *Roles
	// Reader finds the member's other objects.
	Reader *Reader
	// Started says that a request to this container has done Start.
	Started bool
}

// Process is one run of a member's process, from its start to its exit. The fake and the real program share it.
type Process struct {
	spec  Spec
	host  Host
	saved PersistentState
	// work is how long joining or leaving takes, and until is when the current join or leave ends.
	work  time.Duration
	until time.Time
	// working stays true until a Step finds that the join or leave has ended.
	working bool
	ready   bool
	// startupEnd is when the spec's Startup is over. A Step that sees the end sets it to zero.
	startupEnd time.Time
	// nextBeat is zero while no heartbeat is on its way.
	nextBeat time.Time
	// readsPeers says that an expression has read what depends on the other members.
	readsPeers bool
}

// Boot starts a member from the state on its volume. An empty volume has only an ID and an Index.
func Boot(spec Spec, host Host, saved PersistentState, work time.Duration) (*Process, error) {
	if saved.Memory.Version == 0 {
		saved.Memory.Settings = spec.Settings
	}
	if saved.Phase == Leaving && spec.InterruptedLeave == Aborts {
		saved.Memory = saved.Memory.withdrawn(spec.knownAs(saved.ID, saved.Name))
	}
	p := &Process{spec: spec, host: host, saved: saved, work: work, until: time.Now().Add(work), working: true}
	if spec.Startup > 0 {
		p.startupEnd = time.Now().Add(spec.Startup)
	}
	if err := host.Save(saved); err != nil {
		return nil, err
	}
	return p, host.Journal(trace.Member{Act: trace.Booted, ID: saved.ID, Database: saved.Database, Found: saved.Phase})
}

// PersistentState is what the member tells its peers.
func (p *Process) PersistentState() PersistentState { return p.saved }

// MoveTo gives the member its pod's address, which may be known only after it has started.
func (p *Process) MoveTo(address string) error {
	if address == "" || address == p.saved.Address {
		return nil
	}
	next := p.saved
	next.Address = address
	return p.transition(next, "")
}

// Ready is the answer to the member's readiness probe.
func (p *Process) Ready() bool { return p.ready }

// Busy is how long it is until the startup, the joining or the leaving may be done, or a heartbeat is due. It is
// 0 only once a Step has seen that time out, so a slow Step cannot lose the next one.
func (p *Process) Busy() time.Duration {
	next := p.nextBeat
	if p.working && (p.saved.Phase == Joining || p.saved.Phase == Leaving) && (next.IsZero() || p.until.Before(next)) {
		next = p.until
	}
	if !p.startupEnd.IsZero() && (next.IsZero() || p.startupEnd.Before(next)) {
		next = p.startupEnd
	}
	if next.IsZero() {
		return 0
	}
	return max(time.Nanosecond, time.Until(next))
}

// Step does what the view calls for. Call it when the view changes, when Busy has passed, and after an error.
func (p *Process) Step(ctx context.Context, view View) error {
	p.working = time.Now().Before(p.until)
	if !time.Now().Before(p.startupEnd) {
		p.startupEnd = time.Time{}
	}
	if !view.Started && p.spec.Can(Start) {
		return nil
	}
	err := p.advance(ctx, &view)
	if err = cmp.Or(err, p.probe(&view)); err == nil {
		err = p.syncObject(ctx, &view)
	}
	if err != nil {
		p.nextBeat = time.Time{} // or one that is overdue would have Steps come without a pause
	}
	return err
}

func (p *Process) probe(view *View) (err error) {
	isIn := p.saved.serves() || p.spec.Rejoins && p.saved.Database != ""
	p.ready = p.startupEnd.IsZero() && isIn && (p.spec.Quorum != ForReadiness || p.saved.hasQuorum(view.Peers))
	if p.ready && p.spec.ReadyWhen != "" {
		p.ready, err = expr.Sidecar.Holds(p.spec.ReadyWhen, p.vars(view))
	}
	return err
}

func (p *Process) mergePeers(peers ...PersistentState) error {
	if merged, changed := p.saved.mergedWith(peers); changed {
		return p.transition(merged, "")
	}
	return nil
}

func (p *Process) advance(ctx context.Context, view *View) error {
	if err := p.mergePeers(view.Peers...); err != nil {
		return err
	}
	phase := p.saved.Phase
	leave, stay, err := p.wishes(view)
	switch {
	case err != nil:
		return err
	case stay && (phase == Leaving || phase == Left):
		return p.stay(ctx, view)
	case phase == Left:
		return nil
	case phase == Leaving:
		return p.leave(view)
	case leave && (!p.spec.Rejoins || p.saved.serves()):
		return p.begin(ctx, view, Leaving)
	case phase == Joining:
		return p.join(view)
	case phase == Joined:
		return nil
	}
	if allowed, err := p.spec.letsJoin(view.Object); err != nil || !allowed {
		return err
	}
	return p.begin(ctx, view, Joining)
}

// begin reports first and acts second. The report carries a resourceVersion,
// so a member never acts on an object that the operator has changed since.
func (p *Process) begin(ctx context.Context, view *View, phase Phase) error {
	next := p.saved
	next.Phase = phase
	if report := p.spec.Reports[phase]; report != nil {
		if view.Object == nil {
			return nil
		}
		patch, err := expr.Sidecar.Fill(report, p.varsWith(view, next))
		if err == nil {
			err = p.write(ctx, view, "", patch)
		}
		if err != nil {
			return err
		}
	}
	p.until, p.working = time.Now().Add(p.work), true
	return p.transition(next, phase)
}

func (p *Process) join(view *View) error {
	if view.Faults.HoldJoining || p.working || view.Set == nil && view.Founders == 0 {
		return nil
	}
	if p.saved.Database != "" {
		return p.rejoin(view)
	}
	size := view.Founders
	if size == 0 {
		first, end := kube.Ordinals(view.Set)
		size = end - first
	}
	peer, found := seedMember(view.Peers)
	if !found {
		if view.First {
			return p.found(size)
		}
		return nil
	}
	next := p.saved
	next.Phase, next.Database, next.Founders = Joined, peer.Database, peer.Founders
	next, _ = next.mergedWith(view.Peers)
	if p.spec.JoinMarker != "" && !next.isFounder() {
		vars := expr.Vars{"statefulSet": expr.Object(view.Set), "resource": expr.Object(view.Resource), "wanted": size}
		marked, err := expr.Resource.Holds(p.spec.JoinMarker, vars)
		if err != nil {
			return err
		}
		if !marked {
			return p.found(0)
		}
	}
	if p.spec.Quorum != "" && !next.hasQuorum(view.Peers) {
		return nil
	}
	next, _ = next.with(next.entry(false))
	return p.transition(next, trace.Joined)
}

func (p *Process) found(founders int) error {
	next := p.saved
	next.Phase, next.Database, next.Founders = Joined, next.ID, founders
	next.MemberList = []ListEntry{next.entry(false)}
	return p.transition(next, trace.Founded)
}

func (p *Process) transition(next PersistentState, act trace.MemberAct) error {
	if err := p.host.Save(next); err != nil {
		return err
	}
	p.saved = next
	if act == "" {
		return nil
	}
	return p.host.Journal(trace.Member{Act: act, ID: next.ID, Database: next.Database})
}
