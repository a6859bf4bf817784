package limits

import (
	"net/http"
	"strings"

	"golang.org/x/time/rate"
)

// An honest run never uses up the burst. A hot loop does, and then lets virtual time pass at a bearable cost.
const (
	throttleBurst = 2000
	throttleRate  = 10
)

type throttle struct {
	next    http.RoundTripper
	limiter *rate.Limiter
}

// Throttle answers slowly once an operator has asked too much, as a loaded API server does.
func Throttle(next http.RoundTripper) http.RoundTripper {
	return throttle{next: next, limiter: rate.NewLimiter(throttleRate, throttleBurst)}
}

func (t throttle) RoundTrip(request *http.Request) (*http.Response, error) {
	// Discovery must not wait: its caller may hold a lock, and that would stop virtual time.
	if strings.Contains(request.URL.Path, "/namespaces/") {
		if err := t.limiter.Wait(request.Context()); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(request)
}
