package expr

import (
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
)

// Selects returns the fields that source selects from a variable, such as the facts that it names.
func (s *Scope) Selects(source, variable string) []string {
	var fields []string
	for _, e := range s.parts(source) {
		if operand, field, ok := selection(e); ok && isVariable(operand, variable) {
			fields = append(fields, field)
		}
	}
	return fields
}

// Paths returns each chain of fields that source reads from a variable, but for those that it tests with has().
func (s *Scope) Paths(source, variable string) [][]string {
	var read, tested [][]string
	for _, e := range s.parts(source) {
		if path := pathOf(e, variable); path != nil && e.Kind() == ast.SelectKind && e.AsSelect().IsTestOnly() {
			tested = append(tested, path)
		} else if path != nil {
			read = append(read, path)
		}
	}
	return slices.DeleteFunc(read, func(path []string) bool {
		return slices.ContainsFunc(tested, func(guard []string) bool { return slices.Equal(guard, path[:min(len(guard), len(path))]) })
	})
}

// parts lists all the subexpressions; none if source is not valid.
func (s *Scope) parts(source string) []ast.NavigableExpr {
	if source == "" {
		return nil
	}
	c, err := s.compile(source)
	if err != nil {
		return nil
	}
	return partsOf(c.ast)
}

func partsOf(checked *cel.Ast) []ast.NavigableExpr {
	return ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.AllMatcher())
}

func pathOf(e ast.Expr, variable string) []string {
	operand, field, ok := selection(e)
	if !ok {
		return nil
	}
	if path := pathOf(operand, variable); path != nil || isVariable(operand, variable) {
		return append(path, field)
	}
	return nil
}

// selection takes apart a.f and a["f"].
func selection(e ast.Expr) (operand ast.Expr, field string, ok bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	}
	if args := argumentsOf(e, operators.Index); args != nil {
		field, ok = literal(args[1])
		return args[0], field, ok
	}
	return nil, "", false
}

// argumentsOf is nil unless e calls one of the functions.
func argumentsOf(e ast.Expr, functions ...string) []ast.Expr {
	if e.Kind() == ast.CallKind && slices.Contains(functions, e.AsCall().FunctionName()) {
		return e.AsCall().Args()
	}
	return nil
}

func literal(e ast.Expr) (string, bool) {
	if e.Kind() != ast.LiteralKind {
		return "", false
	}
	text, ok := e.AsLiteral().Value().(string)
	return text, ok
}

func isVariable(e ast.Expr, name string) bool {
	return e.Kind() == ast.IdentKind && e.AsIdent() == name
}
