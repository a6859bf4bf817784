package play

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

// volume is how much a run has recorded.
type volume struct {
	// events and deeds count from the start of the present step.
	events int
	deeds  map[deed]int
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
		v.deeds, v.byKind = map[deed]int{}, map[string]int{}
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
	case e.Request != nil:
		v.deeds[deed{e.Request.Verb, e.Request.Resource}]++
	case e.Call != nil:
		v.deeds[deed{e.Call.Method, e.Call.Pod}]++
	case e.Change != nil:
		size := sizeOf(e.Change.Object)
		v.bytes += size
		v.byKind[kube.KindOf(e.Change.Object).Kind] += size
	}
}

// flooded returns an error once the run holds more than a correct operator could cause.
func (p *player) flooded() error {
	v, members := &p.volume, p.world.MostWanted()
	if most := mostEventsInStep + eventsPerMember*members; v.events > most {
		return fmt.Errorf("the operator floods the cluster: this step has had over %d events; %s", most, v.worst())
	}
	if most := mostIdle + eventsPerMember*members; v.idle > most && !p.Engine.IsVirtual() {
		return fmt.Errorf("the operator floods the cluster: over %d reads and calls within a minute, though nothing changed; %s", most, v.worst())
	}
	values, secrets := p.recorder.Secrets.Size()
	if most := mostSecrets + secretsPerMember*members; values > most {
		return fmt.Errorf("the operator floods the cluster: its Secrets have had over %d different values", most)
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
	return fmt.Errorf("the operator floods the cluster: its objects and their versions are over %d MiB, most of it in the kind %s", most>>20, commonest(v.byKind, cmp.Compare))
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
