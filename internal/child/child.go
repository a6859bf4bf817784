// Package child runs a process that cannot outlive this one.
//
// The process leads a process group of its own, so Ctrl-C in the terminal does
// not reach it, and whatever it starts ends with it. A descendant that moves to
// another group is found on Linux, by a descriptor that it inherits, unless it closes that.
package child

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// drainTime bounds the wait for output that a descendant keeps open after the process has exited.
const drainTime = time.Second

// Process is a started child. Its methods may be called from any goroutine, any number of times.
type Process struct {
	pid   int
	done  chan struct{}
	err   error
	guard *guard

	mu sync.Mutex
	// ended is set once the group is gone, when its number may be given to a stranger.
	ended bool
}

// Start starts cmd, which must come from exec.Command. It adds to cmd.SysProcAttr, and calls cmd.Wait itself.
func Start(cmd *exec.Cmd) (*Process, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	bind(cmd.SysProcAttr)
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = drainTime
	}
	guard, err := newGuard(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{done: make(chan struct{}), guard: guard}
	started := make(chan error)
	go func() {
		// The parent-death signal comes when the forking thread ends, so keep that thread to ourselves.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := cmd.Start(); err != nil {
			guard.dismiss()
			started <- err
			return
		}
		p.pid = cmd.Process.Pid
		guard.start(p.pid)
		started <- nil

		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		p.signal(syscall.SIGKILL)
		guard.dismiss()
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Run starts cmd and waits for it. If ctx ends first, it kills the group and returns ctx's error.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := Start(cmd)
	if err != nil {
		return err
	}
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		p.Kill()
		return ctx.Err()
	}
}

// PID is the number of the process and of its group.
func (p *Process) PID() int { return p.pid }

// Done is closed when the process has exited, its output is copied and the rest of its group is killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for Done, and returns nil or how the process failed, usually as an *exec.ExitError.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop sends the group SIGTERM, kills it if the process is still there after grace, and waits for Done.
func (p *Process) Stop(grace time.Duration) {
	p.signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

// Kill kills the group and waits for Done.
func (p *Process) Kill() {
	p.signal(syscall.SIGKILL)
	<-p.done
}

func (p *Process) signal(signal syscall.Signal) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended {
		return
	}
	_ = syscall.Kill(-p.pid, signal) // fails only if the group is empty
	p.ended = signal == syscall.SIGKILL
}
