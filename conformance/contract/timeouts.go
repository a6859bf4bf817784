package contract

import (
	"slices"
	"time"
)

// Timeouts are the time that the operator gets. In JSON they are in nanoseconds.
type Timeouts struct {
	// Settle is for reaching the newest spec.
	Settle time.Duration `json:"settle"`
	// Quiet is how long it must not write to count as done.
	Quiet time.Duration `json:"quiet"`
	// Status is for noticing a change.
	Status time.Duration `json:"status"`
	// Grace is how long a fact must have been visible to count against a write.
	Grace time.Duration `json:"grace"`
	// Promised names the timeouts that the target file sets. The others are defaults, which never fail a slow operator.
	Promised []string `json:"promised,omitempty" file:"-"`
}

// The names of the timeouts, as a target file has them.
const (
	SettleTimeout = "settle"
	QuietTimeout  = "quiet"
	StatusTimeout = "status"
)

const (
	// longestPause is how long a correct operator may sleep, or go between two polls, if its target sets no timeouts.
	longestPause = time.Minute
	// PatientQuiet is a quiet period that outlasts such a pause.
	PatientQuiet = longestPause + 5*time.Second
)

// IsPromised reports whether the target file sets a timeout.
func (t Timeouts) IsPromised(name string) bool { return slices.Contains(t.Promised, name) }

// Slack is how far a slow operator may overrun a timeout: one sleep and one poll for a default, and nothing for a
// promise.
func (t Timeouts) Slack(name string) time.Duration {
	if t.IsPromised(name) {
		return 0
	}
	return 2 * longestPause
}

// Of returns the timeout with that name.
func (t Timeouts) Of(name string) time.Duration {
	return map[string]time.Duration{SettleTimeout: t.Settle, QuietTimeout: t.Quiet, StatusTimeout: t.Status}[name]
}

// AtLeast raises settle and quiet. One that is raised is no longer the target's own promise.
func (t Timeouts) AtLeast(settle, quiet time.Duration) Timeouts {
	t.Promised = slices.DeleteFunc(slices.Clone(t.Promised), func(name string) bool {
		return name == SettleTimeout && t.Settle < settle || name == QuietTimeout && t.Quiet < quiet
	})
	t.Settle, t.Quiet = max(t.Settle, settle), max(t.Quiet, quiet)
	return t
}

// SettleLimit is Settle with its slack.
func (t Timeouts) SettleLimit() time.Duration { return t.Settle + t.Slack(SettleTimeout) }

// StatusLimit is Status with its slack.
func (t Timeouts) StatusLimit() time.Duration { return t.Status + t.Slack(StatusTimeout) }
