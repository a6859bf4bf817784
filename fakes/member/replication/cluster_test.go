package replication

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/sim/trace"
)

const electionDelay = 8 * time.Second

var pods = []string{"db-0", "db-1", "db-2"}

// rig is a cluster, and what a reader of its journal would know of it.
type rig struct {
	*Cluster
	now    time.Time
	events int
	acked  trace.Writes
	told   map[string]trace.Replication
}

func newRig(spec Spec) *rig {
	r := &rig{now: time.Unix(0, 0), told: map[string]trace.Replication{}}
	r.Cluster = New(spec, electionDelay, func(e trace.Event) {
		if r.events++; e.Replication != nil {
			r.told[e.Replication.Pod] = *e.Replication
			return
		}
		r.acked = r.acked.Union(e.Ack.Writes)
		for _, pod := range append([]string{e.Ack.Pod}, e.Ack.Copies...) {
			state := r.told[pod]
			state.Holds = state.Holds.Union(e.Ack.Writes)
			r.told[pod] = state
		}
	})
	return r
}

// serving returns three members with volumes, of which db-0 is the primary and has taken write 1.
func serving(spec Spec) *rig {
	r := newRig(spec)
	for _, pod := range pods {
		r.Start(r.now, pod, pod, Surroundings{Eligible: true})
	}
	r.Detach(r.now, "db-0")
	r.Follow(r.now, "db-1", "db-0.db.ns.svc")
	r.Follow(r.now, "db-2", "db-0")
	r.Route(r.now, Routes{Pods: pods})
	return r
}

func (r *rig) wait(seconds int) {
	r.now = r.now.Add(time.Duration(seconds) * time.Second)
	r.Elect(r.now)
}

func (r *rig) String() (text string) {
	for _, pod := range pods {
		s := r.Status(r.now, pod)
		text += fmt.Sprintf("[%s>%s %d]", s.Role, s.Follows, s.Position)
	}
	return text
}

func TestHistories(t *testing.T) {
	operator, members := Spec{ElectedBy: ByOperator}, Spec{ElectedBy: ByMembers}
	lags, cutOff := Surroundings{Lags: true, Eligible: true}, Surroundings{CutOff: true, Eligible: true}
	for _, test := range []struct {
		name string
		spec Spec
		play func(*rig)
		want string
	}{
		{"the client writes once a second", operator, func(r *rig) { r.wait(9) },
			"[primary> 10][replica>db-0 10][replica>db-0 10]"},
		{"a replica that lags gets nothing new", operator, func(r *rig) { r.Update(r.now, "db-1", lags); r.wait(3) },
			"[primary> 5][replica>db-0 1][replica>db-0 5]"},
		{"promote hands over, even to a replica that lags", operator, func(r *rig) {
			r.Update(r.now, "db-1", lags)
			r.Promote(r.now, "db-1", "")
		}, "[replica>db-1 3][primary> 3][replica>db-0 3]"},
		{"promote cannot reach a primary that is cut off", operator, func(r *rig) {
			r.Update(r.now, "db-0", cutOff)
			r.Promote(r.now, "db-1", "")
		}, "[primary> 3][primary> 2][replica>db-0 1]"},
		{"follow drops what the member had of its own", operator, func(r *rig) {
			r.Detach(r.now, "db-1")
			r.wait(5)
			r.Route(r.now, Routes{})
			r.Start(r.now, "db-2", "", Surroundings{})
			r.Detach(r.now, "db-2")
			r.Follow(r.now, "db-1", "db-2")
		}, "[primary> 7][replica>db-2 0][primary> 0]"},
		{"a volume remembers role and data", operator, func(r *rig) {
			r.Route(r.now, Routes{})
			r.Start(r.now, "db-0", "db-0", Surroundings{})
		}, "[primary> 1][replica>db-0 1][replica>db-0 1]"},
		{"replicas copy a primary that restarts empty", Spec{ElectedBy: ByOperator, StartsAs: AsPrimary}, func(r *rig) {
			r.Route(r.now, Routes{})
			r.Start(r.now, "db-0", "", Surroundings{})
		}, "[primary> 0][replica>db-0 0][replica>db-0 0]"},
		{"replicas do not copy a replica that has no link", operator, func(r *rig) {
			r.Start(r.now, "db-0", "", Surroundings{})
		}, "[replica> 0][replica>db-0 1][replica>db-0 1]"},
		{"a synchronous primary waits for a replica", Spec{ElectedBy: ByOperator, Replication: Sync}, func(r *rig) {
			r.Update(r.now, "db-0", cutOff)
			r.wait(5)
		}, "[primary> 1][replica>db-0 1][replica>db-0 1]"},
		{"members elect nobody before the delay", members, func(r *rig) { r.Update(r.now, "db-0", cutOff); r.wait(7) },
			"[replica> 1][replica> 1][replica> 1]"},
		{"members elect the replica with the newest write", members, func(r *rig) {
			r.Update(r.now, "db-1", lags)
			r.Stop(r.now, "db-0")
			r.wait(8)
		}, "[> 0][replica>db-2 2][primary> 3]"},
		{"a primary that terminates leads until it stops", members, func(r *rig) {
			r.Update(r.now, "db-0", Surroundings{Eligible: true, Terminating: true})
			r.wait(9)
		}, "[primary> 10][replica>db-0 10][replica>db-0 10]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := serving(test.spec)
			if test.play(r); r.String() != test.want {
				t.Errorf("got %s, want %s", r, test.want)
			}
		})
	}
}

func TestTimeAloneAddsNoEvents(t *testing.T) {
	r := serving(Spec{ElectedBy: ByOperator})
	before := r.events
	for range 1000 {
		r.wait(1)
		r.Detach(r.now, "db-0")
		r.Follow(r.now, "db-2", "db-0")
		r.Update(r.now, "db-1", Surroundings{Eligible: true})
	}
	if r.Stop(r.now, "db-2"); r.events-before != 3 || r.acked.Len() != 1002 {
		t.Errorf("got %d events for %s; want the steady writes, the stop and one more write", r.events-before, r.acked)
	}
}

// anyActions are all that can happen to a cluster.
func anyActions(r *rig) map[string]func(*rapid.T) {
	pod := func(t *rapid.T) string { return rapid.SampledFrom(pods).Draw(t, "pod") }
	around := func(t *rapid.T) Surroundings {
		odd := rapid.IntRange(0, 6).Draw(t, "fault")
		return Surroundings{CutOff: odd == 1, Lags: odd == 2, Eligible: odd != 3}
	}
	return map[string]func(*rapid.T){
		"start": func(t *rapid.T) {
			name := pod(t)
			r.Start(r.now, name, rapid.SampledFrom([]string{name, ""}).Draw(t, "volume"), around(t))
		},
		"stop":    func(t *rapid.T) { r.Stop(r.now, pod(t)) },
		"update":  func(t *rapid.T) { r.Update(r.now, pod(t), around(t)) },
		"promote": func(t *rapid.T) { r.Promote(r.now, pod(t), "") },
		"detach":  func(t *rapid.T) { r.Detach(r.now, pod(t)) },
		"follow":  func(t *rapid.T) { r.Follow(r.now, pod(t), pod(t)) },
		"route":   func(t *rapid.T) { r.Route(r.now, Routes{Pods: pods[rapid.IntRange(0, 3).Draw(t, "from"):]}) },
		"wait":    func(t *rapid.T) { r.wait(rapid.IntRange(0, 10).Draw(t, "seconds")) },
	}
}

func TestAnyHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := serving(Spec{
			ElectedBy:   rapid.SampledFrom([]Elector{ByOperator, ByMembers}).Draw(t, "electedBy"),
			Replication: rapid.SampledFrom([]Mode{Async, Sync}).Draw(t, "replication"),
			StartsAs:    rapid.SampledFrom([]Start{AsBefore, AsPrimary, AsReplica}).Draw(t, "startsAs"),
		})
		actions := anyActions(r)
		actions[""] = func(t *rapid.T) {
			primaries := 0
			for _, m := range r.running {
				told := r.told[m.pod]
				if told.Role != m.role || !slices.Equal(told.Holds, m.data) {
					t.Fatalf("the journal has %+v of %s, which is a %s with %s", told, m.pod, m.role, m.data)
				}
				if len(m.data.Without(r.acked)) > 0 {
					t.Fatalf("%s holds %s, and only %s were acknowledged", m.pod, m.data, r.acked)
				}
				if s := m.source; s != nil && (len(m.data.Without(s.data)) > 0 || !m.Lags && m.data.Len() != s.data.Len()) {
					t.Fatalf("%s holds %s, and its source %s", m.pod, m.data, s.data)
				}
				if m.role == trace.Primary {
					primaries++
				}
			}
			canLead := slices.ContainsFunc(r.running, (*member).canLead) && r.NextElection(r.now).IsZero()
			if r.spec.ElectedBy == ByMembers && (primaries > 1 || primaries == 0 && canLead) {
				t.Fatalf("the members elected %d primaries: %s", primaries, r)
			}
			for _, f := range r.client.flows {
				if r.spec.Replication == Sync && len(f) == 1 {
					t.Fatalf("%s acknowledges writes that no replica has", f[0].pod)
				}
			}
		}
		t.Repeat(actions)
	})
}

func TestPromotionAloneLosesNoWrite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := serving(Spec{ElectedBy: rapid.SampledFrom([]Elector{ByOperator, ByMembers}).Draw(t, "electedBy")})
		all := anyActions(r)
		t.Repeat(map[string]func(*rapid.T){
			"promote": all["promote"], "route": all["route"], "wait": all["wait"],
			"lag": func(t *rapid.T) {
				around := Surroundings{Lags: rapid.Bool().Draw(t, "lags"), Eligible: true}
				r.Update(r.now, rapid.SampledFrom(pods).Draw(t, "pod"), around)
			},
			"": func(t *rapid.T) {
				for _, m := range r.running {
					if lost := r.acked.Without(m.data); m.role == trace.Primary && len(lost) > 0 {
						t.Fatalf("the primary %s lacks %s", m.pod, lost)
					}
				}
			},
		})
	})
}
