package member_test

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/fakes/member"
)

func (r *rig) expectData(ordinal int, key, want string) {
	r.t.Helper()
	if got := r.data(ordinal, key); got != want {
		r.t.Errorf("db-%d has %s: %q, want %q", ordinal, key, got, want)
	}
}

func TestAReportFollowsTheMemberList(t *testing.T) {
	s := spec("")
	s.Reports[member.Joined] = json.RawMessage(
		`{"data":{"ring":"{{ members.filter(m, m.phase == 'joined').map(m, m.name).join(' ') }}"}}`)
	withSpec(t, 1, s, func(r *rig) {
		r.found(2)
		r.expectData(0, "ring", "db-0 db-1")
		r.mark(1, "leave")
		r.settle()
		r.expectData(0, "ring", "db-0")
	})
}

func TestATriggerAndReadinessFollowTheObject(t *testing.T) {
	s := spec("")
	s.Triggers = []member.Trigger{
		{When: "has(object.data.pause)", Patch: json.RawMessage(`{"data":{"paused":"{{ member.name }}"}}`)},
	}
	s.ReadyWhen = "!has(object.data.paused)"
	withSpec(t, 1, s, func(r *rig) {
		r.found(2)
		r.mark(1, "pause")
		r.settle()
		r.expectData(0, "paused", "")
		r.expectState(0, "joined", true)
		r.expectData(1, "paused", "db-1")
		r.expectState(1, "joined", false)
	})
}

func TestOnlyAReadyMemberBeatsAndItOutlastsAnOutage(t *testing.T) {
	s := spec("")
	s.Heartbeat = &member.Heartbeat{Every: 7 * time.Second, Patch: json.RawMessage(`{"data":{"at":"{{ now }}"}}`)}
	withSpec(t, 1, s, func(r *rig) {
		expectFresh := func(want bool) {
			r.t.Helper()
			r.settle()
			if age := time.Since(must(time.Parse(metav1.RFC3339Micro, r.data(0, "at")))); age <= 8*time.Second != want {
				r.t.Errorf("the last heartbeat is %s old", age)
			}
		}
		r.found(1)
		expectFresh(true)
		r.beforePatch = func() error { return errors.New("down") }
		expectFresh(false)
		r.beforePatch = nil
		expectFresh(true)
		r.mark(0, "leave")
		expectFresh(false)
	})
}

func TestCallsStartEachContainerAndAskAMemberToLeave(t *testing.T) {
	s := spec("")
	s.HTTP = []member.Route{{
		Port: 80, Method: "POST", Path: "/start", Response: member.Response{Action: member.Action{Does: member.Start}},
	},
		{Port: 80, Method: "POST", Path: "/leave", Response: member.Response{Action: member.Action{Does: member.Leave}}}}
	withSpec(t, 1, s, func(r *rig) {
		r.scale(1, "")
		r.add(0)
		r.expectActs("db-0 booted")
		must(r.call("POST", "/start"))
		r.expectActs("db-0 joining, db-0 founded")
		r.stop[0]()
		r.start(0)
		r.settle()
		r.expectState(0, "joined", false)
		must(r.call("POST", "/start"))
		r.settle()
		r.expectState(0, "joined", true)
		must(r.call("POST", "/leave"))
		r.expectActs("db-0 leaving, db-0 left")
	})
}
