package member

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/seatrial/seatrial/fakes/member/replication"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	// Promote makes the member the primary. An old primary that it can reach hands over first, and follows it.
	Promote = trace.Promote
	// Detach makes the member take writes from now on, and tell nobody.
	Detach = trace.Detach
	// Follow makes the member a replica of the one that the call names, with that member's data.
	Follow = trace.Follow
)

// How long members that elect go without a primary.
const (
	virtualElection = 10 * time.Second
	realElection    = 80 * time.Millisecond
)

// How long a kubelet takes to notice that a process has exited.
const (
	virtualNotice = time.Second
	realNotice    = 30 * time.Millisecond
)

// Roles are those of the members of one database, on an engine's clock. They are nil where members have none.
type Roles struct {
	cluster *replication.Cluster
	fleet   *Fleet
	// election is when the timer for the next one ends.
	election time.Time
}

// allRoles are those of a fleet.
type allRoles struct {
	byOwner map[string]*Roles
	record  func(trace.Event)
	routes  replication.Routes
}

// RecordReplication gives the members roles, if their spec has a primary. It must be called before any starts.
func (f *Fleet) RecordReplication(record func(trace.Event)) {
	f.roles = allRoles{byOwner: map[string]*Roles{}, record: record}
}

// rolesOf makes the Roles of a database on first use.
func (f *Fleet) rolesOf(owner string) *Roles {
	spec := f.options.Spec.Primary
	if spec == nil || f.roles.record == nil || f.roles.byOwner[owner] != nil {
		return f.roles.byOwner[owner]
	}
	delay := realElection
	if f.options.Engine.IsVirtual() {
		delay = virtualElection
	}
	r := &Roles{fleet: f}
	r.cluster = replication.New(*spec, delay, r.record)
	r.cluster.Route(time.Now(), f.roles.routes)
	f.roles.byOwner[owner] = r
	return r
}

func (r *Roles) record(e trace.Event) {
	e.Actor = "member"
	if r.fleet.roles.record(e); e.Replication != nil {
		r.fleet.wakeAll()
	}
}

// RouteWrites tells the client where it can write.
func (f *Fleet) RouteWrites(routes replication.Routes) {
	f.roles.routes = routes
	for _, name := range slices.Sorted(maps.Keys(f.roles.byOwner)) {
		f.roles.byOwner[name].cluster.Route(time.Now(), routes)
	}
}

func (r *Roles) status(pod string) replication.Status {
	if r == nil {
		return replication.Status{}
	}
	return r.cluster.Status(time.Now(), pod)
}

func (r *Roles) do(e Effect) error {
	switch now := time.Now(); {
	case r == nil:
		return fmt.Errorf("the action %s needs members.primary", e.Does)
	case r.status(e.On).Role == "":
		return OutOfReach(e)
	case e.Does == trace.Exit:
		r.fleet.exit(e.On)
	case e.Does == Follow:
		r.cluster.Follow(now, e.On, e.Follows)
	case !r.cluster.CanLead(e.On):
		return fmt.Errorf("%w: the members would not elect %s", ErrRefused, e.On)
	case e.Does == Promote:
		r.cluster.Promote(now, e.On, e.Follows)
	default:
		r.cluster.Detach(now, e.On)
	}
	r.awaitElection()
	return nil
}

// exit ends a member's process. The kubelet takes a moment to notice, and another to start it again.
func (f *Fleet) exit(pod string) {
	moment := realNotice
	if f.options.Engine.IsVirtual() {
		moment = virtualNotice
	}
	f.in(pod).stop()
	f.options.Engine.After(moment, func() {
		f.options.SetPodFaults(pod, f.faults[pod].With(fault.Member{CrashLoop: true}))
		f.options.Engine.After(moment, func() { f.options.SetPodFaults(pod, f.faults[pod]) })
	})
}

func (r *Roles) awaitElection() {
	if due := r.cluster.NextElection(time.Now()); !due.IsZero() && !due.Equal(r.election) {
		r.election = due
		r.fleet.options.Engine.After(time.Until(due), func() { r.cluster.Elect(time.Now()) })
	}
}

// upstreamFor returns the first member, other than some followers, whose name or address stands anywhere in the
// request.
// If there is none, other members follow the called one, and the called one follows nobody.
func (c call) upstreamFor(followers []string) string {
	r := c.request
	text := strings.Join(slices.Concat([]string{r.Path, r.Body}, slices.Sorted(maps.Values(r.Query)), r.Args), " ")
	for _, host := range hostPattern.FindAllString(text, -1) {
		label, _, _ := strings.Cut(host, ".")
		// An address or a name that the member does not know may be that of one which is down.
		if _, err := netip.ParseAddr(host); (err == nil || isSibling(label, c.state)) &&
			!slices.Contains(followers, c.state.podOf(host)) {
			return c.state.podOf(host)
		}
	}
	if slices.Contains(followers, c.state.Member.Name) {
		return ""
	}
	return c.state.Member.Name
}

var hostPattern = regexp.MustCompile(`[a-z0-9][-a-z0-9.]*`)

func isSibling(pod string, state State) bool {
	set, _, hasOrdinal := kube.SplitOrdinal(pod)
	ownSet, _, _ := kube.SplitOrdinal(state.Member.Name)
	return hasOrdinal && set == ownSet || slices.ContainsFunc(state.Members, func(i Info) bool { return i.Name == pod })
}
