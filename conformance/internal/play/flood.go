package play

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/trace"
)

// These bound a run's memory. Each member that is asked for raises them.
const (
	mostEventsInStep = 100_000
	eventsPerMember  = 200
	// mostBytes is for all versions of all objects.
	mostBytes      = 32 << 20
	bytesPerMember = 256 << 10
	// mostSecrets counts values, each of which must be looked for in all that is written.
	mostSecrets      = 5000
	secretsPerMember = 10
)

// In real time, so many reads and calls in so short a time, while nothing changes, are a flood too. An operator that polls sends far fewer.
const (
	mostIdle   = 5000
	idleWithin = time.Minute
)

// These end a step that is plainly in a loop, which would only go on until another limit.
const (
	maxPodCreations = 100
	maxRacingWrites = 1000
	writesPerMember = 20
)

// floodError says which limit a run has reached. The judge decides whether a loop is behind it.
type floodError string

func (e floodError) Error() string { return "the run has outgrown the harness: " + string(e) }

func floodf(format string, args ...any) error { return floodError(fmt.Sprintf(format, args...)) }

// volume is how much a run has recorded.
type volume struct {
	// events and deeds count from the start of the present step.
	events int
	deeds  map[deed]int
	// pods counts the creations of each pod in the present step, and recreated is one that has had too many.
	pods      map[string]int
	recreated string
	// writes counts those to each object in the present step.
	writes map[string]int
	// bytes is the sum of byKind.
	bytes  int
	byKind map[string]int
	// idle counts reads and calls since idleSince, a moment at or after the last change.
	idle      int
	idleSince time.Duration
}

// deed is a kind of request or call, such as "get pods".
type deed struct{ verb, of string }

func (v *volume) add(e *trace.Event) {
	if v.deeds == nil {
		v.deeds, v.byKind, v.pods, v.writes = map[deed]int{}, map[string]int{}, map[string]int{}, map[string]int{}
	}
	v.events++
	if e.Request != nil && !e.Request.Writes() || e.Call != nil {
		v.idle++
	}
	if e.Step != nil || e.At-v.idleSince > idleWithin || e.Change != nil && kube.KindOf(e.Change.Object) != leaseKind {
		v.idle, v.idleSince = 0, e.At
	}
	switch {
	case e.Step != nil:
		v.events = 0
		clear(v.deeds)
		clear(v.pods)
		clear(v.writes)
	case e.Request != nil:
		v.deeds[deed{e.Request.Verb, e.Request.Resource}]++
		if e.Request.Writes() && !e.Request.Injected {
			v.writes[model.Subject(e.Request)]++
		}
	case e.Call != nil:
		v.deeds[deed{e.Call.Method, e.Call.Pod}]++
	case e.Change != nil:
		size := sizeOf(e.Change.Object)
		v.bytes += size
		v.byKind[kube.KindOf(e.Change.Object).Kind] += size
		if pod, ok := e.Change.Object.(*corev1.Pod); ok && e.Change.Type == watch.Added {
			if v.pods[pod.Name]++; v.pods[pod.Name] >= maxPodCreations {
				v.recreated = pod.Name
			}
		}
	}
}

// flooded returns an error once the run holds more than a correct operator could cause.
func (p *player) flooded() error {
	v, members := &p.volume, p.world.MostWanted()
	if v.recreated != "" && p.world.MemberIn(v.recreated) != nil {
		return floodf("Pod %s was created %d times in one step", v.recreated, v.pods[v.recreated])
	}
	if last := p.world.Writes.Last; last != nil && !last.Request.Injected && p.world.Writes.Races(p.recorder.Now()) {
		if n := v.writes[model.Subject(last.Request)]; n >= maxRacingWrites+writesPerMember*members {
			return floodf("%s had %d writes in one step", model.Subject(last.Request), n)
		}
	}
	if most := mostEventsInStep + eventsPerMember*members; v.events > most {
		return floodf("this step has had over %d events; %s", most, v.worst())
	}
	if most := mostIdle + eventsPerMember*members; v.idle > most && !p.Engine.IsVirtual() {
		return floodf("over %d reads and calls within a minute, though nothing changed; %s", most, v.worst())
	}
	values, secrets := p.recorder.Secrets.Size()
	if most := mostSecrets + secretsPerMember*members; values > most {
		return floodf("the Secrets have had over %d different values", most)
	}
	most := mostBytes + bytesPerMember*members
	if p.Engine.IsVirtual() {
		// Waits are long there, and a process holds one run at a time.
		most *= 4
	}
	if v.bytes+secrets <= most {
		return nil
	}
	v.byKind["Secret"] += secrets
	return floodf("the objects and their versions are over %d MiB, most of it in the kind %s", most>>20, commonest(v.byKind, cmp.Compare))
}

func (v *volume) worst() string {
	top := commonest(v.deeds, func(a, b deed) int { return cmp.Compare(a.verb+a.of, b.verb+b.of) })
	return fmt.Sprintf("the commonest is %q, %d times", top.verb+" "+top.of, v.deeds[top])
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
