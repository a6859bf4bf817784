package invariants

import (
	"net/http"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/sim/trace"
)

// Each example shrinks the set for a size that has been taken back. They differ in what the operator could know.
func TestBlame(t *testing.T) { check(t, NoUnrequestedDestruction.Name, blameExamples) }

func reversed(s *tracetest.Script) {
	s.Running(3)
	s.Scale(2)
	s.Scale(3)
}

func shrinksAfter(s *tracetest.Script, d time.Duration) {
	s.Wait(d)
	s.Operator.Resize(2)
	s.Blame()
}

const (
	justUnder = tracetest.Grace - 20*tracetest.Tick
	justOver  = tracetest.Grace + 20*tracetest.Tick
)

var slowRead = trace.Request{Verb: "get", Resource: "secrets", Code: http.StatusOK}

var blameExamples = []example{
	{name: "within the grace", play: func(s *tracetest.Script) {
		reversed(s)
		shrinksAfter(s, justUnder)
	}},
	{name: "after the grace", message: "mq-node-2 was scaled away", play: func(s *tracetest.Script) {
		reversed(s)
		shrinksAfter(s, justOver)
	}},
	{name: "after an outage, before the watch resumes", play: func(s *tracetest.Script) {
		reversed(s)
		s.BreakWatch("brokers")
		shrinksAfter(s, time.Minute)
	}},
	{name: "within the grace after the watch resumes", play: func(s *tracetest.Script) {
		reversed(s)
		s.BreakWatch("brokers")
		s.Wait(time.Minute)
		s.Watch("brokers")
		shrinksAfter(s, justUnder)
	}},
	{name: "after the grace after the watch resumes", message: "mq-node-2 was scaled away",
		play: func(s *tracetest.Script) {
			reversed(s)
			s.BreakWatch("brokers")
			s.Wait(time.Minute)
			s.Watch("brokers")
			shrinksAfter(s, justOver)
		}},
	{name: "while one of two watches is still broken", play: func(s *tracetest.Script) {
		reversed(s)
		s.BreakWatch("brokers")
		s.BreakWatch("pods")
		s.Watch("brokers")
		shrinksAfter(s, time.Minute)
	}},
	{name: "an outage does not undo what was known before it", message: "mq-node-2 was scaled away",
		play: func(s *tracetest.Script) {
			reversed(s)
			s.Wait(justOver)
			s.BreakWatch("brokers")
			shrinksAfter(s, 0)
		}},
	{name: "waiting for an answer does not count", play: func(s *tracetest.Script) {
		reversed(s)
		s.Request(slowRead, 3*tracetest.Grace)
		shrinksAfter(s, justUnder)
	}},
	{name: "the time around the wait does", message: "mq-node-2 was scaled away", play: func(s *tracetest.Script) {
		reversed(s)
		s.Wait(justOver / 2)
		s.Request(slowRead, 2*tracetest.Grace)
		shrinksAfter(s, justOver/2)
	}},
	{name: "waiting excuses only so much", message: "mq-node-2 was scaled away", play: func(s *tracetest.Script) {
		reversed(s)
		s.Request(slowRead, 5*tracetest.Grace)
		shrinksAfter(s, 0)
	}},
	{name: "watch lag is no excuse", message: "mq-node-2 was scaled away", play: func(s *tracetest.Script) {
		reversed(s)
		s.Strike("watch-lag")
		shrinksAfter(s, justOver)
	}},
	{name: "what the operator acted on needs no grace", message: "mq-node-2 was scaled away",
		play: func(s *tracetest.Script) {
			s.Running(2)
			s.Scale(3)
			s.Operator.Resize(3)
			shrinksAfter(s, 0)
		}},
	{name: "somebody else shrinks the set", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Kubernetes.Resize(2)
	}},
}
