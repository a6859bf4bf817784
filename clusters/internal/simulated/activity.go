package simulated

import (
	"net/http"
	"sync"
	"time"
)

// activity is a transport that knows when the operator was last at work. It may be used from any goroutine.
type activity struct {
	next http.RoundTripper

	mu       sync.Mutex
	inFlight int
	lastEnd  time.Time
}

// RoundTrip counts a request until its answer begins, so that an open watch is no work.
func (a *activity) RoundTrip(request *http.Request) (*http.Response, error) {
	defer a.begin()()
	return a.next.RoundTrip(request)
}

// begin counts the operator as being at work until end is called.
func (a *activity) begin() (end func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.inFlight++
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.inFlight--
		a.lastEnd = time.Now()
	}
}

// last is when the operator was last at work, or zero if it never was.
func (a *activity) last() time.Time {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.inFlight > 0 {
		return time.Now()
	}
	return a.lastEnd
}
