package expr

import (
	"errors"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/seatrial/seatrial/internal/suggest"
)

// A shape gives the fields of a value that the harness makes, each with its choices if it has any.
type shape []struct {
	field   string
	choices []string
}

var (
	// listed is an item of a scenario's members, and replying a member as it knows itself and its peers.
	listed = shape{
		{field: "name"}, {field: "group"}, {field: "index"}, {field: "ordinal"}, {field: "ready"}, {field: "restarts"},
		{"state", []string{"terminating", "crashlooping", "left", "leaving", "ready", "joining", "pending", "unready"}},
		role, {field: "follows"}, {field: "position"},
	}
	replying = shape{
		{field: "id"}, {field: "group"}, {field: "index"}, {field: "name"}, {field: "address"},
		{field: "database"}, {field: "up"},
		{"phase", []string{"", "joining", "joined", "leaving", "left"}},
		role, {field: "follows"}, {field: "upstream"}, {field: "linked"}, {field: "position"},
	}
	role = shape{{"role", []string{"", "primary", "replica"}}}[0]
)

// checkMembers finds mistyped fields and states. They would make a condition false for ever, and the operator would get
// the blame.
func (s *Scope) checkMembers(checked *cel.Ast) error {
	var errs []error
	for _, e := range partsOf(checked) {
		if _, _, ok := selection(e); ok {
			_, err := s.choicesOf(e)
			errs = append(errs, err)
		}
		if argumentsOf(e, operators.Equals, operators.NotEquals) == nil {
			continue
		}
		for i, side := range e.Children() {
			choices, _ := s.choicesOf(side) // reported when its turn comes
			if text, ok := literal(e.Children()[1-i]); ok && choices != nil && !slices.Contains(choices, text) {
				_, field, _ := selection(side)
				errs = append(errs, suggest.Unknown(field, text,
					slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return c == "" })))
			}
		}
	}
	return errors.Join(errs...)
}

func (s *Scope) choicesOf(e ast.NavigableExpr) ([]string, error) {
	_, field, ok := selection(e)
	if !ok {
		return nil, nil
	}
	var fields []string
	for _, f := range s.shapeOf(e.Children()[0]) {
		if f.field == field {
			return f.choices, nil
		}
		fields = append(fields, f.field)
	}
	if fields == nil {
		return nil, nil
	}
	return nil, suggest.Unknown("field of a member", field, fields)
}

// shapeOf knows member, members[i], and the m of members.all(m, ...) and its like.
func (s *Scope) shapeOf(e ast.NavigableExpr) shape {
	if args := argumentsOf(e, operators.Index); args != nil && isVariable(args[0], "members") {
		return s.item
	}
	if list := rangeOf(e); list != nil {
		if isVariable(list, "members") {
			return s.item
		}
		return nil
	}
	if isVariable(e, "member") {
		return replying
	}
	return nil
}
