package expr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"
)

// FalseParts returns those of the parts between a condition's && that do not hold, each with the field that it lacks,
// if any.
func (s *Scope) FalseParts(source string, vars Vars) []string {
	c, err := s.compile(source)
	if err != nil {
		return nil
	}
	var parts []string
	for _, e := range conjuncts(c.ast.NativeRep().Expr()) {
		part, err := parser.Unparse(e, c.ast.NativeRep().SourceInfo(), parser.WrapOnOperators())
		if err != nil {
			return []string{source}
		}
		if _, err := s.evaluate(part, vars); err != nil && unlessAbsence(err) == nil {
			parts = append(parts, err.Error())
		} else if holds, _ := s.Holds(part, vars); !holds {
			parts = append(parts, part)
		}
	}
	return parts
}

func conjuncts(e ast.Expr) []ast.Expr {
	sides := argumentsOf(e, operators.LogicalAnd)
	if sides == nil {
		return []ast.Expr{e}
	}
	return append(conjuncts(sides[0]), conjuncts(sides[1])...)
}
