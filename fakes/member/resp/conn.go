// Package resp speaks the Redis protocol for a member, in version 2. It knows the commands that read and change roles.
// It has no keys, no scripts, no Sentinel and no cluster mode, and it takes any password.
package resp

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/redcon"
)

// Command is the words of one command.
type Command []string

// Is reports whether the command starts with those words, in any case.
func (c Command) Is(words ...string) bool {
	return len(c) >= len(words) && slices.EqualFunc(c[:len(words)], words, strings.EqualFold)
}

func (c Command) isAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.Is(strings.Fields(name)...) })
}

// String is the command as a trace may show it. Only commands about roles keep all their words, since the arguments of
// others may be passwords.
func (c Command) String() string {
	shown := 1
	switch {
	case c.isAny("REPLICAOF", "SLAVEOF", "FAILOVER", "REPLTAKEOVER", "INFO", "WAIT"):
		shown = len(c)
	case c.Is("CONFIG"):
		shown = 3
	case c.isAny("ACL", "CLIENT", "CLUSTER", "SENTINEL", "DEBUG", "MEMORY", "MODULE", "SCRIPT", "FUNCTION"):
		shown = 2
	}
	if len(c) == 0 {
		return ""
	}
	return strings.Join(append([]string{strings.ToUpper(c[0])}, c[1:min(shown, len(c))]...), " ")
}

// Serve holds one conversation. It answers a client's greeting itself, and hangs up if answer fails.
func Serve(conn io.ReadWriter, answer func(Command) ([]byte, error)) {
	for reader := redcon.NewReader(conn); ; {
		read, err := reader.ReadCommand()
		if err != nil {
			return
		}
		command := make(Command, len(read.Args))
		for i, arg := range read.Args {
			command[i] = string(arg)
		}
		var reply []byte
		switch {
		case command.Is("HELLO"):
			// A client then falls back to version 2, as it does with a server older than Redis 6.
			reply = Unknown(command)
		case command.isAny("AUTH", "SELECT", "QUIT", "CLIENT SETNAME", "CLIENT SETINFO", "CLIENT MAINT_NOTIFICATIONS"):
			reply = OK()
		default:
			if reply, err = answer(command); err != nil {
				return
			}
		}
		if _, err := conn.Write(reply); err != nil || command.Is("QUIT") {
			return
		}
	}
}

// OK is the reply to a command that has worked.
func OK() []byte { return redcon.AppendOK(nil) }

// Error is an error reply. Its text starts with a code, such as ERR.
func Error(text string) []byte { return redcon.AppendError(nil, text) }

// Unknown is the reply to a command that the member does not have.
func Unknown(c Command) []byte { return Error(fmt.Sprintf("ERR unknown command '%.100s'", c)) }

// Encode gives a JSON value as a reply. A map becomes a list of its keys and values, and a boolean 1 or 0.
func Encode(value any) []byte {
	switch v := value.(type) {
	case []any:
		reply := redcon.AppendArray(nil, len(v))
		for _, item := range v {
			reply = append(reply, Encode(item)...)
		}
		return reply
	case map[string]any:
		var pairs []any
		for _, key := range slices.Sorted(maps.Keys(v)) {
			pairs = append(pairs, key, v[key])
		}
		return Encode(pairs)
	case bool:
		return Encode(bit(v))
	case int:
		return redcon.AppendInt(nil, int64(v))
	case int64:
		return redcon.AppendInt(nil, v)
	case float64:
		if v == math.Trunc(v) {
			return Encode(int64(v))
		}
	}
	return redcon.AppendAny(nil, value)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
