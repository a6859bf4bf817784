package invariants

import (
	"net/http"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/sim/trace"
)

var truthfulStatusExamples = []example{
	{name: "a member is unready", message: "while mq-node-1 is unready.", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Strike("crashloop", 1)
		s.Ready(1, false)
		looksAfter(s, tracetest.Status+time.Second)
	}},
	{name: "a member is missing", message: "while it had only 3 of 4 members.", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(4)
		s.SaysReady(true)
		looksAfter(s, tracetest.Status+time.Second)
	}},
	{name: "the status follows just in time", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Ready(1, false)
		s.Wait(tracetest.Status - time.Second)
		s.SaysReady(false)
		looksAfter(s, time.Minute)
	}},
	{name: "the unready member is not wanted", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scale(2)
		s.SaysReady(true)
		s.Ready(2, false)
		looksAfter(s, time.Minute)
	}},
	{name: "the operator's watch lags, and then it backs off", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Strike("watch-lag")
		s.Ready(1, false)
		looksAfter(s, 10*time.Second)
		s.Heal()
		looksAfter(s, 20*time.Second)
	}},
	{name: "the back-off is over", message: "while mq-node-1 is unready.", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Strike("api-error")
		s.Ready(1, false)
		s.Wait(10 * time.Second)
		s.Heal()
		looksAfter(s, 21*time.Second+tracetest.Status)
	}},
	{name: "sixteen tries fail within a second, which earns minutes of back-off", play: func(s *tracetest.Script) {
		failsOften(s)
		looksAfter(s, 2*time.Minute)
	}},
	{name: "that back-off is over", message: "while mq-node-1 is unready.", play: func(s *tracetest.Script) {
		failsOften(s)
		looksAfter(s, 3*time.Minute)
	}},
	{name: "an event cuts that back-off short", message: "while mq-node-1 is unready.", play: func(s *tracetest.Script) {
		failsOften(s)
		s.Request(trace.Request{Verb: "get", Resource: "pods", Code: http.StatusOK}, 0)
		looksAfter(s, time.Minute)
	}},
	{name: "failures that go on after the faults, as at a remote cluster that is gone, earn no more",
		message: "while mq-node-1 is unready.", play: func(s *tracetest.Script) {
			failsOften(s)
			s.Wait(time.Minute)
			s.Request(injectedFailure, 0)
			looksAfter(s, time.Minute)
		}},
	{name: "the operator is down", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Process(trace.Exited, "")
		s.Ready(1, false)
		looksAfter(s, time.Minute)
	}},
	{name: "the new process watches, but waits for the old one's lease", play: func(s *tracetest.Script) {
		s.Running(3)
		standsBy(s)
		s.Ready(1, false)
		looksAfter(s, 15*time.Second)
	}},
	{name: "it has been elected", message: "while mq-node-1 is unready.", play: func(s *tracetest.Script) {
		s.Running(3)
		standsBy(s)
		s.Ready(1, false)
		s.Request(trace.Request{Verb: "update", Resource: "leases", Code: http.StatusOK}, 0)
		looksAfter(s, tracetest.Status+time.Second)
	}},
}

// looksAfter lets time pass, and ends it with an event at which to judge.
func looksAfter(s *tracetest.Script, d time.Duration) {
	s.Wait(d)
	s.Step("settle")
}

func standsBy(s *tracetest.Script) {
	s.Process(trace.Killed, "")
	s.Process(trace.Started, "")
	s.Watch("brokers")
	s.Request(trace.Request{Verb: "get", Resource: "leases", Code: http.StatusOK}, 0)
}

var injectedFailure = trace.Request{Verb: "get", Resource: "pods", Code: http.StatusInternalServerError, Injected: true}

func failsOften(s *tracetest.Script) {
	s.Running(3)
	s.Strike("api-error")
	s.Ready(1, false)
	for range 16 {
		s.Request(injectedFailure, 0)
	}
	s.Heal()
}
