// Package limits keeps an operator that floods the cluster from exhausting the harness.
package limits

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/loop"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// These bound a run's memory. Each member that is asked for raises them.
const (
	maxEventsInStep = 100_000
	eventsPerMember = 200
	// maxBytes is for all versions of all objects.
	maxBytes       = 32 << 20
	bytesPerMember = 256 << 10
	// maxSecrets counts values, each of which must be looked for in all that is written.
	maxSecrets       = 5000
	secretsPerMember = 10
)

// In real time, so many reads and calls in so short a time, while nothing changes, are a flood too.
// An operator that polls sends far fewer.
const (
	maxIdle    = 5000
	idleWithin = time.Minute
)

// These end a step that is plainly in a loop, which would only go on until another limit.
const (
	maxPodCreations = 100
	maxRacingWrites = 1000
	writesPerMember = 20
)

// FloodError says which limit a run has reached. The judge decides whether a loop is behind it.
type FloodError string

func (e FloodError) Error() string { return "the run has outgrown the harness: " + string(e) }

func floodf(format string, args ...any) error { return FloodError(fmt.Sprintf(format, args...)) }

// Usage is how much a run has recorded.
type Usage struct {
	// events and requests count from the start of the present step.
	events   int
	requests map[requestKey]int
	// pods counts the creations of each pod in the present step, and recreated is one that has had too many.
	pods      map[string]int
	recreated string
	// writes counts those to each object in the present step.
	writes   map[string]int
	swelling swelling
	// bytes is the sum of byKind.
	bytes  int
	byKind map[string]int
	// idle counts reads and calls since idleSince, a moment at or after the last change.
	idle      int
	idleSince time.Duration
}

// requestKey is a kind of request or call, such as "get pods".
type requestKey struct{ verb, of string }

// Add counts an event.
func (v *Usage) Add(e *trace.Event) {
	if v.requests == nil {
		v.requests, v.byKind, v.pods, v.writes = map[requestKey]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	}
	v.events++
	if e.Request != nil && !e.Request.Writes() || e.Call != nil {
		v.idle++
	}
	if e.Step != nil || e.At-v.idleSince > idleWithin || e.Change != nil && kube.KindOf(e.Change.Object).Kind != "Lease" {
		v.idle, v.idleSince = 0, e.At
	}
	switch {
	case e.Step != nil:
		v.events = 0
		clear(v.requests)
		clear(v.pods)
		clear(v.writes)
		v.swelling = swelling{}
	case e.Request != nil:
		v.requests[requestKey{e.Request.Verb, e.Request.Resource}]++
		if e.Request.Writes() && !e.Request.Injected {
			v.writes[e.Request.Subject()]++
		}
	case e.Call != nil:
		v.requests[requestKey{e.Call.Method, e.Call.Pod}]++
	case e.Change != nil:
		size := sizeOf(e.Change.Object)
		v.bytes += size
		v.swelling.add(e.Change.Object)
		v.byKind[kube.KindOf(e.Change.Object).Kind] += size
		if pod, ok := e.Change.Object.(*corev1.Pod); ok && e.Change.Type == watch.Added {
			if v.pods[pod.Name]++; v.pods[pod.Name] >= maxPodCreations {
				v.recreated = pod.Name
			}
		}
	}
}

// Check returns a FloodError once the run holds more than a correct operator could cause.
func (v *Usage) Check(l *loop.Loop) error {
	members, writes := l.State.Period.MaxSize, &l.State.Writes.Work
	if v.recreated != "" && l.State.Members.InPod(v.recreated) != nil {
		return floodf("Pod %s was created %d times in one step", v.recreated, v.pods[v.recreated])
	}
	if n := v.swelling.most; n >= maxGrowths+growthsPerMember*members {
		return floodf("%s grew with each of %d writes in one step", v.swelling.worst, n)
	}
	if last := writes.Last; last != nil && !last.Request.Injected && writes.Races(l.Now()) {
		if n := v.writes[last.Request.Subject()]; n >= maxRacingWrites+writesPerMember*members {
			return floodf("%s had %d writes in one step", last.Request.Subject(), n)
		}
	}
	if limit := maxEventsInStep + eventsPerMember*members; v.events > limit {
		return floodf("this step has had over %d events; %s", limit, v.worst())
	}
	if limit := maxIdle + eventsPerMember*members; v.idle > limit && !l.Engine.IsVirtual() {
		return floodf("over %d reads and calls within a minute, though nothing changed; %s", limit, v.worst())
	}
	values, secrets := l.Recorder.Secrets.Size()
	if limit := maxSecrets + secretsPerMember*members; values > limit {
		return floodf("the Secrets have had over %d different values", limit)
	}
	limit := maxBytes + bytesPerMember*members
	if l.Engine.IsVirtual() {
		// Waits are long there, and a process holds one run at a time.
		limit *= 4
	}
	if v.bytes+secrets <= limit {
		return nil
	}
	v.byKind["Secret"] += secrets
	return floodf("the objects and their versions are over %d MiB, most of it in the kind %s", limit>>20,
		commonest(v.byKind, cmp.Compare))
}

func (v *Usage) worst() string {
	top := commonest(v.requests, func(a, b requestKey) int { return cmp.Compare(a.verb+a.of, b.verb+b.of) })
	return fmt.Sprintf("the commonest is %q, %d times", top.verb+" "+top.of, v.requests[top])
}

func commonest[K comparable](counts map[K]int, order func(a, b K) int) (top K) {
	for _, key := range slices.SortedFunc(maps.Keys(counts), order) {
		if counts[key] > counts[top] {
			top = key
		}
	}
	return top
}

// sizeOf is roughly the size of an object, or of a part of an unstructured one, and costs far less than encoding it.
func sizeOf(value any) (size int) {
	switch v := value.(type) {
	case interface{ Size() int }:
		return v.Size()
	case *unstructured.Unstructured:
		return sizeOf(v.Object)
	case map[string]any:
		for key, part := range v {
			size += len(key) + sizeOf(part)
		}
	case []any:
		for _, part := range v {
			size += sizeOf(part)
		}
	case string:
		size = len(v)
	}
	return size + 4
}
