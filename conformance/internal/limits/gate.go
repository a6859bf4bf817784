package limits

import (
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	// These limit what one start of the operator may have open at once.
	maxOpen      = 2000
	maxOpenBytes = 64 << 20
	// In real time, an object that has had so many writes takes each further one after a pause. So a hot
	// loop lasts until the settle that it spoils, and becomes a finding, however fast the machine is.
	hotAfter = 500
	hotPause = 50 * time.Millisecond
)

// gate keeps the requests of one start from exhausting the harness before they are so much as recorded.
type gate struct {
	next  http.RoundTripper
	paced bool
	fail  func(error)

	mu     sync.Mutex
	open   int
	bytes  int64
	writes map[string]int
}

// Gate calls fail once too many requests are open. If paced, it also slows a hot loop of writes down.
func Gate(next http.RoundTripper, paced bool, fail func(error)) http.RoundTripper {
	return &gate{next: next, paced: paced, fail: fail, writes: map[string]int{}}
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	size := max(0, request.ContentLength)
	hot, err := g.enter(request, size)
	if err != nil {
		g.fail(err)
		return nil, err
	}
	if hot {
		time.Sleep(hotPause)
	}
	if request.ContentLength < 0 && request.Body != nil {
		request = request.Clone(request.Context())
		request.Body = http.MaxBytesReader(nil, request.Body, maxOpenBytes)
	}
	response, err := g.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusOK && request.URL.Query().Has("watch") {
		response.Body = &openBody{ReadCloser: response.Body, leave: sync.OnceFunc(func() { g.leave(size) })}
	} else {
		g.leave(size)
	}
	return response, err
}

func (g *gate) enter(request *http.Request, size int64) (hot bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.open >= maxOpen || g.bytes+size > maxOpenBytes {
		return false, floodf("the operator has %d requests and watches open, with %d MiB; the latest is %s %.200s",
			g.open+1, (g.bytes+size)>>20, request.Method, request.URL.RequestURI())
	}
	g.open, g.bytes = g.open+1, g.bytes+size
	if !g.paced || request.Method == http.MethodGet || request.Method == http.MethodPost {
		return false, nil
	}
	g.writes[request.URL.Path]++
	return g.writes[request.URL.Path] > hotAfter, nil
}

func (g *gate) leave(size int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.open, g.bytes = g.open-1, g.bytes-size
}

type openBody struct {
	io.ReadCloser
	leave func()
}

func (b *openBody) Close() error {
	b.leave()
	return b.ReadCloser.Close()
}
