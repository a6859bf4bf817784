package invariants

import (
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/sim/trace"
)

var noStarvationExamples = []example{
	{name: "the neighbour waits for a stuck remote cluster",
		message: "Broker neighbour, with which nothing is wrong, never became ready beside mq.",
		play: func(s *tracetest.Script) {
			s.Running(1)
			s.Strike("remote")
			s.GiveUp(model.Neighbour, "")
		}},
	{name: "the neighbour gets on", play: func(s *tracetest.Script) {
		s.Running(1)
		s.Strike("remote")
		s.Add(trace.Event{Outcome: &trace.Outcome{Of: model.Neighbour, Met: true}})
	}},
}

var noCrashExamples = []example{
	{name: "a panic", message: "The operator crashed: nil map", play: func(s *tracetest.Script) {
		s.Running(1)
		s.Process(trace.Panicked, "nil map")
		s.Blame()
	}},
	{name: "an exit and a kill", play: func(s *tracetest.Script) {
		s.Running(1)
		s.Process(trace.Exited, "leader election lost")
		s.Process(trace.Started, "")
		s.Process(trace.Killed, "")
	}},
}

var expectationExamples = []example{
	{name: "it never holds", message: "This never became true: wanted == 2", play: func(s *tracetest.Script) {
		s.Running(1)
		s.GiveUp(model.Expect, "wanted == 2")
	}},
	{name: "it holds", play: func(s *tracetest.Script) {
		s.Running(1)
		s.Add(trace.Event{Outcome: &trace.Outcome{Of: model.Expect, Condition: "wanted == 1", Met: true}})
	}},
}
