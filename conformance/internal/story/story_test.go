package story

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/invariants"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/tracetest"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

var update = flag.Bool("update", false, "rewrite the golden file")

// The run has a write at fault just before it is found, one long before, and a failure with none.
// Chatter must not crowd out the removal.
func TestTell(t *testing.T) {
	s := tracetest.New()
	s.Claims(scenarios.Decommission)
	s.Running(3)
	s.Scale(2)
	s.Operator.Dismiss(2)
	s.Member(2, trace.Leaving)
	for range 3 {
		s.Request(trace.Request{Verb: "get", Resource: "secrets", Name: "login", Code: http.StatusInternalServerError,
			Message: "etcd is away"}, time.Second)
	}
	s.Request(trace.Request{Verb: "update", Resource: "brokers", Name: "mq", Code: http.StatusConflict}, 0)
	s.Operator.Resize(2)
	s.Member(2, trace.Left)
	s.Kubernetes.Terminate(tracetest.Pod(2))
	s.Kubernetes.Delete(tracetest.Pod(2))
	s.Scale(3)
	s.Operator.Resize(3)
	for round := range 4 {
		s.Wait(time.Second)
		s.Ready(0, false)
		s.Ready(0, true)
		s.SaysReady(false)
		s.Operator.Edit(tracetest.Set, tracetest.Fields{"metadata.annotations.hash": strings.Repeat(fmt.Sprint(round), 70)})
	}
	s.Start(2)
	s.Step("settle")
	s.GiveUp(model.Settle, "")

	recorded, _ := s.Trace()
	judgement, err := invariants.Judge(recorded)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, v := range judgement.Violations {
		fmt.Fprintf(&got, "%s: %s\n", v.Invariant, v.Message)
		for _, line := range Tell(recorded, v) {
			fmt.Fprintf(&got, "%s %4.1fs  %-8s  %s\n", map[bool]string{true: ">", false: " "}[line.AtFault], line.Seconds,
				line.Who, line.What)
		}
	}
	const golden = "testdata/stories.txt"
	if *update {
		if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(golden); err != nil || got.String() != string(want) {
		t.Errorf("%s differs (%v); -update rewrites it. Got:\n%s", golden, err, &got)
	}
}
