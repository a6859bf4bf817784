package scaffold

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/seatrial/seatrial/fakes/member"
)

// Members is what the operator was seen to need of its members.
type Members struct {
	Calls []Call
	// RESPPort is where they speak the Redis protocol; 0 if nowhere.
	RESPPort int
	TLS      []member.TLS
	// OperatorElects says that the operator tells each member its role.
	OperatorElects bool
	// RoleLabel is set if they elect a primary by themselves, and say so on their pods.
	RoleLabel *RoleLabel
}

// RoleLabel is the key of a pod's label, and its value for each role.
type RoleLabel struct{ Key, Primary, Replica string }

// Call is one sort of call that the operator made to a member.
type Call struct {
	// Method is HTTP's, member.ExecMethod or member.RESPMethod. For the last two, Path is the start of the command.
	Method, Path string
	Port         int
	// Answered says that the target answers it. Otherwise its entry is a comment.
	Answered bool
	// Reply is CEL for the body of an answer over HTTP.
	Reply string
}

// IsHTTP reports whether the call is neither an exec nor a Redis command.
func (c Call) IsHTTP() bool { return c.Method != member.ExecMethod && c.Method != member.RESPMethod }

// Clone shares nothing that a trial changes.
func (m Members) Clone() Members {
	m.Calls, m.TLS = slices.Clone(m.Calls), slices.Clone(m.TLS)
	return m
}

// Lines is the target's key members. A key with nothing but comments under it is a comment too.
func (m Members) Lines() []string {
	var lines, servers, http, exec, commands []string
	if m.OperatorElects {
		lines = append(lines, "primary: {electedBy: operator}")
	}
	if label := m.RoleLabel; label != nil {
		role := fmt.Sprintf(`{{ member.role == "primary" ? %q : %q }}`, label.Primary, label.Replica)
		lines = append(lines, "primary: {electedBy: members}", "triggers:", `  - when: member.phase == "joined"`,
			"    object: pod", fmt.Sprintf("    patch: {metadata: {labels: {%s: '%s'}}}", word(label.Key), role))
	}
	for _, server := range m.TLS {
		files := ""
		if server.Cert != "" {
			files = fmt.Sprintf(", cert: %s, key: %s", word(server.Cert), word(server.Key))
		}
		servers = append(servers, fmt.Sprintf("- {port: %d%s}", server.Port, files))
	}
	for _, c := range m.Calls {
		item := "- "
		if !c.Answered {
			item = "# - "
		}
		switch c.Method {
		case member.ExecMethod:
			exec = append(exec, item+"{contains: "+word(c.Path)+"}")
		case member.RESPMethod:
			commands = append(commands, item+"{command: "+word(c.Path)+"}")
		default:
			http = append(http, fmt.Sprintf("%s{port: %d, method: %s, path: %s, reply: '%s'}",
				item, c.Port, word(c.Method), word(c.Path), c.Reply))
		}
	}
	if m.RESPPort != 0 {
		lines = append(lines, under("resp", slices.Concat([]string{"port: " + strconv.Itoa(m.RESPPort)},
			under("commands", commands)))...)
	}
	return under("members", slices.Concat(lines, under("tls", servers), under("http", http), under("exec", exec)))
}

// under indents lines below a key. It keeps a comment's mark first, so that removing "# " leaves the line in place.
func under(key string, lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	all := []string{"# " + key + ":"}
	for _, line := range lines {
		if line[0] == '#' {
			all = append(all, "#  "+line[1:])
		} else {
			all = append(all, "  "+line)
			all[0] = key + ":"
		}
	}
	return all
}
