package engine

import (
	"slices"
	"time"
)

// Peer is something outside the bubble that shares its clock, such as another process. It acts only in its turns,
// which are steps. A turn has no latency, and the clock stands still while it lasts.
type Peer interface {
	// NextTurn returns when the peer has something to do, if it has. It is asked before each step.
	NextTurn() (time.Time, bool)
	// Turn returns when the peer has done all that it can at the present time.
	Turn()
}

// Join gives a peer its turns until leave is called. Both may be called from any goroutine.
func (e *Engine) Join(peer Peer) (leave func()) {
	turn := &peerTurn{peer: peer, step: step{run: peer.Turn}}
	e.mu.Lock()
	e.peers = append(e.peers, turn)
	e.mu.Unlock()
	e.Wake()
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.peers = slices.DeleteFunc(slices.Clone(e.peers), func(t *peerTurn) bool { return t == turn })
	}
}

// Wake makes a waiting engine ask its peers again. It may be called from any goroutine.
func (e *Engine) Wake() {
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// peerTurn is a step that is never in the queue, since its time changes with every other step.
type peerTurn struct {
	peer Peer
	step step
}

// next returns the earliest step, or nil, and whether it is the head of the queue. That wins a tie with a turn.
func (e *Engine) next() (earliest *step, queued bool) {
	earliest, queued = e.first(), true
	e.mu.Lock()
	peers := e.peers
	e.mu.Unlock()
	for _, t := range peers {
		if due, ok := t.peer.NextTurn(); ok && (earliest == nil || due.Before(earliest.due)) {
			t.step.due = due
			earliest, queued = &t.step, false
		}
	}
	return earliest, queued
}
