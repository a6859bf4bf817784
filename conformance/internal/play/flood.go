package play

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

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
)

// volume is how much a run has recorded.
type volume struct {
	// events and deeds count from the start of the present step.
	events int
	deeds  map[deed]int
	// bytes is the sum of byKind.
	bytes  int
	byKind map[string]int
}

// deed is a kind of request or call, such as "get pods".
type deed struct{ verb, of string }

func (v *volume) add(e *trace.Event) {
	if v.deeds == nil {
		v.deeds, v.byKind = map[deed]int{}, map[string]int{}
	}
	v.events++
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
		top := commonest(v.deeds, func(a, b deed) int { return cmp.Compare(a.verb+a.of, b.verb+b.of) })
		return fmt.Errorf("the operator floods the cluster: this step has had over %d events, and %d were %q", most, v.deeds[top], top.verb+" "+top.of)
	}
	most, secrets := mostBytes+bytesPerMember*members, p.recorder.Secrets.Size()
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
