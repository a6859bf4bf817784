package member_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/fault"
	"github.com/seatrial/seatrial/internal/kube"
)

func TestFoundersThatStartTogetherMakeOneCluster(t *testing.T) {
	for seed := range int64(10) {
		withRig(t, seed, member.ForReadiness, func(r *rig) {
			r.scale(3, "")
			for ordinal := range 3 {
				r.add(ordinal)
			}
			r.until(func() bool { return false })
			if founded := slices.DeleteFunc(r.acts, func(act string) bool { return act[5:] != "founded" }); len(founded) != 1 {
				r.t.Errorf("seed %d: %q", seed, founded)
			}
			for ordinal := range 3 {
				r.expectState(ordinal, "joined", true)
			}
		})
	}
}

func TestALaterMemberNeedsTheMarker(t *testing.T) {
	for marker, act := range map[string]string{"joining": "joined", "other": "founded"} {
		withRig(t, 1, "", func(r *rig) {
			r.found(2)
			r.scale(3, marker)
			r.add(2)
			r.expectActs("db-2 booted, db-2 joining, db-2 " + act)
		})
	}
}

func TestAClaimLosesToARetireThatTheMemberHasNotSeen(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.scale(1, "")
		r.beforePatch = func() error { r.mark(0, "retired"); return nil }
		r.add(0)
		r.expectActs("db-0 booted")
		r.expectState(0, "none", false)
	})
}

func TestHolds(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.scale(1, "")
		r.fleet.SetFaults("db-0", fault.Member{HoldJoining: true})
		r.add(0)
		r.expectActs("db-0 booted, db-0 joining")
		r.expectState(0, "joining", false)
		r.fleet.SetFaults("db-0", fault.Member{HoldLeaving: true})
		r.expectActs("db-0 founded")
		r.mark(0, "leave")
		r.expectActs("db-0 leaving")
		r.expectState(0, "leaving", true)
		r.fleet.SetFaults("db-0", fault.Member{})
		r.expectActs("db-0 left")
		r.expectState(0, "left", false)
	})
}

func TestWhatNeedsAQuorum(t *testing.T) {
	for _, c := range []struct {
		quorum member.Quorum
		ready  bool
		alone  string
		healed string
	}{
		{"", true, "db-2 leaving, db-2 left", ""},
		{member.ForMembership, true, "db-2 leaving", "db-2 left"},
		{member.ForReadiness, false, "db-2 leaving", "db-2 left"},
	} {
		withRig(t, 1, c.quorum, func(r *rig) {
			r.found(3)
			r.fleet.SetFaults("db-2", fault.Member{Partitioned: true})
			r.expectActs("")
			r.expectState(0, "joined", true)
			r.expectState(2, "joined", c.ready)
			r.mark(2, "leave")
			r.expectActs(c.alone)
			r.fleet.SetFaults("db-2", fault.Member{})
			r.expectActs(c.healed)
		})
	}
}

func TestJoiningWaitsForAQuorumAndFoundsNothingMeanwhile(t *testing.T) {
	withRig(t, 1, member.ForMembership, func(r *rig) {
		r.found(2)
		r.stop[0]()
		r.stop[1]()
		r.scale(3, "joining")
		r.add(2)
		r.expectActs("db-2 booted, db-2 joining")
		r.start(0)
		r.expectActs("db-0 booted joined")
		r.start(1)
		r.expectActs("db-1 booted joined, db-2 joined")
	})
}

func TestPeersLearnOfAMemberThatStopsAsSoonAsItHasLeft(t *testing.T) {
	withRig(t, 1, member.ForReadiness, func(r *rig) {
		r.found(2)
		r.mark(1, "leave")
		r.until(func() bool { return slices.Contains(r.acts, "db-1 left") })
		r.stop[1]()
		r.expectActs("db-1 leaving, db-1 left")
		r.expectState(0, "joined", true)
	})
}

func TestAVolumeRemembersUntilItsClaimGoes(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.found(2)
		r.mark(1, "leave")
		r.settle()
		r.stop[1]()
		r.scale(2, "joining")
		recreateObject(r, 1)
		r.start(1)
		r.expectActs("db-1 booted left")
		r.expectState(1, "left", false)

		r.stop[1]()
		r.newVolume(1)
		r.start(1)
		r.expectActs("db-1 booted, db-1 joining, db-1 joined")
	})
}

func TestAMemberThatStartsWhileItsSetIsGoneFindsItsVolumeAndItsPeers(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.found(2)
		r.cache.Apply(kube.Change{Type: watch.Deleted, Object: r.set})
		r.stop[1]()
		r.start(1)
		r.expectActs("db-1 booted joined")
		r.add(2)
		r.scale(3, "joining")
		r.expectActs("db-2 booted, db-2 joining, db-2 joined")
	})
}

func recreateObject(r *rig, ordinal int) {
	if err := r.Delete(r.t.Context(), object(ordinal), metav1.DeleteOptions{}); err != nil {
		r.t.Fatal(err)
	}
	r.makeObject(ordinal)
}

func TestARecreatedObjectIsToldAgainThroughErrors(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.found(1)
		back := time.Now().Add(10 * time.Second)
		r.beforePatch = func() error {
			if time.Now().Before(back) {
				return errors.New("connection refused")
			}
			return nil
		}
		recreateObject(r, 0)
		r.expectActs("")
		r.expectState(0, "joined", true)
	})
}

func TestJoiningEndsThoughItsTimeRanOutDuringAReport(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.scale(1, "")
		r.add(0)
		must(r.engine.Run(r.t.Context(), time.Now().Add(2*time.Second), func() bool { return false }))
		// The write is slow and then loses, so no change follows that would wake the member.
		r.beforePatch = func() error {
			r.beforePatch = nil
			time.Sleep(20 * time.Second)
			_, notFound := r.Get(r.t.Context(), object(9))
			return notFound
		}
		recreateObject(r, 0)
		r.expectActs("db-0 booted, db-0 joining, db-0 founded")
	})
}

func TestOnlyARunningMemberAnswers(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		r.found(1)
		if reply, err := r.call("GET", "/"); string(reply.Body) != "joined" {
			r.t.Errorf("got %q, %v", reply.Body, err)
		}
		r.stop[0]()
		if _, err := r.call("GET", "/"); err == nil {
			r.t.Error("a stopped member answered")
		} else if errors.Is(err, member.ErrNoMember) {
			r.t.Error("a stopped member was taken for no member")
		}
		if _, err := r.fleet.Call("proxy", member.Request{}); !errors.Is(err, member.ErrNoMember) {
			r.t.Errorf("got %v from a pod that is no member", err)
		}
	})
}

func TestAPodThatIsNoMemberIsSimplyReady(t *testing.T) {
	withRig(t, 1, "", func(r *rig) {
		ready := false
		r.fleet.Start(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "job-1"}}, func(now bool) { ready = now })
		if acts := r.settle(); !ready || acts != "" {
			r.t.Errorf("ready is %v, and it did %q", ready, acts)
		}
	})
}

func TestAMemberIsReadyNoSoonerThanItsStartup(t *testing.T) {
	slow := spec("")
	slow.Startup = 40 * time.Second
	withSpec(t, 1, slow, func(r *rig) {
		r.scale(1, "")
		r.makeObject(0)
		r.newVolume(0)
		for _, start := range []string{"first", "second"} {
			began := time.Now()
			r.start(0)
			r.until(func() bool { return r.ready[0] })
			if took := time.Since(began).Truncate(time.Second); took != slow.Startup {
				r.t.Errorf("the %s start took %s", start, took)
			}
			r.stop[0]()
		}
	})
}
