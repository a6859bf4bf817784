package member

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
)

const (
	// ControlPort is where the harness itself talks to a member, so that exec and coded protocols work on every cluster.
	ControlPort = 7000
	// ExecMethod is the method of a trace's call that was an exec. Its path is the command line.
	ExecMethod = "exec"

	statePath = "/seatrial/state"
	leavePath = "/seatrial/leave"
	execPath  = "/seatrial/exec"
)

var controls = map[string]Act{statePath: "", leavePath: Leave, execPath: ""}

// Protocol speaks for members where HTTP routes and exec replies cannot.
type Protocol interface {
	// Serve holds one conversation of the operator's with a member.
	// It runs on a goroutine of its own, and conn is closed afterwards.
	Serve(ctx context.Context, conn net.Conn, member Handle)
}

// Handle leads to a running member. Its methods fail if the member is down, or a fault is in the way.
type Handle struct {
	Pod       string
	Transport http.RoundTripper
}

// Output is the end of a command.
type Output struct {
	Stdout   string `json:"stdout"`
	ExitCode int    `json:"exitCode"`
}

// ErrUndeclared is the error of a command that matches none of the spec's.
var ErrUndeclared = errors.New("members.exec does not declare this command")

// State asks what the member knows now.
func (h Handle) State(ctx context.Context) (state State, err error) {
	err = h.call(ctx, statePath, "", &state)
	return state, err
}

// Leave asks the member to leave the database. It counts as the operator's request.
func (h Handle) Leave(ctx context.Context) error { return h.call(ctx, leavePath, "", &State{}) }

// Exec runs one of the spec's commands.
func (h Handle) Exec(ctx context.Context, line string) (output Output, err error) {
	err = h.call(ctx, execPath, line, &output)
	return output, err
}

func (h Handle) call(ctx context.Context, path, body string, into any) error {
	url := "http://" + net.JoinHostPort(h.Pod, strconv.Itoa(ControlPort)) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := h.Transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return json.NewDecoder(response.Body).Decode(into)
	case http.StatusNotFound:
		return ErrUndeclared
	}
	return fmt.Errorf("%s answered with status %d", h.Pod, response.StatusCode)
}

func (s Spec) control(state State, request Request) (Reply, error) {
	if request.Path != execPath {
		body, err := json.Marshal(state)
		return Reply{Status: http.StatusOK, Body: body, Does: controls[request.Path]}, err
	}
	command, ok := s.command(request.Body)
	if !ok {
		return Reply{Status: http.StatusNotFound}, nil
	}
	stdout, err := render(command.Reply, state, request)
	if err != nil {
		return Reply{}, err
	}
	body, err := json.Marshal(Output{Stdout: string(stdout), ExitCode: command.ExitCode})
	return Reply{Status: http.StatusOK, Body: body, Does: command.Does}, err
}
