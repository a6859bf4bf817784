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

// Paths returns each chain of fields that source reads from a variable, but for those that it first tests for.
func (s *Scope) Paths(source, variable string) [][]string {
	read, tested := s.paths(source, variable)
	return slices.DeleteFunc(read, func(path []string) bool {
		return slices.ContainsFunc(tested, func(guard []string) bool {
			return slices.Equal(guard, path[:min(len(guard), len(path))])
		})
	})
}

// AllPaths is Paths with those that source tests for, by has() or by an optional selection.
func (s *Scope) AllPaths(source, variable string) [][]string {
	read, tested := s.paths(source, variable)
	return append(read, tested...)
}

func (s *Scope) paths(source, variable string) (read, tested [][]string) {
	for _, e := range s.parts(source) {
		if _, _, selects := selection(e); !selects {
			continue
		}
		switch path, ok := pathOf(e, variable); {
		case !ok:
		case e.Kind() == ast.SelectKind && e.AsSelect().IsTestOnly(),
			argumentsOf(e, operators.OptSelect, operators.OptIndex) != nil:
			tested = append(tested, path)
		default:
			read = append(read, path)
		}
	}
	return read, tested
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

// pathOf returns the fields that lead from a variable to e. An item of a list has the path of the list.
func pathOf(e ast.NavigableExpr, variable string) (path []string, ok bool) {
	if _, field, selects := selection(e); selects {
		path, ok = pathOf(e.Children()[0], variable)
		return append(path, field), ok
	}
	if args := argumentsOf(e, operators.Index); args != nil && args[1].Kind() == ast.LiteralKind {
		return pathOf(e.Children()[0], variable)
	}
	if list := rangeOf(e); list != nil {
		return pathOf(list, variable)
	}
	return nil, isVariable(e, variable)
}

// rangeOf returns the list for the c of list.all(c, ...) and its like, and nil for any other expression.
func rangeOf(e ast.NavigableExpr) ast.NavigableExpr {
	if e.Kind() != ast.IdentKind {
		return nil
	}
	inner := e
	for outer, ok := e.Parent(); ok; outer, ok = outer.Parent() {
		if outer.Kind() == ast.ComprehensionKind && outer.AsComprehension().IterVar() == e.AsIdent() {
			// The variable is not bound inside the list's own expression.
			if list := outer.Children()[0]; list.ID() != inner.ID() {
				return list
			}
		}
		inner = outer
	}
	return nil
}

// selection takes apart a.f and a["f"], and their optional forms a.?f and a[?"f"].
func selection(e ast.Expr) (operand ast.Expr, field string, ok bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	}
	if args := argumentsOf(e, operators.Index, operators.OptIndex, operators.OptSelect); args != nil {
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
