// Package record turns what a run's parts report into a trace.
package record

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/redact"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/engine"
	"github.com/seatrial/seatrial/sim/trace"
)

// Recorder takes events from any goroutine. Begin, Drain and Trace belong to the one that owns the engine.
type Recorder struct {
	// State is the state after the events drained so far.
	State *model.State
	// Secrets holds the values that must not be written anywhere.
	Secrets redact.Secrets

	engine *engine.Engine
	start  time.Time
	events []*trace.Event
	spool  *Spool

	mu    sync.Mutex
	inbox []*trace.Event
	// writes are those of the simulation, which name a change's author but are no events.
	writes []trace.Event
}

// New starts the clock of a run. spool may be nil.
func New(e *engine.Engine, spool *Spool) *Recorder {
	return &Recorder{engine: e, start: time.Now(), spool: spool}
}

// Begin gives the header, which is known only once the run has its namespace.
func (r *Recorder) Begin(header trace.Header) (err error) {
	r.spool.begin(header, &r.Secrets)
	r.State, err = model.New(header)
	return err
}

// Now is the time since the start.
func (r *Recorder) Now() time.Duration { return time.Since(r.start) }

// Time is the moment of a time since the start.
func (r *Recorder) Time(at time.Duration) time.Time { return r.start.Add(at) }

// Add records something that happens now, in the main cluster.
func (r *Recorder) Add(e trace.Event) { r.addAt(time.Now(), trace.Main, e) }

// Watch returns the receiver of a cluster's changes.
func (r *Recorder) Watch(cluster string) kube.Subscriber {
	return kube.Subscriber{
		Changed: func(c kube.Change) {
			change := &trace.Change{Type: c.Type, Object: r.Secrets.Observe(c.Object)}
			r.addAt(c.At, cluster, trace.Event{Change: change})
		},
		Gap: func(kind schema.GroupVersionKind) {
			r.addAt(time.Now(), cluster, trace.Event{Gap: &trace.Gap{Kind: kind.Kind}})
		},
	}
}

// Requests returns the receiver of the operator's requests to a cluster.
func (r *Recorder) Requests(cluster string) func(time.Time, trace.Request) {
	return func(sent time.Time, request trace.Request) {
		request.Sent = sent.Sub(r.start)
		r.addAt(time.Now(), cluster, trace.Event{Actor: trace.ByOperator, Request: &request})
	}
}

// Journal takes what happened inside the database.
func (r *Recorder) Journal(at time.Time, event trace.Member) {
	r.addAt(at, trace.Main, trace.Event{Actor: "member", Member: &event})
}

func (r *Recorder) addAt(at time.Time, cluster string, e trace.Event) {
	e.At, e.Cluster = max(0, at.Sub(r.start)), cluster
	r.mu.Lock()
	r.inbox = append(r.inbox, &e)
	wake := len(r.inbox) == 1
	r.mu.Unlock()
	// In virtual time an event comes only during a step, or with a timer that wakes the engine too.
	if wake && (!r.engine.IsVirtual() || e.Process != nil) {
		r.engine.Post("record", 0, func() {})
	}
}

// Drain applies the new events to the state, calling each after every one, and reports whether there were any.
func (r *Recorder) Drain(each func(e *trace.Event, isWork bool)) bool {
	for some := false; ; some = true {
		r.mu.Lock()
		batch := r.inbox
		r.inbox = nil
		r.mu.Unlock()
		if len(batch) == 0 {
			return some
		}
		for _, e := range batch {
			r.events = append(r.events, e)
			r.spool.add(e)
			each(e, r.State.Apply(e))
		}
	}
}

// Scrub takes the secrets out of a text, and leaves the names and words that the trace has so far.
func (r *Recorder) Scrub(text []byte) []byte {
	if !r.Secrets.In(text) {
		return text
	}
	if r.State != nil {
		_, _, _ = r.Secrets.Trace(r.Trace()) // it is read only for its names and words
	}
	return r.Secrets.Scrub(text)
}

// Len is the number of events so far.
func (r *Recorder) Len() int { return len(r.events) }

// Trace returns the drained events, ordered and with their authors.
func (r *Recorder) Trace() *trace.Trace {
	t := &trace.Trace{Header: r.State.Header, Events: make([]trace.Event, len(r.events))}
	for i, e := range r.events {
		t.Events[i] = *e
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	arrange(t, r.writes)
	return t
}
