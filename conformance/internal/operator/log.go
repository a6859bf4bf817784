package operator

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/seatrial/seatrial/internal/child"
)

// A log keeps its beginning and its end, and a line is looked at only so far.
const (
	maxHead = 8 << 20
	maxEnd  = 64 << 10
	maxLine = 64 << 10
	// flood is far more than a verbose operator logs in one run.
	flood = 256 << 20
	// markEvery bounds the marks of a flood.
	markEvery = 200 * time.Microsecond
)

// Log is the output of all of an operator's lives. The zero value is ready.
type Log struct {
	// Clock, if set, dates the lines.
	Clock func() time.Duration
	// Scrub, if set, takes secrets out of Tail while they are still whole.
	Scrub func([]byte) []byte
	// Flooded, if set, is told when the log has grown beyond all use.
	Flooded func(error)

	mu        sync.Mutex
	head, end []byte
	dropped   int
	marks     []Mark
	now       Mark
}

// Mark is the time at which the lines from an offset on were written.
type Mark struct {
	Offset int
	At     time.Duration
	// Late says that the run was over.
	Late bool
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := min(len(p), maxHead-len(l.head))
	if l.Clock != nil {
		l.now.At = l.Clock()
		l.mark(p[:kept])
	}
	if room := flood - maxHead - l.dropped; room >= 0 && len(p)-kept > room && l.Flooded != nil {
		l.Flooded(fmt.Errorf("the operator floods its log: it has written over %d MiB, of which operator.log has the beginning and the end", flood>>20))
	}
	l.head, l.dropped = append(l.head, p[:kept]...), l.dropped+len(p)-kept
	l.end = keepEnd(l.end, p)
	return len(p), nil
}

// keepEnd appends p to end, and keeps the last maxEnd bytes.
func keepEnd(end, p []byte) []byte {
	end = append(end, p[max(0, len(p)-maxEnd):]...)
	return end[max(0, len(end)-maxEnd):]
}

// mark dates the first line that begins in p.
func (l *Log) mark(p []byte) {
	start := 0
	if len(l.head) > 0 && l.head[len(l.head)-1] != '\n' {
		if start = bytes.IndexByte(p, '\n') + 1; start == 0 {
			return
		}
	}
	if n := len(l.marks); start < len(p) &&
		(n == 0 || l.now.At-l.marks[n-1].At >= markEvery || l.now.Late != l.marks[n-1].Late) {
		l.now.Offset = len(l.head) + start
		l.marks = append(l.marks, l.now)
	}
}

// Finish says that the run is over, and that what follows is the operator being stopped.
func (l *Log) Finish() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.now.Late = true
}

// Bytes is the whole log.
func (l *Log) Bytes() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped == 0 {
		return bytes.Clone(l.head)
	}
	// Half a secret would not be recognised, so neither cut leaves half a line.
	head, end := bytes.Clone(l.head), l.end[max(0, len(l.end)-l.dropped):]
	if torn := head[bytes.LastIndexByte(head, '\n')+1:]; len(torn) <= maxLine {
		copy(torn, bytes.Repeat([]byte("."), len(torn)))
	}
	return fmt.Appendf(head, "\n[%d more bytes were not kept. They end with:]\n%s", l.dropped, wholeLines(end))
}

// wholeLines drops the first line, unless it is the only one.
func wholeLines(text []byte) []byte {
	if _, rest, _ := bytes.Cut(text, []byte("\n")); len(rest) > 0 {
		return rest
	}
	return text
}

// Marks date Bytes.
func (l *Log) Marks() []Mark {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.dropped == 0 {
		return slices.Clone(l.marks)
	}
	return append(slices.Clone(l.marks), Mark{Offset: len(l.head) + 1, At: l.now.At})
}

// Tail is its last lines, indented, to follow a message.
func (l *Log) Tail() string {
	l.mu.Lock()
	end := bytes.Clone(l.end)
	l.mu.Unlock()
	if l.Scrub != nil {
		end = l.Scrub(end)
	}
	var tail child.Tail
	_, _ = tail.Write(end) // it cannot fail
	return tail.String()
}

// LogError is an error of the operator's, which the end of its log may explain.
type LogError struct {
	Message string
	// Tail is the log's last lines, each after a line break.
	Tail string
}

func (e LogError) Error() string {
	if e.Tail == "" {
		return e.Message + ", and logged nothing"
	}
	return e.Message + "; its log ends with:" + e.Tail
}

// Errorf returns a LogError.
func (l *Log) Errorf(format string, args ...any) error {
	return LogError{Message: fmt.Sprintf(format, args...), Tail: l.Tail()}
}
