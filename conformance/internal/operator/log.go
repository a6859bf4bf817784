package operator

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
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
}

func (w *watcher) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), maxLine-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			if message, ok := PanicIn(w.line); ok {
				w.life.Panicked(message)
			}
			w.line = w.line[:0]
		}
	}
	return w.life.Log.Write(p)
}

var (
	// apimachinery and controller-runtime log this when they recover one; newer ones add the value as a field.
	observed = []byte("Observed a panic")
	value    = regexp.MustCompile(`\bpanic"?[=:] ?("(?:[^"\\]|\\.)*")|Observed a panic(?: in reconciler)?: ([^"{\t]+)`)
)

// PanicIn returns the message of the panic or fatal error that a line of a log announces.
func PanicIn(line []byte) (string, bool) {
	// The Go runtime starts a line with these.
	for _, prefix := range []string{"panic: ", "fatal error: "} {
		if message, ok := bytes.CutPrefix(line, []byte(prefix)); ok {
			return string(bytes.TrimSpace(message)), true
		}
	}
	if !bytes.Contains(line, observed) {
		return "", false
	}
	match := value.FindSubmatch(line)
	if match == nil {
		return "see its log", true
	}
	if text, err := strconv.Unquote(string(match[1])); err == nil {
		return text, true
	}
	return strings.TrimSpace(string(match[1]) + string(match[2])), true
}
