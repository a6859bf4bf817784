package schemas

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/seatrial/seatrial/conformance/target"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

var update = flag.Bool("update", false, "write the schemas again")

func TestTheSchemasAreCurrent(t *testing.T) {
	var features []string
	for _, feature := range scenarios.Features() {
		features = append(features, string(feature))
	}
	steps := stepsInTheManual(t)
	schemer := yamlfile.Schemer{
		Choices: map[reflect.Type][]string{reflect.TypeFor[scenarios.Feature](): features},
		Describe: func(in reflect.Type, field reflect.StructField, key string) string {
			if in == reflect.TypeFor[scenarios.Step]() && steps[key] != "" {
				return steps[key]
			}
			return fromComments(t, in, field, key)
		},
	}
	for kind, body := range map[string]reflect.Type{"Scenario": reflect.TypeFor[scenarios.Scenario](),
		"Target": reflect.TypeFor[target.Target]()} {
		name := strings.ToLower(kind) + ".json"
		want, err := json.MarshalIndent(schemer.File(kind, body), "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		want = append(shortList.ReplaceAllFunc(want, func(list []byte) []byte {
			return bytes.Join(bytes.Fields(list), []byte(" "))
		}), '\n')
		if *update {
			if err := os.WriteFile(name, want, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(read(t, name), want) {
			t.Errorf(`schemas/%s is out of date; run "make generate"`, name)
		}
	}
}

var (
	shortList = regexp.MustCompile(`\[\n(\s+"[^"\s]*",?\n)+\s+\]`)
	stepRow   = regexp.MustCompile("(?m)^\\| (`([-a-z]+)[^`]*`) \\| (.+?) \\|")
	link      = regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`)
)

// stepsInTheManual gives each step's rows in the manual's tables.
func stepsInTheManual(t *testing.T) map[string]string {
	steps := map[string]string{}
	for table := range strings.SplitSeq(string(read(t, "../docs/reference/scenarios.md")), "\n\n") {
		heading := strings.Split(table, " | ")
		if heading[0] != "| Step" {
			continue
		}
		for _, row := range stepRow.FindAllStringSubmatch(table, -1) {
			text := strings.ReplaceAll(row[1]+"\n"+heading[1]+": "+link.ReplaceAllString(row[3], "$1"), `\|`, "|")
			steps[row[2]] = strings.TrimSpace(steps[row[2]] + "\n\n" + strings.Replace(text, "\nDoes: ", "\n", 1))
		}
	}
	return steps
}

// fromComments is the doc comment of a field, or else of its type, with the key in place of the Go name.
func fromComments(t *testing.T, in reflect.Type, field reflect.StructField, key string) string {
	of := field.Type
	for of.Name() == "" && of.Kind() != reflect.Struct {
		of = of.Elem()
	}
	own := commentsIn(t, in.PkgPath())[in.Name()+"."+field.Name]
	if rest, ok := strings.CutPrefix(own, field.Name+" "); ok {
		own = key + " " + rest
	}
	return strings.Join(strings.Fields(cmp.Or(own, commentsIn(t, of.PkgPath())[of.Name()])), " ")
}

var comments = map[string]map[string]string{}

// commentsIn has those of the types of one of this module's packages, and of their fields as Type.Field.
func commentsIn(t *testing.T, pkg string) map[string]string {
	dir, ours := strings.CutPrefix(pkg, "github.com/seatrial/seatrial/")
	if !ours || comments[pkg] != nil {
		return comments[pkg]
	}
	found := map[string]string{}
	names, _ := filepath.Glob(filepath.Join("..", dir, "*.go")) // the pattern is valid
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if types, ok := decl.(*ast.GenDecl); ok && types.Tok == token.TYPE {
				spec := types.Specs[0].(*ast.TypeSpec)
				found[spec.Name.Name] = types.Doc.Text()
				if fields, ok := spec.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, id := range field.Names {
							found[spec.Name.Name+"."+id.Name] = field.Doc.Text()
						}
					}
				}
			}
		}
	}
	comments[pkg] = found
	return found
}
