package expr

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
)

// selections lists each f in variable.f.
func selections(checked *cel.Ast, variable string) []string {
	var fields []string
	for _, e := range ast.MatchDescendants(ast.NavigateAST(checked.NativeRep()), ast.KindMatcher(ast.SelectKind)) {
		if operand := e.AsSelect().Operand(); operand.Kind() == ast.IdentKind && operand.AsIdent() == variable {
			fields = append(fields, e.AsSelect().FieldName())
		}
	}
	return fields
}
