package serve

import (
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

// timedWatches ends a watch after its timeoutSeconds, which the server's transport ignores for the sake of virtual
// time.
type timedWatches struct{ next http.RoundTripper }

func (t timedWatches) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	seconds, _ := strconv.ParseInt(request.URL.Query().Get("timeoutSeconds"), 10, 32) // none is 0
	if err != nil || seconds <= 0 {
		return response, err
	}
	body := &timedBody{ReadCloser: response.Body}
	body.timer = time.AfterFunc(time.Duration(seconds)*time.Second, func() {
		body.expired.Store(true)
		body.ReadCloser.Close()
	})
	response.Body = body
	return response, nil
}

type timedBody struct {
	io.ReadCloser
	timer   *time.Timer
	expired atomic.Bool
}

func (b *timedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && b.expired.Load() {
		err = io.EOF
	}
	return n, err
}

func (b *timedBody) Close() error {
	b.timer.Stop()
	return b.ReadCloser.Close()
}
