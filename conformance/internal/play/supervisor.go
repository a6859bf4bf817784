package play

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/seatrial/seatrial/conformance/internal/network"
	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/proxy"
	"github.com/seatrial/seatrial/sim/trace"
)

// The pause before the operator is started again doubles between these, while it keeps exiting.
const (
	leastPause = 100 * time.Millisecond
	mostPause  = 5 * time.Second
)

// mostPanics is how many of one life's recovered panics are recorded. The first decides the verdict.
const mostPanics = 100

// supervisor keeps the operator running, as its Deployment would.
type supervisor struct {
	log   operator.Log
	life  *life
	pause time.Duration
	// wasUp says that its first start succeeded, and over that the run has ended.
	wasUp, over bool
	panicked    bool
	stopping    sync.WaitGroup
}

type life struct {
	connection *proxy.Connection
	stop       func()
	site       operator.Site
	listeners  *network.Listeners
	panics     atomic.Int64
}

// startOperator returns once the operator reads its resource.
func (p *player) startOperator() error {
	if err := p.installWebhooks(); err != nil {
		return err
	}
	p.operator.log.Flooded = p.fail
	p.launch(nil)
	timeout := p.world.Timeouts.Settle + p.world.Timeouts.Slack(target.SettleTimeout)
	up, err := p.until(p.recorder.Now()+timeout, func() bool { return p.world.Sight.Up })
	if err == nil && !up {
		err = fmt.Errorf("the operator did not list or watch %s within %s of its start%s", p.world.Header.Resource.Plural, timeout, p.endOfLog())
	}
	p.operator.wasUp = true
	return err
}

func (p *player) endOfLog() string {
	if tail := p.operator.log.Tail(); tail != "" {
		return "; its log ends with:" + tail
	}
	return ", and logged nothing"
}

func (p *player) launch(view *proxy.StaleView) {
	s := &p.operator
	if s.over {
		return
	}
	if !p.releaseLocks() {
		p.Engine.After(leastPause, func() { p.launch(view) })
		return
	}
	l := &life{connection: p.proxy.Connect(view)}
	o := others{p, l.connection}
	// What a life says after it was cut off is no longer the operator's doing.
	whileAlive := func(step func()) {
		p.Engine.Post("operator", 0, func() {
			if s.life == l {
				step()
			}
		})
	}
	p.recordProcess(trace.Started, "")
	var certificate *proxy.Certificate
	if p.access.webhooks != nil {
		certificate = &p.access.webhooks.Certificate
	}
	var err error
	l.stop, err = p.Operator(operator.Life{
		Namespace: p.space.Namespace(), NodeName: p.nodeName(), API: p.newGate(l.connection), Others: o, Dial: o.dial, Lookup: o.lookup, AskedSRV: o.askedSRV,
		WebhookCertificate: certificate, Placed: func(site operator.Site) { p.place(l, site) },
		Log: &s.log, Secret: p.recorder.Secrets.Add, Clock: p.recorder.Now,
		Panicked: func(message string) {
			if l.panics.Add(1) <= mostPanics {
				whileAlive(func() { p.panicked(message) })
			}
		},
		Exited: func(err error) { whileAlive(func() { p.exited(err) }) },
	})
	if p.fail(err); err == nil {
		s.life = l
	} else {
		p.cut(l)
	}
}

func (p *player) panicked(message string) {
	if p.operator.wasUp {
		p.operator.panicked = true
		p.recordProcess(trace.Panicked, message)
	}
}

func (p *player) exited(err error) {
	s, how := &p.operator, "with no error"
	if err != nil {
		how = err.Error()
	}
	p.endLife(trace.Exited, how)
	if undisturbed := p.faults.armed == 0 && !p.world.HasSettled(); undisturbed && !s.panicked && !p.suspension.happened() {
		p.fail(fmt.Errorf("the operator exited (%s) during its first, undisturbed start%s", how, p.endOfLog()))
		return
	}
	s.pause = min(max(leastPause, 2*s.pause), mostPause)
	p.Engine.After(s.pause, func() { p.launch(nil) })
}

func (p *player) killOperator(view *proxy.StaleView) {
	// If it is down already, it is about to be started again.
	if p.operator.life != nil {
		p.endLife(trace.Killed, "")
		p.Engine.After(leastPause, func() { p.launch(view) })
	}
}

// endLife cuts the connection first, so that nothing that the operator does on its way out reaches the cluster.
func (p *player) endLife(state trace.ProcessState, message string) {
	l := p.operator.life
	p.operator.life = nil
	p.cut(l)
	p.recordProcess(state, message)
	p.operator.stopping.Go(l.stop)
}

func (p *player) stopOperator() {
	s := &p.operator
	s.over = true
	if s.life != nil {
		p.endLife(trace.Killed, "")
	}
	// Requests that are parked in the engine must still be turned away.
	_ = p.Engine.Aside(func() error { s.stopping.Wait(); return nil }) // it has no error
}

func (p *player) recordProcess(state trace.ProcessState, message string) {
	p.recorder.Add(trace.Event{Actor: trace.ByOperator, Process: &trace.Process{State: state, Message: message}})
}
