package ring

// The driver is the program's side of the lockstep protocol. It lodges in a small package that few others import,
// since before Go 1.26 an overlay cannot add a package to the standard library. Package wire is copied in beside it.

import (
	"bytes"
	"io"
	"net"
	"os"
	"runtime"
	"runtime/coverage"
	"syscall"
)

// marked keeps the marker in the program's file, where the harness looks for it.
var marked string

func init() {
	marked = lockstepMarker
	if !runtime.Lockstep() {
		return
	}
	syscall.CloseOnExec(Control)
	n := &network{mux: NewMux(Program, func() {}), listeners: map[uint16]*Listener{}}
	net.LockstepNetwork = n
	go drive(n)
}

func drive(n *network) {
	line := Line{Socket: controlSocket{}}
	for {
		next, disturbances := runtime.LockstepRest()
		if line.Send(Turn{Time: next, Disturbances: disturbances, Frames: n.mux.Flush()}) != nil {
			abandon()
		}
		turn, err := line.Receive()
		if err != nil {
			abandon()
		}
		runtime.LockstepResume(turn.Time)
		for _, f := range turn.Frames {
			switch f.Kind {
			case Open:
				n.accept(f)
			case Signal:
				syscall.Kill(syscall.LockstepPID, syscall.Signal(f.Payload[0]))
			case CoverageMeta:
				n.mux.Send(answerWith(f, coverage.WriteMeta))
			case CoverageCounters:
				n.mux.Send(answerWith(f, coverage.WriteCounters))
			default:
				n.mux.Deliver(f)
			}
		}
	}
}

func answerWith(request Frame, write func(io.Writer) error) Frame {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return Frame{Kind: Refusal, ID: request.ID, Payload: []byte(err.Error())}
	}
	return Frame{Kind: Reply, ID: request.ID, Payload: data.Bytes()}
}

// abandon cleans up for a harness that was killed. The program leads a process group, if a harness started it.
func abandon() {
	if os.LockstepRoot != "" && syscall.Getpgrp() == syscall.Getpid() {
		os.RemoveAll(os.LockstepRoot)
		syscall.Kill(-syscall.Getpid(), syscall.SIGKILL)
	}
	syscall.Exit(2)
}

// controlSocket blocks while it holds the only P, so the whole program stands still during the harness's turn.
type controlSocket struct{}

func (controlSocket) Read(into []byte) (int, error) {
	for {
		switch n, err := syscall.Read(Control, into); {
		case err == syscall.EINTR:
		case n <= 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (controlSocket) Write(data []byte) (int, error) {
	for done := 0; done < len(data); {
		n, err := syscall.Write(Control, data[done:])
		if err != nil && err != syscall.EINTR {
			return done, err
		}
		done += max(n, 0)
	}
	return len(data), nil
}
