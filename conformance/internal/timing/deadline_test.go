package timing

import (
	"testing"
	"time"
)

func TestDeadline(t *testing.T) {
	const s = time.Second
	requests := func(spans ...Span) (all Requests) {
		for _, span := range spans {
			all.Add(span)
		}
		return all
	}
	promise, byDefault := Policy{Timeout: 30 * s}, Policy{Timeout: 30 * s, Slack: 120 * s}
	for name, c := range map[string]struct {
		history History
		policy  Policy
		want    time.Duration
	}{
		"nothing in the way":           {History{Began: 10 * s}, promise, 40 * s},
		"twice the length of a fault":  {History{Began: 10 * s, Hindrances: []Span{{5 * s, 15 * s}}}, promise, 65 * s},
		"a fault long ago":             {History{Began: 90 * s, Hindrances: []Span{{5 * s, 15 * s}}}, promise, 120 * s},
		"a back-off after 11 failures": {History{Retry: Retry{11, 10 * s, Never}}, promise, 45120 * time.Millisecond},
		"the longest back-off":         {History{Retry: Retry{99, 10 * s, Never}}, promise, 1040 * s},
		"back early from a back-off":   {History{Retry: Retry{99, 10 * s, 12 * s}}, promise, 42 * s},
		"no back-off under a fault":    {History{Retry: Retry{99, 10 * s, Never}, Hindered: true}, promise, 30 * s},
		"a watch is broken":            {History{Began: 10 * s, Blind: true}, promise, 100 * s},
		"the watch is back":            {History{Began: 10 * s, SeesSince: 20 * s}, promise, 50 * s},
		"the watch took too long":      {History{Began: 10 * s, SeesSince: 200 * s}, promise, 100 * s},
		"slow answers that overlap": {History{Now: 20 * s, Requests: requests(Span{2 * s, 5 * s}, Span{s, 8 * s})},
			promise, 37 * s},
		"slow answers before the wait": {
			History{Began: 10 * s, Now: 20 * s, Requests: requests(Span{0, 12 * s})}, promise, 42 * s,
		},
		"answers without end":       {History{Now: 900 * s, Requests: requests(Span{0, 900 * s})}, promise, 150 * s},
		"a default, for the slow":   {History{Began: 10 * s}, byDefault, 160 * s},
		"progress moves a default":  {History{Progress: 500 * s}, byDefault, 650 * s},
		"progress moves no promise": {History{Progress: 500 * s}, promise, 30 * s},
		"a hot loop earns nothing": {History{Now: 20 * s, Racing: true, Progress: 20 * s,
			Requests: requests(Span{0, 20 * s})}, byDefault, 30 * s},
	} {
		if got := Deadline(c.history, c.policy); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
