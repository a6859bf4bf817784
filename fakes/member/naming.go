package member

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/internal/expr"
)

// pods evaluates an expression that names members: by a text that podOf knows, by index, as an item of members, or as
// a list of those. An empty text, and null, name nobody.
func (c call) pods(scope *expr.Scope, source string) (pods []string, err error) {
	value, err := scope.JSON(source, c.vars)
	if err != nil {
		return nil, err
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if fields, isMember := item.(map[string]any); isMember && fields["name"] != nil {
			item = fields["name"]
		}
		switch item := item.(type) {
		case nil:
		case string:
			if item = strings.TrimSpace(item); item != "" {
				pods = append(pods, c.state.podOf(item))
			}
		case float64:
			pods = append(pods, c.state.podAt(int(item)))
		default:
			return nil, fmt.Errorf("%s gives %v, which is not a member's name, id, address or index", source, item)
		}
	}
	return pods, nil
}

// podOf takes a member's name, ID, address or host name, with or without a port. It returns any other text as it is.
func (s State) podOf(text string) string {
	host := text
	if withoutPort, _, err := net.SplitHostPort(text); err == nil {
		host = withoutPort
	}
	label, _, _ := strings.Cut(host, ".")
	for _, m := range s.Members {
		if host != "" && (m.ID == text || m.Address == host || m.Name == label) {
			return m.Name
		}
	}
	return text
}

func (s State) podAt(index int) string {
	if m, ok := s.find(func(m Info) bool { return m.Group == s.Member.Group && m.Index == index }); ok {
		return m.Name
	}
	return fmt.Sprint("member ", index)
}

// find returns the present one of the members that pass a test, since a name may have had several volumes.
func (s State) find(test func(Info) bool) (Info, bool) {
	matches := slices.DeleteFunc(slices.Clone(s.Members), func(m Info) bool { return !test(m) })
	if len(matches) == 0 {
		return Info{}, false
	}
	if i := slices.IndexFunc(matches, func(m Info) bool { return m.Up }); i >= 0 {
		return matches[i], true
	}
	return matches[max(0, slices.IndexFunc(matches, func(m Info) bool { return m.Phase != Left }))], true
}
