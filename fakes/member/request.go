package member

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// maxBody is how much of a request's body an expression gets to see.
const maxBody = 1 << 20

// Request is a call to a member, in any protocol.
type Request struct {
	Port int
	// Method and Path are what the trace shows of the call.
	Method, Path string
	// Query and Header have the first value of each name. The names of headers are in lower case.
	Query, Header map[string]string
	// Body is the body of an HTTP request, or the input of a command.
	Body string
	// Args are the words of a command.
	Args []string
	// Rank orders requests that reach a member at the same moment of virtual time.
	Rank int
	// Change, if set, is what the caller has itself found the call to mean. The member carries it out, and replies with
	// its state.
	Change *Change
}

// Change is what a call does to the members.
type Change struct {
	Effects []Effect `json:"effects,omitempty"`
	// Remember is a merge patch of the cluster's settings.
	Remember json.RawMessage `json:"remember,omitempty"`
}

// Reply is a member's answer.
type Reply struct {
	// Status is one of HTTP's, in every protocol.
	Status int
	Header map[string]string
	// Body is the body of an HTTP response, or the output of a command.
	Body     []byte
	Stderr   string
	ExitCode int
	// State is set in the reply to a Change.
	State *State
	// Undeclared says that the spec has no answer to the request.
	Undeclared bool
	// Refusal says why an action could not be carried out.
	Refusal string
	Change
}

// ReadRequest takes in an HTTP request that came to a port, and closes its body.
func ReadRequest(port int, r *http.Request) (Request, error) {
	request := Request{Port: port, Method: r.Method, Path: r.URL.Path, Query: firstValues(r.URL.Query()),
		Header: make(map[string]string, len(r.Header))}
	for name := range r.Header {
		request.Header[strings.ToLower(name)] = r.Header.Get(name)
	}
	if r.Body == nil {
		return request, nil
	}
	defer r.Body.Close()
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	request.Body = string(body)
	return request, err
}

// HTTPHeader is the header of the reply as an HTTP response.
func (r Reply) HTTPHeader() http.Header {
	header := http.Header{"Content-Type": {"application/json"}}
	for name, value := range r.Header {
		header.Set(name, value)
	}
	return header
}

// RequestFields lists the fields of request in CEL.
func RequestFields() []string { return slices.Sorted(maps.Keys(Request{}.fields(nil))) }

// fields is the request as CEL sees it. params are the parts of its path that a route has names for.
func (r Request) fields(params map[string]string) map[string]any {
	var decoded any
	if utiljson.Unmarshal([]byte(r.Body), &decoded) != nil {
		decoded = map[string]any{} // so that a condition on one of its fields is false
	}
	form, _ := url.ParseQuery(r.Body) // most bodies are no forms
	fields := map[string]any{"path": r.Path, "params": params, "query": r.Query, "headers": r.Header, "args": r.Args,
		"body": r.Body, "input": r.Body, "json": decoded, "form": firstValues(form)}
	if r.Method == ExecMethod {
		fields["body"] = r.Path
	}
	return fields
}

func firstValues(values url.Values) map[string]string {
	first := make(map[string]string, len(values))
	for name := range values {
		first[name] = values.Get(name)
	}
	return first
}
