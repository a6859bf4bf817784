package conformance_test

import (
	"flag"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var updateAPI = flag.Bool("update-api", false, "rewrite testdata/api.txt")

// stablePackages are those that docs/guides/go.md promises to keep.
var stablePackages = []string{
	"conformance", "conformance/certify", "conformance/explore", "conformance/ginkgoadapter", "conformance/target",
	"clusters/envtest", "clusters/memory", "reports", "scenarios", "sim",
}

func TestTheStableAPIIsAsListed(t *testing.T) {
	const listing = "testdata/api.txt"
	var lines []string
	for _, name := range stablePackages {
		pkg, err := build.ImportDir(filepath.Join("..", name), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, source := range pkg.GoFiles {
			file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, source), nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			for _, declaration := range exportsOf(file) {
				lines = append(lines, name+": "+declaration+"\n")
			}
		}
	}
	slices.Sort(lines)
	if *updateAPI {
		if err := os.WriteFile(listing, []byte(strings.Join(lines, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	listed, err := os.ReadFile(listing)
	if diff := cmp.Diff(slices.Collect(strings.Lines(string(listed))), lines); err != nil || diff != "" {
		t.Errorf("The API has changed (%v). A line that goes may break a user's program. If the change is meant, run\n"+
			"go test ./conformance -run StableAPI -update-api\n%s", err, diff)
	}
}

// exportsOf has a line for each exported name, field and method.
func exportsOf(file *ast.File) (lines []string) {
	ast.FileExports(file)
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			receiver := ""
			if n.Recv != nil {
				receiver = types.ExprString(n.Recv.List[0].Type) + "."
			}
			if receiver == "" || ast.IsExported(strings.TrimPrefix(receiver, "*")) {
				lines = append(lines, "func "+receiver+n.Name.Name+strings.TrimPrefix(types.ExprString(n.Type), "func"))
			}
		case *ast.ValueSpec:
			for _, name := range n.Names {
				lines = append(lines, "value "+name.Name)
			}
		case *ast.TypeSpec:
			lines = append(lines, linesOf(n)...)
		default:
			return true
		}
		return false
	})
	return lines
}

func linesOf(spec *ast.TypeSpec) []string {
	prefix := "type " + spec.Name.Name
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{prefix + " " + types.ExprString(spec.Type)}
	}
	lines := []string{prefix + " struct"}
	for _, field := range fields.Fields.List {
		if field.Names == nil {
			lines = append(lines, prefix+" embeds "+types.ExprString(field.Type))
		}
		for _, name := range field.Names {
			lines = append(lines, prefix+"."+name.Name+" "+types.ExprString(field.Type))
		}
	}
	return lines
}
