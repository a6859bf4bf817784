package member

import (
	"slices"
	"strings"
)

// Route is an HTTP request that a member answers.
type Route struct {
	Port   int    `json:"port" file:"required"`
	Method string `json:"method" file:"required,oneof=GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS"`
	// Path matches any rest if it ends in a *. A part such as {id} matches any one part, as request.params.id.
	Path string `json:"path" file:"required"`
	// Status is 200 unless it is given.
	Status int `json:"status,omitempty"`
	// ContentType is application/json unless it is given.
	ContentType string `json:"contentType,omitempty"`
	// Headers are sent with the reply.
	Headers map[string]string `json:"headers,omitempty"`
	Response
}

// Command is an exec that a member answers.
type Command struct {
	// Contains is a part of the command line.
	Contains string `json:"contains" file:"required"`
	// Stderr is a CEL expression, like Reply.
	Stderr   string `json:"stderr,omitempty"`
	ExitCode int    `json:"exitCode,omitempty"`
	Response
}

// Ports lists those at which the operator may call a member.
func (s Spec) Ports() []int {
	ports := slices.Clone(s.Coded)
	for _, route := range s.HTTP {
		ports = append(ports, route.Port)
	}
	if s.Program != nil {
		ports = append(ports, s.Program.Port)
	}
	if s.RESP != nil {
		ports = append(ports, s.RESP.Port)
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// ProtocolAt returns the code that speaks for members at a port; nil where they speak HTTP, or nothing.
func (s Spec) ProtocolAt(port int) Protocol {
	if s.RESP != nil && s.RESP.Port == port {
		return s.RESP
	}
	return s.Protocols[port]
}

// Can reports whether something is declared to do that.
func (s Spec) Can(act Act) bool {
	return slices.ContainsFunc(s.HTTP, func(r Route) bool { return r.can(act) }) ||
		slices.ContainsFunc(s.Exec, func(c Command) bool { return c.can(act) }) ||
		slices.ContainsFunc(s.Triggers, func(t Trigger) bool { return t.Does == act }) || s.RESP.can(act)
}

// HasRoute reports whether members answer such a request, at some port and on some condition.
func (s Spec) HasRoute(method, path string) bool {
	return slices.ContainsFunc(s.HTTP, func(r Route) bool {
		_, ok := r.match(method, path)
		return ok
	})
}

// match also returns the parts of the path that the route has names for.
func (r Route) match(method, path string) (params map[string]string, ok bool) {
	if r.Method != method {
		return nil, false
	}
	pattern, open := strings.CutSuffix(r.Path, "*")
	wanted, given := strings.Split(pattern, "/"), strings.Split(path, "/")
	if len(given) < len(wanted) || len(given) > len(wanted) && !open {
		return nil, false
	}
	params = map[string]string{}
	for i, part := range wanted {
		switch name, isParam := ParamName(part); {
		case isParam && given[i] != "":
			params[name] = given[i]
		case part == given[i], open && i == len(wanted)-1 && strings.HasPrefix(given[i], part):
		default:
			return nil, false
		}
	}
	return params, true
}

// ParamName returns the name in a part of a route's path that has the form {name}.
func ParamName(part string) (string, bool) {
	name, opens := strings.CutPrefix(part, "{")
	name, closes := strings.CutSuffix(name, "}")
	return name, opens && closes && name != ""
}
