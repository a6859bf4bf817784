package stall

import (
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// spin keeps a goroutine of a bubble busy, until the test ends.
func spin(t *testing.T) (bubble string) {
	var stop atomic.Bool
	named, ended := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(ended)
		synctest.Test(t, func(*testing.T) {
			named <- Bubble()
			for !stop.Load() {
				continue
			}
		})
	}()
	t.Cleanup(func() {
		stop.Store(true)
		<-ended
	})
	return <-named
}

func TestABusyGoroutineGetsLonger(t *testing.T) {
	bubble, looks := spin(t), 0
	err := Watch(nil, Limits{Look: time.Millisecond, Waiting: 2, Busy: 20}, func() (string, uint64) {
		looks++
		return bubble, 0
	})
	if !strings.Contains(err.Error(), "never waits") || !strings.Contains(err.Error(), "stall_test.go") || looks < 20 {
		t.Errorf("after %d looks: %v", looks, err)
	}
}

func TestProgressIsNoStall(t *testing.T) {
	bubble, done, looks := spin(t), make(chan struct{}), uint64(0)
	err := Watch(done, Limits{Look: time.Millisecond, Waiting: 3, Busy: 3}, func() (string, uint64) {
		if looks++; looks == 30 {
			close(done)
		}
		return bubble, looks / 2
	})
	if err != nil {
		t.Error(err)
	}
}
