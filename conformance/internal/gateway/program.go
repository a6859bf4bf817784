package gateway

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/conformance/internal/operator"
	"github.com/seatrial/seatrial/conformance/internal/program"
	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/sim/trace"
)

// startProgram starts the target's helper program, if it has one. It gets as little of the environment as the operator.
func startProgram(t *target.Target) (*program.Program, error) {
	if t.Members.Program == nil {
		return nil, nil
	}
	words, err := t.ProgramCommand()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Env = t.Members.Program.Dir, operator.Inherited()
	return program.Start(cmd)
}

// conversation carries one connection between the operator and the helper program.
type conversation struct {
	caller *Caller
	conn   net.Conn
	to     route
	inbox  *inbox
	// seen is how much of the inbox the program has found too little to answer.
	seen int
}

// converse serves a connection at the port of members.program. Each message is a call, and meets the faults of its
// moment.
func (c *Caller) converse(r route, conn net.Conn) {
	if !r.arrives() {
		c.recordDial(r, 0)
		return
	}
	v := &conversation{caller: c, conn: conn, to: r, inbox: newInbox(conn)}
	state, ok := v.state(r)
	if !ok {
		return
	}
	greeting, ok := v.ask(program.Open, state)
	if !ok {
		return
	}
	defer v.ask(program.Close, nil)
	// A fault that takes only the answer lets the connection open, and strikes again at the message.
	r.call.Injected, r.call.Applied, r.err = false, false, nil
	open := v.carryOut(r, trace.MethodDial, ":"+strconv.Itoa(r.port), greeting)
	for open {
		open = v.inbox.awaitMore(v.seen) && v.takeMessage()
	}
}

// takeMessage reports whether the connection stays open.
func (v *conversation) takeMessage() bool {
	r := v.caller.routeAgain(v.to)
	state, ok := v.state(r)
	if !ok {
		return false
	}
	answer, ok := v.ask(program.Data, state)
	if !ok {
		return false
	}
	used := ptr.Deref(answer.Used, v.seen)
	if used == 0 {
		return !answer.Close
	}
	v.inbox.discard(used)
	v.seen = 0
	return v.carryOut(r, trace.MethodProgram, cmp.Or(answer.Call, "a message"), answer)
}

// state asks the member what it knows. If that fails, it records the call as unanswered.
func (v *conversation) state(r route) (*member.State, bool) {
	question := member.Request{Change: &member.Change{}, Rank: r.number}
	if l := v.caller.gateway.loop; r.arrives() {
		if reply, err := l.Session.CallMember(l.Ctx, r.call.Pod, question); err == nil {
			return reply.State, true
		}
	}
	r.call.Applied = false
	v.caller.record(r, trace.MethodDial, ":"+strconv.Itoa(r.port), 0)
	return nil, false
}

// ask talks to the program within a step, so that it gets the events of all connections in an order that repeats.
func (v *conversation) ask(event string, state *member.State) (answer program.Answer, ok bool) {
	g := v.caller.gateway
	_ = g.loop.Engine.Call(fmt.Sprint("program ", v.to.number), func() { // once the run is over, there is no answer
		e := program.Event{Event: event, Connection: v.to.number, Now: time.Now().UTC(), State: state}
		if event == program.Data {
			e.Data = v.inbox.peek()
			v.seen = len(e.Data)
		}
		if g.program != nil {
			var err error
			answer, err = g.program.Ask(e)
			g.loop.Fail(err)
			ok = err == nil
		}
	})
	return answer, ok
}

// carryOut makes the answer's change, records the call, and sends the output. It reports whether the connection stays
// open.
func (v *conversation) carryOut(r route, method, path string, answer program.Answer) bool {
	r.call.Undeclared = answer.Undeclared
	change := member.Change{Effects: answer.Effects, Remember: answer.Remember}
	reply, err := v.caller.send(v.caller.gateway.loop.Ctx, r,
		member.Request{Port: r.port, Method: method, Path: path, Change: &change})
	if err != nil {
		return false
	}
	output := answer.Output
	if reply.Status != http.StatusOK {
		output = ptr.Deref(answer.Refused, program.Output{Close: true})
	}
	if data := output.Bytes(); len(data) > 0 {
		_, err = v.conn.Write(data)
	}
	return err == nil && !output.Close
}
