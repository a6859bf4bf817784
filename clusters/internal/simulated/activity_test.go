package simulated

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// slowServer takes two seconds to answer.
type slowServer struct{}

func (slowServer) RoundTrip(*http.Request) (*http.Response, error) {
	time.Sleep(2 * time.Second)
	return &http.Response{Body: http.NoBody}, nil
}

func TestTheOperatorIsAtWorkUntilItsRequestIsAnswered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Session{operator: activity{next: slowServer{}}}
		_, transport := s.Server()
		began := time.Now()
		go transport.RoundTrip(&http.Request{}) //nolint:errcheck // it has no error
		for _, c := range []struct{ sleep, want time.Duration }{{time.Second, time.Second}, {time.Minute, 2 * time.Second}} {
			time.Sleep(c.sleep)
			if got := s.operator.last().Sub(began); got != c.want {
				t.Errorf("last at work after %s, want %s", got, c.want)
			}
		}
	})
}
