package gateway

import (
	"errors"
	"io"
	"sync"
)

// maxUnanswered is how much an operator may send that the helper program has not used.
const maxUnanswered = 4 << 20

var errFull = errors.New("too much is unanswered")

// inbox collects what comes on a connection. A step that looks into it in virtual time finds all that has been sent,
// however that was cut into reads.
type inbox struct {
	mu   sync.Mutex
	data []byte
	// news gets a signal for each read, and is closed at the end of the connection.
	news chan struct{}
}

func newInbox(conn io.Reader) *inbox {
	in := &inbox{news: make(chan struct{}, 1)}
	go func() {
		defer close(in.news)
		_, _ = io.Copy(in, conn) // any error ends the conversation
	}()
	return in
}

func (in *inbox) Write(data []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.data)+len(data) > maxUnanswered {
		return 0, errFull
	}
	in.data = append(in.data, data...)
	select {
	case in.news <- struct{}{}:
	default:
	}
	return len(data), nil
}

// peek returns what has not been used. The caller must not change it.
func (in *inbox) peek() []byte {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.data
}

func (in *inbox) discard(n int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.data = in.data[n:]
}

// awaitMore waits until the inbox has more than that many bytes, and reports false if the connection ends first.
func (in *inbox) awaitMore(than int) bool {
	for len(in.peek()) <= than {
		if _, open := <-in.news; !open {
			return len(in.peek()) > than
		}
	}
	return true
}
