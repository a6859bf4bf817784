package proxy

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/seatrial/seatrial/sim/trace"
)

// watch passes on one watch stream, an event a step. It is the body that the operator reads.
type watch struct {
	connection  *Connection
	record      trace.Request
	lane        string
	upstream    io.Closer
	backlog     []lateEvent
	cancelTimer func()

	mu      sync.Mutex
	changed sync.Cond
	unread  bytes.Buffer
	ended   bool
}

type lateEvent struct {
	event []byte
	due   time.Time
	cause *Fault
}

func (p *Proxy) relay(x *exchange, response *http.Response) {
	p.opened++
	w := &watch{connection: x.Connection, record: x.record, lane: "watch " + p.options.Name + strconv.Itoa(p.opened),
		upstream: response.Body}
	w.changed.L, w.cancelTimer = &w.mu, func() {}
	p.watches = append(p.openWatches(), w)

	next := nextLine
	if strings.Contains(response.Header.Get("Content-Type"), "protobuf") {
		next = nextFrame
	}
	events := bufio.NewReader(response.Body)
	response.Body = w
	if p.outages.Load() > 0 {
		w.sever(nil)
		return
	}
	// The caller may give up when the server has finished, and only late events remain.
	context.AfterFunc(x.caller, func() { w.finish(nil) })
	go func() {
		for {
			event, err := next(events)
			if x.caller.Err() != nil {
				w.finish(nil)
			}
			if w.isEnded() {
				return
			}
			if err != nil {
				event = nil
			}
			p.options.Engine.Serve(w.lane, func() { w.arrive(event) })
			if err != nil {
				return
			}
		}
	}()
}

func (p *Proxy) openWatches() []*watch {
	return slices.DeleteFunc(slices.Clone(p.watches), (*watch).isEnded)
}

// arrive takes an event from the server; an empty one is the end of the stream.
func (w *watch) arrive(event []byte) {
	p := w.connection.proxy
	late := lateEvent{event: event}
	delay := w.connection.stale.remaining(&w.record)
	if f := p.find(Lag, &w.record); f != nil && !w.isEnded() && f.Delay > delay {
		delay, late.cause = f.Delay, f
		f.Fired()
	}
	late.due = time.Now().Add(delay)
	w.backlog = append(w.backlog, late)
	w.deliver()
}

// deliver passes on the oldest event if it is due, or if the fault that delayed it has ended.
func (w *watch) deliver() {
	p := w.connection.proxy
	w.cancelTimer()
	if len(w.backlog) == 0 {
		return
	}
	next := w.backlog[0]
	if wait := time.Until(next.due); wait > 0 && (next.cause == nil || slices.Contains(p.faults, next.cause)) {
		w.cancelTimer = p.options.Engine.After(wait, w.deliver)
		return
	}
	w.backlog = w.backlog[1:]
	if len(next.event) == 0 || isError(next.event) {
		w.sever(next.event)
	} else {
		w.write(next.event)
	}
	if len(w.backlog) > 0 {
		p.options.Engine.Serve(w.lane, w.deliver)
	}
}

// sever ends a stream that the operator would have liked to go on, and records that.
func (w *watch) sever(last []byte) {
	if w.finish(last) {
		record := w.record
		record.Broke = true
		w.connection.proxy.options.Record(time.Now(), record)
	}
}

// finish ends the stream after what was delivered, and reports whether it was still open.
// The last event goes with the end, or a reader that closes on seeing it could come between.
func (w *watch) finish(last []byte) bool {
	w.mu.Lock()
	wasOpen := !w.ended
	if wasOpen {
		w.unread.Write(last)
	}
	w.ended = true
	w.changed.Broadcast()
	w.mu.Unlock()
	if wasOpen {
		w.upstream.Close()
	}
	return wasOpen
}

func (w *watch) isEnded() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.ended
}

func (w *watch) write(event []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.ended {
		w.unread.Write(event)
		w.changed.Broadcast()
	}
}

func (w *watch) Read(into []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.unread.Len() == 0 && !w.ended {
		w.changed.Wait()
	}
	return w.unread.Read(into)
}

func (w *watch) Close() error {
	w.finish(nil)
	return nil
}

func nextLine(events *bufio.Reader) ([]byte, error) { return events.ReadBytes('\n') }

const frameHeader = 4

func nextFrame(events *bufio.Reader) ([]byte, error) {
	header, err := events.Peek(frameHeader)
	if err != nil {
		return nil, err
	}
	frame := make([]byte, frameHeader+int(binary.BigEndian.Uint32(header)))
	_, err = io.ReadFull(events, frame)
	return frame, err
}

// isError recognises, in JSON and in protobuf, the event with which a server gives up on a watch.
func isError(event []byte) bool {
	return bytes.HasPrefix(event, []byte(`{"type":"ERROR"`)) ||
		len(event) > frameHeader && bytes.HasPrefix(event[frameHeader:], []byte("\x0a\x05ERROR"))
}
