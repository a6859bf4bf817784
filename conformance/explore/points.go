package explore

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/generate"
	"github.com/seatrial/seatrial/conformance/internal/probe"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// kind is a kind of point.
type kind struct {
	name string
	// weight is how many of its points are tried for one of the least telling kind.
	weight int
}

var (
	heldChange   = kind{"change held in mid-flight", 8}
	metFault     = kind{"change meets a fault", 6}
	crash        = kind{"crash after a write", 4}
	lostAnswer   = kind{"write lands and fails", 3}
	refusedWrite = kind{"write refused", 2}
	failedCall   = kind{"member call fails", 2}
	lag          = kind{"watch lags", 2}
	staleView    = kind{"restart on a stale view", 2}
	earlyChange  = kind{"next change comes early", 1}
	refusedRead  = kind{"read refused", 1}

	kinds = []kind{heldChange, metFault, crash, lostAnswer, refusedWrite, failedCall, lag, staleView,
		earlyChange, refusedRead}
)

// segment is a step of a scenario that sets the operator to work, with the waits that follow it.
type segment struct {
	base *scenarios.Scenario
	// at is the index before which a fault for it is armed.
	at int
	// phase is the kind of work: the label of the last change, or of what woke the operator.
	phase  string
	acts   []probe.Act
	points []*injectionPoint
}

// isChange reports whether the segment's step changes the spec.
func (s *segment) isChange() bool {
	return s.at < len(s.base.Steps) && s.base.Steps[s.at].ChangesSpec()
}

// isDeletedLater reports whether the segment is a creation that settles, and is then deleted. The teardown may show
// what the creation has left undone, such as a finalizer.
func (s *segment) isDeletedLater() bool { return s.at == 0 && len(beforeDelete(s.base.Steps)) == 1 }

// injectionPoint is one way to disturb a segment.
type injectionPoint struct {
	*segment
	kind kind
	// what is the verb and the object. Points of one kind and phase with the same are repeats.
	what string
	// before goes in front of the segment, and instead, if set, replaces all after its first step.
	before, instead []scenarios.Step
	// round is how many earlier points it repeats, and rank its place in that round.
	round int
	rank  float64
	// patterns caches those of its scenario.
	patterns []pattern
	// same says that it is equivalent to an earlier point of the segment.
	same bool
	// key is equal for points that agree up to the next settle, after which nothing tells them apart.
	key uint64
}

// segments splits an undisturbed run. It also returns what the operator asks for as it starts.
func segments(base *scenarios.Scenario, acts []probe.Act) (all []*segment, start []probe.Act) {
	names, of := probe.Labels(base.Steps), make([]*segment, len(base.Steps))
	phase := ""
	for i, step := range base.Steps {
		if step.Settles() {
			phase = ""
		}
		if !step.Blocks() {
			if step.ChangesSpec() || phase == "" {
				phase = names[i]
			}
			// There are too many fields for each to be a kind of change.
			if step.Field() != "" {
				phase = step.Name()
			}
			all = append(all, &segment{base: base, at: i, phase: phase})
			// A heal would end a fault that was armed before it.
			if step.Heal != nil {
				all[len(all)-1].at++
			}
		}
		if len(all) > 0 {
			of[i] = all[len(all)-1]
		}
	}
	if len(all) > 0 && all[0].isDeletedLater() {
		all[0].phase += ", then delete"
	}
	for _, act := range acts {
		if act.Step < 0 {
			start = append(start, act)
		} else if s := of[min(act.Step, len(of)-1)]; s != nil {
			s.acts = append(s.acts, act)
		}
	}
	return all, start
}

func (s *segment) add(k kind, what string, same bool, before ...scenarios.Step) *injectionPoint {
	p := &injectionPoint{segment: s, kind: k, what: what, same: same, before: before}
	s.points = append(s.points, p)
	return p
}

// with returns the scenario's steps with some of the segment's points.
func (s *segment) with(points ...*injectionPoint) []scenarios.Step {
	steps, rest := slices.Clone(s.base.Steps[:s.at]), s.base.Steps[s.at:]
	for _, p := range points {
		steps = append(steps, p.before...)
		if p.instead != nil {
			rest = slices.Concat(rest[:1], p.instead)
		}
	}
	return append(steps, rest...)
}

func (p *injectionPoint) findKey() {
	steps := p.with(p)
	// These kinds bring their own ending.
	if n := slices.IndexFunc(steps[p.at:], scenarios.Step.Settles); n >= 0 && p.kind != staleView && p.kind != heldChange {
		steps = steps[:p.at+n]
	}
	p.key = probe.Hash(steps, p.isDeletedLater() && (p.kind == crash || p.kind == refusedWrite))
}

func crashAfter(writes int) scenarios.Step {
	return scenarios.Step{CrashOperator: &scenarios.CrashOperator{AfterWrites: writes}}
}

func describe(a probe.Act) string {
	return fmt.Sprint(a.Verb, " ", a.Resource, " ", a.Subresource, " ", probe.Unnumbered(a.Object), a.Remote)
}

// failure is the fault that strikes one request, given those before it in the segment.
func failure(a probe.Act, earlier []probe.Act, applied bool) scenarios.Step {
	e := &scenarios.APIError{Verb: a.Verb, Resource: strings.TrimSuffix(a.Resource+"/"+a.Subresource, "/"),
		Times: 1, Applied: applied}
	if a.Remote {
		e.Cluster = trace.Remote
	}
	for _, b := range earlier {
		if b.Verb == a.Verb && b.Resource == a.Resource && b.Remote == a.Remote &&
			(a.Subresource == "" || a.Subresource == b.Subresource) && (b.Landed || !applied) {
			e.After++
		}
	}
	return scenarios.Step{APIError: e}
}

// maxActs bounds the points of an operator that never stops asking.
const maxActs = 2000

// addRequests adds the points of each request and call.
func (s *segment) addRequests() {
	acts := slices.DeleteFunc(slices.Clone(s.acts), func(a probe.Act) bool { return a.Verb == probe.Changed })
	// asked is what has been asked since the last write that changed something.
	asked, routine := map[probe.Act]bool{}, map[string]bool{}
	writes, calls := 0, 0
	for i, act := range acts[:min(len(acts), maxActs)] {
		what := describe(act)
		act.Step = 0
		same := asked[act] || routine[act.Verb+act.Resource]
		switch {
		case act.Verb == probe.Called:
			s.add(failedCall, what, same, scenarios.Step{MemberErrors: &scenarios.MemberErrors{After: calls, Times: 1}})
			calls++
		case act.Writes():
			s.add(refusedWrite, what, same, failure(act, acts[:i], false))
		default:
			s.add(refusedRead, what, same, failure(act, acts[:i], false))
		}
		if act.Landed {
			s.add(lostAnswer, what, same || act.Idle, failure(act, acts[:i], true))
		}
		if act.Landed && !act.Routine && !act.Remote {
			writes++
			s.add(crash, what, act.Idle, crashAfter(writes))
		}
		asked[act] = true
		if act.Routine {
			routine[act.Verb+act.Resource] = true
		} else if act.Landed && !act.Idle {
			clear(asked)
		}
	}
}

// addWatches lags each watched kind that changes, and fails each read that the operator starts with.
func (s *segment) addWatches(start, all []probe.Act, lagFor time.Duration) {
	var watched []string
	for _, act := range all {
		if act.Verb == "watch" && !act.Remote {
			watched = append(watched, act.Resource)
		}
	}
	slices.Sort(watched)
	for _, resource := range slices.Compact(watched) {
		still := !slices.ContainsFunc(s.acts, func(a probe.Act) bool {
			return a.Verb == probe.Changed && a.Resource == resource
		})
		s.add(lag, resource, still, scenarios.Step{
			WatchLag: &scenarios.WatchLag{Resource: resource, By: time.Second, Lasting: scenarios.Lasting{For: lagFor}},
		})
	}
	for _, act := range start {
		if act.Verb != probe.Changed && act.Verb != probe.Called && !act.Writes() {
			s.add(refusedRead, "start "+describe(act), false, failure(act, nil, false),
				scenarios.Step{CrashOperator: &scenarios.CrashOperator{}})
		}
	}
}

func (s *segment) addMeetings(k kind, meetings []generate.Meeting) {
	for _, m := range meetings {
		p := s.add(k, "", false, m.Before...)
		p.instead = m.After
		p.what = fmt.Sprint(probe.Labels(s.with(p))[s.at:], ptr.Equal(m.Before[0].Traits().Member, new(0)))
	}
}

// addChanges restarts the operator on the spec before this one, has the change meet trouble, and makes each next change
// after each write.
func (s *segment) addChanges(g generate.Generator) {
	steps := s.base.Steps
	sofar := steps[:s.at+1]
	if !isPlain(sofar) {
		return
	}
	stale := []scenarios.Step{
		{Settle: &scenarios.Settle{}}, {CrashOperator: &scenarios.CrashOperator{StaleFor: 3 * time.Second}},
		{Wait: scenarios.WaitStatus},
	}
	if s.at > 0 && g.Fair(slices.Concat(sofar, stale)) {
		s.add(staleView, "", false).instead = stale
	}

	held, faulty := g.Meetings(sofar)
	s.addMeetings(heldChange, held)
	s.addMeetings(metFault, faulty)

	next := slices.DeleteFunc(g.Next(sofar), func(change []scenarios.Step) bool {
		return !g.Fair(slices.Concat(sofar, change))
	})
	// A user's own next change may be one that no feature describes.
	// What the scenario expects may rest on the settle before it.
	if rest := steps[s.at+1:]; len(rest) > 1 && rest[0].Settles() && rest[1].ChangesSpec() && rest[1].Create == nil &&
		!slices.ContainsFunc(rest, func(step scenarios.Step) bool { return step.Expect != "" }) &&
		(!g.Fair(steps) || g.Fair(slices.Concat(sofar, rest[1:]))) {
		next = append(next, rest[1:])
	}
	writes := 0
	for _, act := range s.acts[:min(len(s.acts), maxActs)] {
		if !act.Writes() || act.Routine {
			continue
		}
		writes++
		for _, change := range next {
			what := describe(act) + probe.Labels(slices.Concat(sofar, change))[len(sofar)]
			s.add(earlyChange, what, !act.Landed ||
				act.Idle).instead = slices.Concat([]scenarios.Step{{Await: &scenarios.Await{Writes: writes}}}, change)
		}
	}
}
