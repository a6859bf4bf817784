package record

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

const (
	ms       = time.Millisecond
	operator = trace.ByOperator
	scenario = trace.ByScenario
)

// changed is the arrival of a pod's new state. Its UID is its name.
func changed(at time.Duration, name string, revision int) trace.Event {
	pod := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), ResourceVersion: strconv.Itoa(revision)},
	}
	return trace.Event{At: at, Cluster: trace.Main, Change: &trace.Change{Type: watch.Modified, Object: pod}}
}

func terminating(at time.Duration, name string, revision int) trace.Event {
	e := changed(at, name, revision)
	e.Change.Object.SetDeletionTimestamp(&metav1.Time{Time: time.Unix(1, 0)})
	return e
}

func gone(at time.Duration, name string, revision int) trace.Event {
	e := changed(at, name, revision)
	e.Change.Type = watch.Deleted
	return e
}

// wrote is a write that took 10ms, and was answered with that revision of the pod; with no object if it is 0.
func wrote(sent time.Duration, actor, verb, name string, revision int, edits ...func(*trace.Request)) trace.Event {
	r := &trace.Request{Verb: verb, Resource: "pods", Name: name, Sent: sent, Code: http.StatusOK}
	if revision > 0 {
		r.UID, r.ResourceVersion = types.UID(name), strconv.Itoa(revision)
	}
	for _, edit := range edits {
		edit(r)
	}
	return trace.Event{At: sent + 10*ms, Cluster: trace.Main, Actor: actor, Request: r}
}

func TestAuthors(t *testing.T) {
	injected := func(r *trace.Request) { r.Code, r.Injected = http.StatusInternalServerError, true }
	for _, c := range []struct {
		name               string
		events, simulation []trace.Event
		// want has the author of each change.
		want []string
	}{
		{
			name: "a write is joined by version, however late the watch is",
			events: []trace.Event{wrote(0, operator, "update", "a", 2), changed(time.Minute, "a", 1),
				changed(time.Minute, "a", 2)},
			want: []string{"", operator},
		}, {
			name:   "a no-op is answered with an older change",
			events: []trace.Event{changed(0, "a", 1), wrote(5*ms, operator, "patch", "a", 1)},
			want:   []string{""},
		}, {
			name:       "a no-op overtakes the watch",
			events:     []trace.Event{wrote(5*ms, operator, "patch", "a", 1), changed(50*ms, "a", 1)},
			simulation: []trace.Event{wrote(0, "kubelet", "patch", "a", 1)},
			want:       []string{"kubelet"},
		}, {
			name:   "a no-op is answered with somebody's delete",
			events: []trace.Event{wrote(0, operator, "patch", "a", 1), terminating(50*ms, "a", 1)},
			want:   []string{""},
		}, {
			name: "of two deleters the operator gets the benefit of the doubt",
			events: []trace.Event{wrote(0, operator, "delete", "a", 1), wrote(ms, scenario, "delete", "a", 1),
				terminating(20*ms, "a", 1), gone(time.Minute, "a", 2)},
			want: []string{scenario, ""},
		}, {
			name:   "a delete of what was terminating already",
			events: []trace.Event{terminating(0, "a", 1), wrote(5*ms, operator, "delete", "a", 1), gone(time.Minute, "a", 2)},
			want:   []string{"", ""},
		}, {
			name: "an eviction names no UID",
			events: []trace.Event{
				wrote(0, operator, "create", "a", 0, func(r *trace.Request) { r.Subresource = "eviction" }),
				terminating(20*ms, "b", 1), terminating(20*ms, "a", 2),
			},
			want: []string{"", operator},
		}, {
			name: "a collection takes the deletes of its own time",
			events: []trace.Event{
				gone(0, "before", 1), gone(8*ms, "a", 2), wrote(5*ms, operator, "deletecollection", "", 0),
				terminating(20*ms, "b", 3), changed(20*ms, "c", 4), gone(time.Second, "after", 5),
			},
			want: []string{"", operator, operator, "", ""},
		}, {
			name: "a collection takes no delete that its selector does not match",
			events: []trace.Event{
				gone(8*ms, "a", 1),
				wrote(5*ms, operator, "deletecollection", "", 0, func(r *trace.Request) { r.LabelSelector = "role=backup" }),
			},
			want: []string{""},
		}, {
			name:   "a write lands and returns an error",
			events: []trace.Event{wrote(0, operator, "update", "a", 1, injected), changed(20*ms, "a", 1)},
			want:   []string{operator},
		}, {
			name:   "a delete that never reached the server",
			events: []trace.Event{wrote(0, operator, "delete", "a", 0, injected), gone(20*ms, "a", 1)},
			want:   []string{""},
		}, {
			name: "the last finalizer is answered with the version before",
			events: []trace.Event{
				wrote(0, scenario, "delete", "a", 1), terminating(20*ms, "a", 1), wrote(time.Second, operator, "update", "a", 1),
				gone(time.Second+20*ms, "a", 2),
			},
			want: []string{scenario, operator},
		}, {
			name: "a write to another cluster",
			events: []trace.Event{
				{At: 10 * ms, Cluster: trace.Remote, Actor: operator, Request: wrote(0, operator, "delete", "a", 0).Request},
				gone(20*ms, "a", 1),
			},
			want: []string{""},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			arrange(&trace.Trace{Events: c.events}, c.simulation)
			var got []string
			for _, e := range c.events {
				if e.Change != nil {
					got = append(got, e.Actor)
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestChangesAreOrderedByRevisionHoweverTheyArrive(t *testing.T) {
	clusters := []string{trace.Main, trace.Remote}
	// Change n of a cluster happens at n times 20ms, and its write is sent 5ms earlier.
	happened := func(revision uint64) time.Duration { return time.Duration(revision) * 20 * ms }
	arrivals := rapid.Custom(func(t *rapid.T) []trace.Event {
		var events []trace.Event
		for _, cluster := range clusters {
			for i := range rapid.IntRange(1, 30).Draw(t, "changes") {
				at, name := happened(uint64(i+1)), rapid.SampledFrom([]string{"theirs", "ours"}).Draw(t, "pod")
				change := changed(at+time.Duration(rapid.IntRange(0, 500).Draw(t, "lag"))*ms, name, i+1)
				write := wrote(at-5*ms, operator, "update", name, i+1)
				change.Cluster, write.Cluster = cluster, cluster
				if events = append(events, change); name == "ours" {
					events = append(events, write)
				}
			}
		}
		return rapid.Permutation(events).Draw(t, "arrival")
	})
	for seed := range 200 {
		events := arrivals.Example(seed)
		arrange(&trace.Trace{Events: events}, nil)
		last := map[string]uint64{}
		for i, e := range events {
			if i > 0 && e.At < events[i-1].At {
				t.Fatalf("seed %d: time goes back at event %d", seed, i)
			}
			if e.Change == nil {
				continue
			}
			revision := kube.Revision(e.Change.Object)
			switch last[e.Cluster]++; {
			case revision != last[e.Cluster]:
				t.Fatalf("seed %d: revision %d is in place %d", seed, revision, last[e.Cluster])
			case e.At < happened(revision):
				t.Fatalf("seed %d: revision %d is dated %s, before it happened", seed, revision, e.At)
			case (e.Actor == operator) != (e.Change.Object.GetName() == "ours"):
				t.Fatalf("seed %d: revision %d has the author %q", seed, revision, e.Actor)
			case e.Actor == operator && e.At > happened(revision)+5*ms:
				t.Fatalf("seed %d: revision %d is dated %s, after its answer", seed, revision, e.At)
			}
		}
	}
}
