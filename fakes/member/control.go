package member

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
)

const (
	// ControlPort is where the harness itself talks to a member in a container.
	ControlPort = 7000
	// CallPath at that port takes a Request as JSON, and returns the Reply.
	CallPath = "/seatrial/call"
	// ExecMethod is the method of a call that is an exec. Its path is the command line.
	ExecMethod = "exec"

	// The trace shows these as the paths of a Handle's calls.
	statePath = "/seatrial/state"
	leavePath = "/seatrial/leave"
)

// Protocol speaks for members where HTTP routes and exec replies cannot.
type Protocol interface {
	// Serve holds one conversation of the operator's with a member.
	// It runs on a goroutine of its own, and conn is closed afterwards.
	Serve(ctx context.Context, conn net.Conn, member Handle)
}

// Handle leads to a running member. Its methods fail if the member is down, or a fault is in the way.
type Handle struct {
	Pod string
	// Call sends a request, which is one call of the operator's in the trace.
	Call func(context.Context, Request) (Reply, error)
}

// Output is the end of a command.
type Output struct {
	Stdout   string `json:"stdout"`
	ExitCode int    `json:"exitCode"`
}

// ErrUndeclared is the error of a command that matches none of the spec's.
var ErrUndeclared = errors.New("members.exec does not declare this command")

// State asks what the member knows now.
func (h Handle) State(ctx context.Context) (State, error) {
	reply, err := h.change(ctx, Request{Method: http.MethodPost, Path: statePath}, Change{})
	if err != nil {
		return State{}, err
	}
	return *reply.State, nil
}

// Leave asks the member to leave the database. It counts as the operator's request.
func (h Handle) Leave(ctx context.Context) error {
	_, err := h.change(ctx, Request{Method: http.MethodPost, Path: leavePath}, Change{Effects: []Effect{{Does: Leave}}})
	return err
}

// Do makes a change on the operator's request, which the trace shows as that method and path.
// An effect with no On falls on this member. If the member turns an effect down, the error is ErrRefused.
func (h Handle) Do(ctx context.Context, method, path string, change Change) error {
	_, err := h.change(ctx, Request{Method: method, Path: path}, change)
	return err
}

// Exec runs one of the spec's commands.
func (h Handle) Exec(ctx context.Context, line string) (Output, error) {
	reply, err := h.Call(ctx, Request{Method: ExecMethod, Path: line, Args: strings.Fields(line)})
	if err == nil && reply.Undeclared {
		return Output{}, ErrUndeclared
	}
	return Output{Stdout: string(reply.Body), ExitCode: reply.ExitCode}, err
}

func (h Handle) change(ctx context.Context, request Request, change Change) (Reply, error) {
	request.Change = &change
	reply, err := h.Call(ctx, request)
	if err == nil && reply.Refusal != "" {
		err = fmt.Errorf("%w%s", ErrRefused, strings.TrimPrefix(reply.Refusal, ErrRefused.Error()))
	}
	return reply, err
}
