package operator

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/seatrial/seatrial/internal/child"
)

// A log keeps its beginning and its end, and a line is looked at only so far.
const (
	maxHead = 8 << 20
	maxLine = 64 << 10
)

// Log is the output of all of an operator's lives. The zero value is ready.
type Log struct {
	mu      sync.Mutex
	head    []byte
	dropped int
	tail    child.Tail
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := min(len(p), maxHead-len(l.head))
	l.head, l.dropped = append(l.head, p[:kept]...), l.dropped+len(p)-kept
	return l.tail.Write(p)
}

// Bytes is the whole log.
func (l *Log) Bytes() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped == 0 {
		return bytes.Clone(l.head)
	}
	return fmt.Appendf(bytes.Clone(l.head), "\n[%d more bytes were not kept. They end with:]%s\n", l.dropped, l.tail.String())
}

// Tail is its last lines, indented, to follow a message.
func (l *Log) Tail() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.tail.String()
}

// watcher passes one life's output on to the log, and looks for panics in it. One goroutine writes at a time.
type watcher struct {
	life Life
	line []byte
	// lastWords looked like the Go runtime's, and count if a stack begins within so many more lines.
	lastWords string
	within    int
}

func (w *watcher) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.read(w.line)
			w.line = w.line[:0]
		}
	}
	return w.life.Log.Write(p)
}

func (w *watcher) read(line []byte) {
	if message, ok := fatalIn(line); ok {
		w.lastWords, w.within = message, stackWithin
	} else if message, ok := recoveredIn(line); ok {
		w.within = 0
		w.life.Panicked(message)
	} else if w.within > 0 {
		w.within--
		if stackHeader.Match(line) {
			w.within = 0
			w.life.Panicked(w.lastWords)
		}
	}
}
