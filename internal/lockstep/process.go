package lockstep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os/exec"
	"sync"
	"syscall"
	"testing/synctest"
	"time"

	"github.com/seatrial/seatrial/internal/lockstep/overlay"
	"github.com/seatrial/seatrial/internal/lockstep/wire"
)

// Hostname is the name that the program has for its machine.
const Hostname = overlay.Hostname

// Both are in real time. An honest turn takes milliseconds, or seconds if it makes an RSA key on a loaded machine.
const (
	defaultPatience = 10 * time.Second
	defaultTimeout  = time.Minute
)

// LongestTurn bounds the real time in which a program that hangs is ended, its stacks included. The kernel may round
// each short wait up to twice its length. Whatever watches a run for hangs must wait for longer than this.
const LongestTurn = 2*defaultTimeout + 30*time.Second

// A program whose requests are all answered at once could hold the clock for ever. After so many turns
// at one instant, its next input takes a while.
const (
	maxInstantTurns = 1000
	instantPause    = time.Second
)

// ErrHung means that the program did not finish a turn in time.
var ErrHung = errors.New("it never came to rest")

// Options are the surroundings of a Process.
type Options struct {
	// Seed decides all that is random in the program.
	Seed uint64
	// Root is a scratch folder that stands in for / when the program opens /etc/hostname, /etc/hosts,
	// /etc/resolv.conf or what is under /var/run/secrets/kubernetes.io. If the harness dies, the program removes it.
	Root string
	// Output gets what the program prints, by the end of the turn in which it does.
	Output  io.Writer
	Network Network
	// Wake is called from any goroutine when NextTurn may have become earlier.
	Wake func()
	// Disturbed is called once for each kind of disturbance, in a turn.
	Disturbed func(Disturbance)
	// Exited is called in a turn if the program ends before Kill: with nil, an *exec.ExitError, or an error of
	// the harness, such as ErrHung.
	Exited func(error)
	// A turn that lasts for Patience, in real time, makes the program Stuck. After Timeout it has hung.
	Patience, Timeout time.Duration
}

// Process is a program in lockstep. It makes no progress but in Turn, and so is an engine.Peer.
// Its methods may be called from any goroutine of the bubble.
type Process struct {
	options Options
	mux     *wire.Mux
	// ending cancels what is being done for the program.
	ending context.CancelFunc
	serve  func(wire.Frame)

	mu     sync.Mutex
	system *system
	line   wire.Line
	// The program is running its first turn until started is set.
	started, ended bool
	lastTurn       time.Time
	instantTurns   int
	timer          int64
	disturbances   Disturbance
}

// Start starts cmd, whose program came from Build, inside a testing/synctest bubble. It sets cmd's files itself.
func Start(cmd *exec.Cmd, o Options) (*Process, error) {
	o.Patience, o.Timeout = cmp.Or(o.Patience, defaultPatience), cmp.Or(o.Timeout, defaultTimeout)
	now := time.Now()
	cmd.Env = append(cmd.Environ(), overlay.RootVariable+"="+o.Root,
		fmt.Sprintf("%s=%d,%d,%d", overlay.Variable, now.UnixNano(), o.Seed, int64(o.Patience)))
	system, err := spawn(cmd, o.Output)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &Process{
		options: o, mux: wire.NewMux(wire.Harness, o.Wake), ending: cancel,
		system: system, line: wire.Line{Socket: system}, lastTurn: now,
	}
	p.serve = func(f wire.Frame) { serve(ctx, o.Network, p.mux, f) }
	return p, nil
}

// NextTurn returns when the program has something to do, if it has. That may be in the past.
func (p *Process) NextTurn() (time.Time, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.ended:
		return time.Time{}, false
	case p.instantTurns >= maxInstantTurns:
		return p.lastTurn.Add(instantPause), true
	case !p.started || p.mux.HasQueued():
		return p.lastTurn, true
	}
	return time.Unix(0, p.timer), p.timer != 0
}

// Turn lets the program run until it has nothing left to do, and passes on what it sent. Only one goroutine may
// call it, when all others are blocked.
func (p *Process) Turn() {
	p.mu.Lock()
	if p.ended {
		p.mu.Unlock()
		return
	}
	before := p.disturbances
	frames, err := p.exchange()
	if err != nil {
		err = p.fail(err)
	}
	ended, fresh := p.ended, p.disturbances&^before
	p.mu.Unlock()

	for _, d := range []Disturbance{Stuck, ChildProcess} {
		if fresh&d != 0 {
			p.options.Disturbed(d)
		}
	}
	for _, f := range frames {
		p.serve(f)
		// With one frame at a time, what the frames set off cannot race.
		synctest.Wait()
	}
	if ended {
		p.options.Exited(err)
	}
}

// exchange gives the program its input, and waits for it to rest. The caller holds the lock.
func (p *Process) exchange() ([]wire.Frame, error) {
	now := time.Now()
	if p.instantTurns++; now.After(p.lastTurn) {
		p.lastTurn, p.instantTurns = now, 0
	}
	p.system.allow(p.options.Timeout)
	if p.started {
		if err := p.line.Send(wire.Turn{Time: now.UnixNano(), Frames: p.mux.Flush()}); err != nil {
			return nil, err
		}
	}
	p.started = true
	turn, err := p.line.Receive()
	p.system.takeOutput()
	p.timer, p.disturbances = turn.Time, p.disturbances|Disturbance(turn.Disturbances)
	return turn.Frames, err
}

// fail ends a program that did not finish its turn, and returns why it did not. The caller holds the lock.
func (p *Process) fail(cause error) error {
	if errors.Is(cause, errSilent) {
		p.system.dumpStacks()
		cause = fmt.Errorf("%w in %s of real time", ErrHung, p.options.Timeout)
	}
	if status := p.end(); errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return status
	}
	return cause
}

func (p *Process) end() error {
	p.ended = true
	status := p.system.end()
	p.ending()
	p.mux.Break()
	return status
}

// Kill ends the program and its process group at once, and returns when they are gone.
func (p *Process) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ended {
		_ = p.end() // it was killed
	}
}

// Signal delivers a signal in the next turn.
func (p *Process) Signal(signal syscall.Signal) {
	p.mux.Send(wire.Frame{Kind: wire.Signal, Payload: []byte{byte(signal)}})
}

// Dial connects to a port at which the program listens. It waits for a turn.
func (p *Process) Dial(ctx context.Context, port uint16) (net.Conn, error) {
	return p.mux.Dial(ctx, netip.AddrPortFrom(wire.Localhost, port))
}
