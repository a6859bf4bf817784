package invariants

import (
	"net/http"
	"strconv"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/sim/trace"
)

var (
	statusWrite = trace.Request{Verb: "patch", Resource: "brokers", Subresource: "status", Name: "mq", Code: http.StatusOK}
	refused     = trace.Request{Verb: "create", Resource: "services", Name: "mq", Code: http.StatusUnprocessableEntity}
	exists      = trace.Request{Verb: "create", Resource: "services", Name: "mq", Code: http.StatusConflict}
)

func repeats(s *tracetest.Script, r trace.Request, times int, every time.Duration) {
	for range times {
		s.Wait(every)
		s.Request(r, 0)
	}
}

// keepsWriting is a settle that fails while the operator repeats a request, the last of which is at fault.
func keepsWriting(s *tracetest.Script, r trace.Request) {
	s.Scenario.Edit(tracetest.Broker, nil)
	s.GiveUpAfter(model.Settle, "", func() {
		repeats(s, r, 30, time.Second)
		s.Blame()
	})
}

// stamps has the operator copy each new version of the resource into a Service's label, with some other fields.
func stamps(s *tracetest.Script, times int, others func(version string) tracetest.Fields) {
	s.Running(3)
	s.Operator.Create("Service/mq", tracetest.Fields{"metadata.labels.seen": "0"}, tracetest.Broker)
	s.Settle()
	for range times {
		s.Wait(time.Minute)
		s.Kubernetes.Edit(tracetest.Broker, nil)
		version := s.VersionOf(tracetest.Broker)
		fields := others(version)
		fields["metadata.labels.seen"] = version
		s.Operator.Edit("Service/mq", fields)
	}
}

var goesQuietExamples = []example{
	{name: "writes keep a settle from ending",
		message: "The operator keeps writing: 30 times to brokers mq/status while the scenario waited.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			keepsWriting(s, statusWrite)
		}},
	{name: "so do refused ones", message: "The operator keeps writing: 30 times to services mq while the scenario waited.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			keepsWriting(s, refused)
		}},
	{name: "and so do objects without end",
		message: "The operator keeps writing: to 30 different configmaps while the scenario waited.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scenario.Edit(tracetest.Broker, nil)
			s.GiveUpAfter(model.Settle, "", func() {
				for i := range 30 {
					repeats(s, trace.Request{Verb: "create", Resource: "configmaps", Name: strconv.Itoa(i), Code: http.StatusCreated},
						1, time.Second)
				}
				s.Blame()
			})
		}},
	{name: "writes too far apart for a settle to notice",
		message: "The operator keeps writing to brokers mq/status, though nothing has changed since the cluster settled.",
		play: func(s *tracetest.Script) {
			s.Running(3)
			repeats(s, statusWrite, 3, time.Minute)
			s.Blame()
		}},
	{name: "a periodic write that changes nothing", play: func(s *tracetest.Script) {
		s.Running(3)
		repeats(s, exists, 30, time.Minute)
	}},
	{name: "a periodic write to a namespace that is not there", play: func(s *tracetest.Script) {
		s.Running(3)
		repeats(s, trace.Request{Verb: "create", Resource: "secrets", Code: http.StatusNotFound}, 30, time.Minute)
	}},
	{name: "such a write is not to blame when a member is missing", also: []string{"converges"}, play: func(s *tracetest.Script) {
		s.Running(3)
		repeats(s, exists, 1, time.Second)
		s.Settle()
		s.Scale(4)
		s.GiveUpAfter(model.Settle, "", func() { repeats(s, exists, 30, time.Second) })
	}},
	{name: "unless the cluster has never settled with it", message: "The operator keeps writing: 30 times to services mq",
		play: func(s *tracetest.Script) {
			s.Running(3)
			s.Scale(4)
			keepsWriting(s, exists)
		}},
	{name: "a write that changes nothing, in a hot loop", message: "The operator keeps writing: ", play: func(s *tracetest.Script) {
		s.Running(3)
		s.Scenario.Edit(tracetest.Broker, nil)
		s.GiveUpAfter(model.Settle, "", func() {
			repeats(s, exists, 100, 10*time.Millisecond)
			s.Blame()
		})
	}},
	{name: "a flood of reads", message: `The operator is in a hot loop: it sent "get pods" 2000 times`,
		play: func(s *tracetest.Script) {
			s.Running(3)
			repeats(s, trace.Request{Verb: "get", Resource: "pods", Code: http.StatusOK}, 2000, 0)
			s.Blame()
			s.GiveUpAfter(model.Flood, "", func() {})
		}},
	{name: "a controller loops on the operator's word", message: "its controller deleted and created mq-node-0 30 times",
		play: func(s *tracetest.Script) {
			s.Running(1)
			s.Upgrade("v2")
			s.Operator.RollOut("v2")
			s.Blame()
			for range 30 {
				s.Kubernetes.Delete(tracetest.Pod(0))
				s.Schedule(0)
			}
			s.GiveUpAfter(model.Flood, "", func() {})
		}},
	{name: "a status resync that the target declares", play: func(s *tracetest.Script) {
		s.Promises.StatusResync = true
		s.Running(3)
		repeats(s, statusWrite, 5, time.Minute)
	}},
	{name: "which excuses no other write",
		message: "The operator keeps writing: 30 times to services mq while the scenario waited.",
		play: func(s *tracetest.Script) {
			s.Promises.StatusResync = true
			s.Running(3)
			keepsWriting(s, refused)
		}},
	{name: "except one that notes the resource's new version", play: func(s *tracetest.Script) {
		s.Promises.StatusResync = true
		stamps(s, 5, func(string) tracetest.Fields { return tracetest.Fields{} })
	}},
	{name: "and changes nothing else", message: "The operator keeps writing to services mq,",
		play: func(s *tracetest.Script) {
			s.Promises.StatusResync = true
			stamps(s, 3, func(version string) tracetest.Fields { return tracetest.Fields{"spec.externalName": version} })
			s.BlameRequest()
		}},
	{name: "a noted version with no declared resync", message: "The operator keeps writing to services mq,",
		play: func(s *tracetest.Script) {
			stamps(s, 3, func(string) tracetest.Fields { return tracetest.Fields{} })
			s.BlameRequest()
		}},
	{name: "one late burst, and one write after it", play: func(s *tracetest.Script) {
		s.Running(3)
		repeats(s, statusWrite, 20, time.Millisecond)
		repeats(s, statusWrite, 1, time.Minute)
	}},
	{name: "leases, events and exec go on for ever", play: func(s *tracetest.Script) {
		s.Running(3)
		repeats(s, trace.Request{Verb: "update", Resource: "leases", Code: http.StatusOK}, 5, time.Minute)
		repeats(s, trace.Request{Verb: "create", Resource: "events", Code: http.StatusCreated}, 5, time.Minute)
		repeats(s, trace.Request{Verb: "create", Resource: "pods", Subresource: "exec", Name: "mq-node-0"}, 5, time.Minute)
	}},
	{name: "the writes answer a fault", play: func(s *tracetest.Script) {
		s.Running(3)
		fails(s, 0)
		repeats(s, statusWrite, 5, time.Minute)
	}},
}
