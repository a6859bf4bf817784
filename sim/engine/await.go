package engine

import (
	"container/heap"
	"context"
	"sync/atomic"
	"time"
)

// Await runs work that may depend on a client of the cluster, such as a write that goes to the client's webhook.
// It may be called from a step. Until the work returns, only steps that serve a client run: those of Call and Serve.
// All others wait, so the caller finds its own state as it left it. Work that does not block takes no virtual time.
func (e *Engine) Await(work func()) {
	var finished atomic.Bool
	var panicked any
	go func() {
		defer func() {
			panicked = recover()
			finished.Store(true)
			select {
			case e.wake <- struct{}{}:
			default:
			}
		}()
		work()
	}()
	e.awaiting++
	for done := false; !done; {
		// The work answers to its own context, and is never left behind.
		done, _ = e.Run(context.Background(), time.Now().Add(time.Hour), finished.Load)
	}
	if e.awaiting--; e.awaiting == 0 {
		for _, s := range e.held {
			heap.Push(&e.queue, s)
		}
		e.held = nil
	}
	if panicked != nil {
		panic(panicked)
	}
}

// Serve is Post for a step that only passes something on to a client, and so may run during Await.
func (e *Engine) Serve(lane string, run func()) {
	e.post(&step{lane: lane, due: time.Now(), run: run, serves: true})
}
