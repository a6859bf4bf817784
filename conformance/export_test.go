package conformance

import (
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/stall"
)

// WrapDriver changes the way in which the runner starts its operator.
func (r *Runner) WrapDriver(wrap func(operator.Driver) operator.Driver) { r.driver = wrap(r.driver) }

// Hurry makes the watchdog quick about goroutines that wait, for one test.
func Hurry(t *testing.T) {
	before := stall.Default
	stall.Default = stall.Limits{Look: 20 * time.Millisecond, Waiting: 10, Busy: 10_000}
	t.Cleanup(func() { stall.Default = before })
}
