package rest

import (
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
	"github.com/seatrial/seatrial/sim/apiserver/internal/store"
	"github.com/seatrial/seatrial/sim/apiserver/internal/wire"
)

// A stream is the body of a watch. Its reader does the encoding, so it needs no goroutine.
type stream struct {
	watch   *store.Watch
	kind    *kind.Kind
	format  wire.Format
	timeout time.Duration
	// done and why are those of the request's context.
	done   <-chan struct{}
	why    func() error
	closed atomic.Bool

	frame, unread []byte
}

// next returns the next event's frame, which is good until the next call.
func (s *stream) next() ([]byte, bool) {
	event, ok := s.watch.Next(s.done)
	if !ok {
		return nil, false
	}
	s.frame = s.format.AppendEvent(s.frame[:0], event.Type, s.format.Object(event.Object.As(s.kind)))
	return s.frame, true
}

// Read never returns parts of two events.
func (s *stream) Read(p []byte) (int, error) {
	if len(s.unread) == 0 {
		if err := s.interrupted(); err != nil {
			return 0, err
		}
		var ok bool
		if s.unread, ok = s.next(); !ok {
			if err := s.interrupted(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (s *stream) interrupted() error {
	if s.closed.Load() {
		return http.ErrBodyReadAfterClose
	}
	return s.why()
}

func (s *stream) Close() error {
	s.closed.Store(true)
	s.watch.End()
	return nil
}
