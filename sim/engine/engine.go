// Package engine runs the steps of one run, one at a time: in real time, or in
// virtual time and a seeded order. Whatever only steps touch needs no lock.
//
// This package is not stable: its Go API may change in any release.
package engine

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing/synctest"
	"time"
)

// ErrClosed is what a parked call gets when the run is over.
var ErrClosed = errors.New("the run is over")

// Engine is a queue of steps. The goroutine that calls Run owns it: only Post,
// Call, CallRanked, Join, Wake and Close may be used from others.
type Engine struct {
	virtual bool
	seed    uint64
	queue   queue
	lanes   map[string]*lane
	serial  uint64
	steps   atomic.Uint64
	// awaiting counts the calls of Await that are under way, and held has the steps that wait for them.
	awaiting int
	held     []*step

	mu     sync.Mutex
	inbox  []*step
	peers  []*peerTurn
	wake   chan struct{}
	closed chan struct{}
	once   sync.Once
}

// Real returns an engine whose steps run as soon as they are due.
func Real() *Engine {
	return &Engine{lanes: map[string]*lane{}, wake: make(chan struct{}, 1), closed: make(chan struct{})}
}

// Virtual returns an engine for the inside of a testing/synctest bubble. Each
// step waits until every other goroutine there is blocked, and has a small
// latency that depends only on the seed, its lane and its place in the lane.
func Virtual(seed int64) *Engine {
	e := Real()
	e.virtual, e.seed = true, uint64(seed)
	return e
}

// IsVirtual reports whether waiting is free.
func (e *Engine) IsVirtual() bool { return e.virtual }

// Steps is how many steps have run. It may be called from any goroutine.
func (e *Engine) Steps() uint64 { return e.steps.Load() }

// Post queues a step that is due after delay. Steps of one lane keep their order.
func (e *Engine) Post(lane string, delay time.Duration, run func()) {
	e.post(&step{lane: lane, due: time.Now().Add(delay), run: run})
}

func (e *Engine) post(s *step) {
	e.mu.Lock()
	e.inbox = append(e.inbox, s)
	e.mu.Unlock()
	e.Wake()
}

// Call parks the calling goroutine until run has run as a step. After
// an error, run has not run and never will. It must not be called from a step.
func (e *Engine) Call(lane string, run func()) error { return e.CallRanked(lane, "", run) }

// CallRanked is Call for a lane that several goroutines share. In virtual time,
// calls that race are ordered by rank, and not by which of them won.
func (e *Engine) CallRanked(lane, rank string, run func()) error {
	var taken atomic.Bool
	done := make(chan struct{})
	e.post(&step{lane: lane, rank: rank, due: time.Now(), serves: true, run: func() {
		if taken.CompareAndSwap(false, true) {
			defer close(done)
			run()
		}
	}})
	select {
	case <-done:
	case <-e.closed:
		if taken.CompareAndSwap(false, true) {
			return ErrClosed
		}
		<-done
	}
	return nil
}

// After runs a step after exactly delay, unless it is cancelled first.
func (e *Engine) After(delay time.Duration, run func()) (cancel func()) {
	s := &step{due: time.Now().Add(delay), run: run}
	e.push(s)
	return func() { s.run = nil }
}

// Run runs steps until done, which it asks before each, is true; or until the
// deadline, and then it reports false. The only error is the context's.
func (e *Engine) Run(ctx context.Context, deadline time.Time, done func() bool) (bool, error) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		e.collect()
		if done() {
			return true, nil
		}
		if err := ctx.Err(); err != nil {
			return false, err
		}
		now, next := time.Now(), deadline
		// Steps that were due by the deadline still run, so a slow machine does not cause a time-out.
		if first, queued := e.next(); first != nil && !first.due.After(deadline) {
			if !first.due.After(now) {
				if queued {
					heap.Pop(&e.queue)
				}
				e.steps.Add(1)
				first.run()
				continue
			}
			next = first.due
		} else if !now.Before(deadline) {
			return false, nil
		}
		timer.Reset(next.Sub(now))
		select {
		case <-timer.C:
		case <-e.wake:
		case <-ctx.Done():
		}
	}
}

// Aside runs slow work on another goroutine, and steps until it returns. It must not be called from a step.
func (e *Engine) Aside(work func() error) error {
	var err error
	finished := false
	go func() {
		result := work()
		e.Post("aside", 0, func() { err, finished = result, true })
	}()
	for !finished {
		// The work answers to its own context, and is never left behind.
		_, _ = e.Run(context.Background(), time.Now().Add(time.Hour), func() bool { return finished })
	}
	return err
}

// Close releases every parked call, now and later.
func (e *Engine) Close() { e.once.Do(func() { close(e.closed) }) }

// collect moves posted steps into the queue, in an order that does not depend on which goroutine ran first.
func (e *Engine) collect() {
	if e.virtual {
		synctest.Wait()
	}
	select {
	case <-e.wake:
	default:
	}
	e.mu.Lock()
	posted := e.inbox
	e.inbox = nil
	e.mu.Unlock()

	if e.virtual {
		slices.SortStableFunc(posted, func(a, b *step) int {
			return cmp.Or(cmp.Compare(a.lane, b.lane), cmp.Compare(a.rank, b.rank))
		})
	}
	for _, s := range posted {
		l := e.lanes[s.lane]
		if l == nil {
			l = newLane(e.seed, s.lane)
			e.lanes[s.lane] = l
		}
		if e.virtual {
			s.due = s.due.Add(l.latency())
		}
		if s.due.Before(l.last) {
			s.due = l.last
		}
		l.last = s.due
		e.push(s)
	}
}

func (e *Engine) push(s *step) {
	e.serial++
	s.serial = e.serial
	heap.Push(&e.queue, s)
}

// first returns the next step that is neither cancelled nor held, or nil.
func (e *Engine) first() *step {
	for len(e.queue) > 0 {
		if s := e.queue[0]; s.run != nil {
			if e.awaiting == 0 || s.serves {
				return s
			}
			e.held = append(e.held, s)
		}
		heap.Pop(&e.queue)
	}
	return nil
}
