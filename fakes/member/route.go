package member

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/expr"
)

// Route is a request that a member answers.
type Route struct {
	Port   int    `json:"port" file:"required"`
	Method string `json:"method" file:"required,oneof=GET|POST|PUT|PATCH|DELETE"`
	// Path matches any rest if it ends in a *.
	Path string `json:"path" file:"required"`
	// Status is 200 unless it is given.
	Status int `json:"status,omitempty"`
	// Reply is a CEL expression. A string is sent as it is, anything else as JSON.
	Reply string `json:"reply,omitempty"`
	Does  Act    `json:"does,omitempty" file:"oneof=start|leave"`
}

// Command is an exec that a member answers.
type Command struct {
	// Contains is a part of the command line.
	Contains string `json:"contains" file:"required"`
	// Reply is as for a Route, and is printed.
	Reply    string `json:"reply,omitempty"`
	ExitCode int    `json:"exitCode,omitempty"`
	Does     Act    `json:"does,omitempty" file:"oneof=start|leave"`
}

// Act is what a request makes a member do.
type Act string

const (
	// Start lets the database run. If a route or command does this, each new container waits for it.
	Start Act = "start"
	// Leave asks the member to leave.
	Leave Act = "leave"
)

// Reply is a member's answer.
type Reply struct {
	Status int
	Body   []byte
	Does   Act
}

// maxBody is how much of a request's body an expression gets to see.
const maxBody = 1 << 20

// Ports lists those at which the operator may call a member.
func (s Spec) Ports() []int {
	ports := slices.Clone(s.Coded)
	for _, route := range s.HTTP {
		ports = append(ports, route.Port)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// Can reports whether some request is declared to do that.
func (s Spec) Can(act Act) bool {
	return slices.ContainsFunc(s.HTTP, func(r Route) bool { return r.Does == act }) ||
		slices.ContainsFunc(s.Exec, func(c Command) bool { return c.Does == act })
}

// Effect says whether a call that a trace records is one that members answer, and what it makes them do.
func (s Spec) Effect(method, path string) (does Act, declared bool) {
	if method == ExecMethod {
		command, ok := s.command(path)
		return command.Does, ok
	}
	if does, ok := controls[path]; ok {
		return does, true
	}
	route, ok := s.route(func(int) bool { return true }, method, path)
	return route.Does, ok
}

func (s Spec) route(onPort func(int) bool, method, path string) (Route, bool) {
	for _, route := range s.HTTP {
		prefix, open := strings.CutSuffix(route.Path, "*")
		if onPort(route.Port) && route.Method == method && (route.Path == path || open && strings.HasPrefix(path, prefix)) {
			return route, true
		}
	}
	return Route{}, false
}

func (s Spec) command(line string) (Command, bool) {
	if i := slices.IndexFunc(s.Exec, func(c Command) bool { return strings.Contains(line, c.Contains) }); i >= 0 {
		return s.Exec[i], true
	}
	return Command{}, false
}

// Request is a call to a member.
type Request struct {
	Port         int
	Method, Path string
	// Query has the first value of each parameter.
	Query map[string]string
	Body  string
}

// ReadRequest takes in an HTTP request that came to a port, and closes its body.
func ReadRequest(port int, r *http.Request) (Request, error) {
	request := Request{Port: port, Method: r.Method, Path: r.URL.Path, Query: map[string]string{}}
	for name, values := range r.URL.Query() {
		request.Query[name] = values[0]
	}
	if r.Body == nil {
		return request, nil
	}
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	request.Body = string(body)
	return request, err
}

// Answer is what a member in that state replies. The error is that of an expression.
func (s Spec) Answer(state State, request Request) (Reply, error) {
	if _, ok := controls[request.Path]; ok && request.Port == ControlPort {
		return s.control(state, request)
	}
	route, ok := s.route(func(port int) bool { return port == request.Port }, request.Method, request.Path)
	if !ok {
		return Reply{Status: http.StatusNotFound}, nil
	}
	body, err := render(route.Reply, state, request)
	return Reply{Status: cmp.Or(route.Status, http.StatusOK), Body: body, Does: route.Does}, err
}

func render(source string, state State, request Request) ([]byte, error) {
	if source == "" {
		return nil, nil
	}
	vars := varsOf(func() State { return state })
	vars["request"] = map[string]any{"path": request.Path, "query": request.Query, "body": request.Body}
	value, err := expr.Reply.JSON(source, vars)
	if text, ok := value.(string); ok || err != nil {
		return []byte(text), err
	}
	return json.Marshal(value)
}
