package trial

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/sim/trace"
)

// maxCalls bounds the entries, since paths may be endless.
const maxCalls = 20

// The replies that say nothing, in CEL.
const emptyObject, emptyList = "{}", "[]"

// entryFor is the entry of a target that would fit a call. It reports false if there is no such entry.
func entryFor(c trace.Call) (scaffold.Call, bool) {
	switch c.Method {
	case member.ExecMethod:
		return scaffold.Call{Method: c.Method, Path: command(c.Path)}, true
	case member.RESPMethod:
		name := redisCommand.FindString(c.Path)
		return scaffold.Call{Method: c.Method, Path: name}, name != ""
	}
	return scaffold.Call{Method: c.Method, Path: route(c.Path), Port: c.Port, Reply: emptyObject},
		slices.Contains(httpMethods, c.Method) && !c.NoBackend && c.Port != 0
}

// noteCalls adds an entry for each sort of call that had no answer, and reports whether any is new.
func noteCalls(d *scaffold.Draft, s *sight, answer bool) (added bool) {
	calls := &d.Seen.Members.Calls
	for _, c := range s.calls {
		call, ok := entryFor(c)
		isKnown := func(known scaffold.Call) bool {
			return known.Method == call.Method && known.Path == call.Path && known.Port == call.Port
		}
		if ok && c.Undeclared && len(*calls) < maxCalls && !slices.ContainsFunc(*calls, isKnown) {
			call.Answered, added = answer, true
			*calls = append(*calls, call)
		}
	}
	return added
}

// sorts names the sorts of call that reached a member. A new one shows that the operator has got past an older one.
func (s *sight) sorts() (all []string) {
	for _, c := range s.calls {
		// Bytes of another protocol may look like a Redis command that members do not know.
		if entry, ok := entryFor(c); ok && (c.Method != member.RESPMethod || !c.Undeclared) {
			all = append(all, fmt.Sprint(entry.Method, entry.Port, entry.Path))
		} else if c.Method == trace.MethodDial && c.Arrived() {
			all = append(all, c.Method+c.Path)
		}
	}
	return all
}

// wantsList is what Go's JSON decoder says of an object in place of a list.
const wantsList = "cannot unmarshal object into Go value of type []"

// healthyWords are what databases say of their health when all is well.
var healthyWords = []string{"green", "healthy", "ok", "OK", "UP", "pass", "ready", "running"}

// replyRemedies give an answer more than an empty object, where the operator could not use that.
func (t *trial) replyRemedies() (all []remedy) {
	words := slices.DeleteFunc(slices.Clone(healthyWords), func(word string) bool { return !t.draft.Code.Mentions(word) })
	answered := clone(t.draft)
	noteCalls(answered, t.growth, true)
	for i, c := range answered.Seen.Members.Calls {
		if !c.Answered || c.Method != http.MethodGet || c.Reply != emptyObject {
			continue
		}
		var replies []string
		if t.wantedList {
			replies = append(replies, emptyList)
		}
		// A member's status holds much besides its health, so a word is offered there only if nothing else is amiss.
		if strings.Contains(c.Path, "health") || strings.Contains(c.Path, "status") && t.growth.stage() == grown {
			for _, word := range first(words) {
				replies = append(replies, fmt.Sprintf(`{"status": %q}`, word))
			}
		}
		for _, reply := range replies {
			all = append(all, remedy{what: "answered GET " + c.Path + " with " + reply, opens: true,
				apply: func(d *scaffold.Draft, s *sight) bool {
					d.Seen.Members = answered.Seen.Members.Clone()
					d.Seen.Members.Calls[i].Reply = reply
					return s.stage() < settled
				}})
		}
	}
	return all
}

var (
	httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	// redisCommand matches a command's name, with its subcommand if it is of a family.
	redisCommand = regexp.MustCompile(`^(?i:(ACL|CLIENT|CLUSTER|CONFIG|MODULE|SENTINEL) )?[a-zA-Z][-.\w]+`)
	// particular matches a word or a part of a path that names one member, unlike v1 or api2.
	particular = regexp.MustCompile(`-\d+\b|\d{3}|^\d+$|\d\.\d|seatrial-`)
)

// route leaves out the query, and all from the first part that differs between members.
func route(path string) string {
	path, _, _ = strings.Cut(path, "?")
	parts := strings.Split(path, "/")
	if i := slices.IndexFunc(parts, particular.MatchString); i > 0 {
		return strings.Join(parts[:i], "/") + "/*"
	}
	return path
}

// command is the start of a command line, up to the first word that differs between members.
func command(line string) string {
	const maxWords = 6
	line, _, _ = strings.Cut(line, "\n")
	words := strings.Split(line, " ")
	if i := slices.IndexFunc(words, particular.MatchString); i > 0 {
		words = words[:i]
	}
	return strings.Join(words[:min(maxWords, len(words))], " ")
}
