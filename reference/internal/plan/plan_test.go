package plan

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/reference/api"
)

// healthy is a Database at rest with that many members.
func healthy(size int32) *State {
	db := &api.Database{
		ObjectMeta: metav1.ObjectMeta{Name: "db", UID: "db-uid", Finalizers: []string{api.Finalizer}},
		Spec:       api.DatabaseSpec{Replicas: size, Image: "v1", Storage: resource.MustParse("1Gi")},
		Status:     api.DatabaseStatus{Remote: api.Provisioned},
	}
	s := &State{DB: db, Set: statefulSet(db, size), Service: service(db), Members: map[int32]Member{},
		Budget:         budgetOf(db, evictionLimit(nil)),
		Infrastructure: infrastructure(db), Master: &api.MachineSet{}}
	s.Master.Name, s.Infrastructure.Status.Phase = "db-master", api.Installed
	for ordinal := range size {
		name := MemberName(db, ordinal)
		m := Member{Pod: &corev1.Pod{Spec: podTemplate(db).Spec}, Claim: s.Set.Spec.VolumeClaimTemplates[0].DeepCopy(),
			Pilot: pilot(db, ordinal, true), Machine: machine(db, ordinal)}
		m.Pod.Name, m.Pod.Status.Conditions = name,
			[]corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		m.Claim.Name, m.Claim.UID, m.Claim.Status.Phase = "data-"+name, types.UID("claim-"+name), corev1.ClaimBound
		m.Pilot.Status.Phase, m.Machine.Name = api.Joined, name
		s.Members[ordinal] = m
	}
	return s
}

func (s *State) edit(ordinal int32, change func(*Member)) {
	m := s.Members[ordinal]
	change(&m)
	s.Members[ordinal] = m
}

func unstarted(m *Member) { m.Pilot.Status.Phase, m.Pod.Status.Conditions = "", nil }
func left(m *Member)      { m.Pilot.Spec.Decommission, m.Pilot.Status.Phase = true, api.Left }

func deleted(s *State) {
	s.DB.DeletionTimestamp, s.Set, s.Members = &metav1.Time{}, nil, nil
}

func describe(a Action) string {
	text := fmt.Sprintf("%s %s %s", a.Verb, strings.Split(fmt.Sprintf("%T", a.Object), ".")[1], a.Object.GetName())
	switch obj := a.Object.(type) {
	case *appsv1.StatefulSet:
		text += fmt.Sprintf(" size=%d marker=%q", *obj.Spec.Replicas, obj.Annotations[api.JoinMarker])
	case *api.Pilot:
		for flag, set := range map[string]bool{" retired": obj.Spec.Retired, " decommission": obj.Spec.Decommission,
			" replacement": !obj.Spec.Original} {
			if set && a.Verb != Delete {
				text += flag
			}
		}
	}
	return strings.TrimSpace(text)
}

func TestPlan(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*State)
		want   []string
	}{
		"at rest, nothing": {func(*State) {}, nil},
		"a growth makes the Pilots first, and marks in the same write": {
			func(s *State) { s.DB.Spec.Replicas = 4 },
			[]string{"Create Pilot db-3", `Update StatefulSet db size=4 marker="3"`},
		},
		"no growth on a top member of which nothing is known": {
			func(s *State) { s.DB.Spec.Replicas = 4; s.edit(2, func(m *Member) { m.Pilot = nil }) },
			[]string{"Create Pilot db-2 replacement"},
		},
		"the marker stays for a new member that has not joined": {
			func(s *State) { mark(s.Set, 2); s.edit(2, unstarted) }, nil,
		},
		"the marker goes though an old member is down": {
			func(s *State) { mark(s.Set, 2); s.edit(0, func(m *Member) { m.Pod.Status.Conditions = nil }) },
			[]string{`Update StatefulSet db size=3 marker=""`},
		},
		"only the top member is asked to leave": {
			func(s *State) { s.DB.Spec.Replicas = 1 }, []string{"Update Pilot db-2 decommission"},
		},
		"a member that has left goes though it is wanted again": {
			func(s *State) {
				s.edit(2, left)
				s.DB.Status.Departed = &api.Departure{Ordinal: 2, Claim: "claim-db-2"}
			},
			[]string{`Update StatefulSet db size=2 marker=""`},
		},
		"but not before its departure is on record": {func(s *State) { s.edit(2, left) }, nil},
		"and its Pilot stays as long as its pod":    {func(s *State) { *s.Set.Spec.Replicas = 2; s.edit(2, left) }, nil},
		"a member that does not answer is not drained": {
			func(s *State) {
				s.DB.Spec.Replicas = 2
				s.edit(2, func(m *Member) {
					m.Pilot.Spec.Decommission, m.Pilot.Status.Phase, m.Drain = true, api.Leaving, &Drain{Err: errors.New("timeout")}
				})
			}, nil,
		},
		"an unstarted member is retired before it is dropped": {
			func(s *State) { s.DB.Spec.Replicas = 2; s.edit(2, unstarted) }, []string{"Update Pilot db-2 retired"},
		},
		"a retired member that is wanted again may join": {
			func(s *State) { s.edit(2, func(m *Member) { unstarted(m); m.Pilot.Spec.Retired = true }) },
			[]string{"Update Pilot db-2"},
		},
		"the record of an earlier member's departure is no proof": {
			func(s *State) {
				s.DB.Spec.Replicas, s.DB.Status.Departed = 2, &api.Departure{Ordinal: 2, Claim: "earlier"}
			},
			[]string{"Update Pilot db-2 decommission"},
		},
		"a departed member's things go before its ordinal is used again": {
			func(s *State) { *s.Set.Spec.Replicas = 2; s.edit(2, func(m *Member) { left(m); m.Pod = nil }) },
			[]string{"Delete PersistentVolumeClaim data-db-2", "Delete Pilot db-2"},
		},
		"a missing StatefulSet comes back for everyone who has not left, and prunes no Pilot": {
			func(s *State) { s.Set, s.DB.Spec.Replicas = nil, 1; s.edit(2, left) },
			[]string{`Create StatefulSet db size=2 marker="0"`},
		},
		"and for a wanted member that had no pod yet": {
			func(s *State) { s.Set = nil; s.edit(2, func(m *Member) { unstarted(m); m.Pod, m.Claim = nil, nil }) },
			[]string{`Create StatefulSet db size=3 marker="0"`},
		},
		"a rollout starts at the top": {
			func(s *State) { s.DB.Spec.Image = "v2"; s.Set.Spec.Template = podTemplate(s.DB) }, []string{"Delete Pod db-2"},
		},
		"a rollout waits for a terminating pod": {
			func(s *State) {
				s.DB.Spec.Image = "v2"
				s.Set.Spec.Template = podTemplate(s.DB)
				s.Members[2].Pod.DeletionTimestamp = &metav1.Time{}
			}, nil,
		},
		"a predecessor's objects are waited out": {func(s *State) { s.Stranger, s.Set = "db", nil }, nil},
		"teardown cleans the remote first":       {deleted, []string{"CleanRemote Database db"}},
		"and then undoes the infrastructure": {
			func(s *State) { deleted(s); s.DB.Status.Remote = api.Cleaned },
			[]string{"Delete MachineSet db-master", "Delete Infrastructure db"},
		},
		"teardown stops the pods that a replaced StatefulSet left": {
			func(s *State) { m := s.Members[0]; deleted(s); s.Members = map[int32]Member{0: m} },
			[]string{"Delete Pod db-0", "CleanRemote Database db"},
		},
		"teardown waits for the installer": {func(s *State) {
			deleted(s)
			s.Infrastructure.Status.Phase = api.Installing
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s, decide := healthy(3), Correct()
			c.change(s)
			var got []string
			for _, action := range For(s, &decide).Actions {
				got = append(got, describe(action))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestNotReadyAtAGenerationThatIsNotCarriedOut(t *testing.T) {
	for name, change := range map[string]func(*api.DatabaseSpec){
		"size":    func(spec *api.DatabaseSpec) { spec.Replicas++ },
		"image":   func(spec *api.DatabaseSpec) { spec.Image = "v2" },
		"storage": func(spec *api.DatabaseSpec) { spec.Storage = resource.MustParse("2Gi") },
	} {
		s, decide := healthy(3), Correct()
		if phase := For(s, &decide).Status.Phase; phase != api.Ready {
			t.Fatalf("at rest the phase is %s", phase)
		}
		change(&s.DB.Spec)
		if phase := For(s, &decide).Status.Phase; phase != api.Working {
			t.Errorf("with another %s the phase is %s", name, phase)
		}
	}
}

func TestSpares(t *testing.T) {
	own := OwnNode{Name: "node", Node: &corev1.Node{ObjectMeta: metav1.ObjectMeta{UID: "own"}}}
	unreadable := OwnNode{Name: "node", Err: errors.New("timeout")}
	for name, c := range map[string]struct {
		node   api.NodeRef
		own    OwnNode
		forced bool
		spared bool
	}{
		"its own":                        {api.NodeRef{Name: "node", UID: "own"}, own, false, true},
		"its own, even if forced":        {api.NodeRef{Name: "node", UID: "own"}, own, true, true},
		"a namesake":                     {api.NodeRef{Name: "node", UID: "other"}, own, false, false},
		"perhaps its own":                {api.NodeRef{Name: "node", UID: "other"}, unreadable, false, true},
		"perhaps its own, but forced":    {api.NodeRef{Name: "node", UID: "other"}, unreadable, true, false},
		"another, whatever the API says": {api.NodeRef{Name: "other"}, unreadable, false, false},
		"any, with no NODE_NAME":         {api.NodeRef{Name: "node", UID: "own"}, OwnNode{}, false, false},
	} {
		m := &api.Machine{Spec: api.MachineSpec{Role: api.Master, Node: &c.node}}
		m.Annotations = map[string]string{api.ForceDelete: fmt.Sprint(c.forced)}
		if why := spares(m, c.own); (why != "") != c.spared {
			t.Errorf("%s: spared is %v, with the reason %q", name, !c.spared, why)
		}
	}
}
