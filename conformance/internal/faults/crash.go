package faults

import (
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// CrashOperator kills the operator, at once or after some writes.
func (in *Injector) CrashOperator(step scenarios.Step) error {
	f, writes := in.arm(step, 0), step.CrashOperator.AfterWrites
	crash := func() {
		in.fire(f)
		in.loop.Fail(in.end(f))
		in.operator.Crash(in.staleView(step))
	}
	if writes == 0 {
		crash()
		return nil
	}
	return in.inject(f, trace.Main, proxy.Fault{Effect: proxy.CountWrites, Fired: func() {
		if writes--; writes == 0 {
			crash()
		}
	}})
}

// staleView is nil unless the step asks for one. An operator that reads only what is current never gets the view,
// and has passed the test, so the view is a fault only once it is served.
func (in *Injector) staleView(step scenarios.Step) *proxy.StaleView {
	length := step.CrashOperator.StaleFor
	if length == 0 || len(in.revisions) < 2 {
		return nil
	}
	asView := func(f *trace.Fault) { f.Variant, f.Counted = "stale-view", false }
	return &proxy.StaleView{
		Resource: in.loop.State.Header.Resource.Plural, Revision: in.revisions[len(in.revisions)-2], For: length,
		Fired: func() { in.fire(in.arm(step, length, asView)) },
	}
}
