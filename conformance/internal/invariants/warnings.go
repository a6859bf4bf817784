package invariants

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/reports"
	"github.com/seatrial/seatrial/sim/trace"
)

// The kinds of warning.
const (
	Forbidden     = "forbidden"
	NoOpWrites    = "no-op-writes"
	SlowStatus    = "slow-status"
	NotRepeatable = "not-repeatable"

	RefusedChange    = "refused-change"
	HistoryDependent = "history-dependent"
	StaleConfig      = "stale-config"
)

const (
	// maxWarnings bounds the list, since names may be endless.
	maxWarnings = 20
	// burst is the longest gap between two writes of one reconcile.
	burst = 100 * time.Millisecond
)

// warnings finds what is odd in a trace, and breaks no promise.
// No message has a count or a time, so that reports can group them.
type warnings struct {
	all []reports.Warning
	// idle has, for each object, the writes without effect since anything last changed.
	idle map[string]idleWrites
}

type idleWrites struct {
	bursts int
	last   time.Duration
}

func (ws *warnings) add(kind, format string, args ...any) {
	warning := reports.Warning{Kind: kind, Message: fmt.Sprintf(format, args...)}
	if len(ws.all) < maxWarnings && !slices.Contains(ws.all, warning) {
		ws.all = append(ws.all, warning)
	}
}

// warner is a checker that also finds what is only odd.
type warner interface{ warned() []reports.Warning }

func (ws *warnings) warned() []reports.Warning { return ws.all }

func (ws *warnings) observe(s *model.State, e Event) {
	switch r := e.Request; {
	case r != nil && r.Denied:
		ws.add(Forbidden, "The operator's roles refused its request to %s %s.", r.Verb, collection(r))
	case e.Disturbance != nil:
		ws.add(NotRepeatable, "The operator %s, so the same seed may give another run.", e.Disturbance.Describe())
	case e.ChangesNothing():
		ws.noteIdle(e)
	case e.Change != nil && e.Actor != "member" &&
		!slices.Contains([]string{"Lease", "Event"}, kube.KindOf(e.Change.Object).Kind):
		clear(ws.idle)
	}
	since, timeouts := s.Resource.OverstatedSince, s.Contract.Timeouts
	if since != nil && !timeouts.IsPromised(contract.StatusTimeout) &&
		s.Visibility.ReactionDeadlinePassed(timeouts.Status, *since, s.Now) {
		ws.add(SlowStatus, "%s went on saying ready for more than %s while a member was not. Set timeouts.status to make that a promise.",
			s.Resource.Ref(), timeouts.Status)
	}
}

func (ws *warnings) noteIdle(e Event) {
	if ws.idle == nil {
		ws.idle = map[string]idleWrites{}
	}
	subject := e.Request.Subject()
	writes := ws.idle[subject]
	if writes.bursts == 0 || e.At-writes.last > burst {
		writes.bursts++
	}
	ws.idle[subject] = idleWrites{bursts: writes.bursts, last: e.At}
	if writes.bursts == 3 {
		ws.add(NoOpWrites, "The operator keeps sending %q, which changes nothing.", e.Request.Verb+" "+collection(e.Request))
	}
}

// collection names the objects of a request as a role would, or else its path.
func collection(r *trace.Request) string {
	if r.Resource == "" {
		return r.Name
	}
	return strings.TrimSuffix(strings.TrimSuffix(r.Resource+"."+r.Group, ".")+"/"+r.Subresource, "/")
}
