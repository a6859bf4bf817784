package podexec

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// maxInput is how much of its input a command gets.
	maxInput = 1 << 20
	// pause ends an input that its client does not close. Over WebSocket, clients before version 5 cannot.
	pause = 2 * time.Second
)

// HasInput reports whether the client of an exec will send input.
func HasInput(request *http.Request) bool { return asksFor(request, corev1.StreamTypeStdin) }

func asksFor(request *http.Request, stream string) bool {
	wanted, _ := strconv.ParseBool(request.URL.Query().Get(stream))
	return wanted
}

// input collects what a client sends.
type input struct {
	mu   sync.Mutex
	text strings.Builder
	// more gets a signal for each part, and ended is closed after the last.
	more, ended chan struct{}
	end         func()
}

func newInput() *input {
	in := &input{more: make(chan struct{}, 1), ended: make(chan struct{})}
	in.end = sync.OnceFunc(func() { close(in.ended) })
	return in
}

// readFrom takes all of a stream, so that the client is never held up.
func (in *input) readFrom(stream io.Reader) {
	defer in.end()
	_, _ = io.Copy(in, stream) // a broken stream ends the input too
}

func (in *input) Write(data []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.text.Write(data[:min(len(data), maxInput-in.text.Len())])
	select {
	case in.more <- struct{}{}:
	default:
	}
	return len(data), nil
}

// wait returns the input once it has ended, or paused.
func (in *input) wait() string {
	for waiting := true; waiting; {
		select {
		case <-in.more:
		case <-in.ended:
			waiting = false
		case <-time.After(pause):
			waiting = false
		}
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.text.String()
}
