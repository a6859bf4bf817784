package gosource

import (
	"cmp"
	"go/ast"
	"go/token"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Program is what the code of one program says. Its comments count for nothing.
type Program struct {
	Constants []Constant
	// Conditions are the texts that it gives as the Type of a condition.
	Conditions []string

	flags    []Flag
	mainFile string
	// commands has the file that defines each of cobra's commands.
	commands map[string]string
	// required has, for each struct that is filled from the environment, the variables that must be set.
	required [][]string
	literals map[string]bool
	// names has the paths that it imports, and the names that it selects from packages and values.
	names map[string]bool
}

// Constant is a named string.
type Constant struct{ Name, Type, Value, File string }

// Flag is a flag of the command line.
type Flag struct {
	Name   string
	IsBool bool
	// Default is the source's literal, without quotes. HasDefault is false if that is some other expression.
	Default    string
	HasDefault bool
	file       string
}

// Mentions reports whether the code has that string.
func (p *Program) Mentions(literal string) bool { return p.literals[literal] }

// Uses reports whether the code imports one of those paths, or selects one of those names.
func (p *Program) Uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return p.names[name] })
}

// HasCommand reports whether the program has that subcommand.
func (p *Program) HasCommand(name string) bool { return p.commands[name] != "" }

// Defines reports whether any of the program's commands has the flag.
func (p *Program) Defines(name string) bool {
	return slices.ContainsFunc(p.flags, func(f Flag) bool { return f.Name == name })
}

// Flags returns those that a subcommand surely takes, or with none those of the program itself.
func (p *Program) Flags(subcommand string) []Flag {
	if len(p.commands) <= 1 {
		return p.flags
	}
	home := cmp.Or(p.commands[subcommand], p.mainFile)
	neighbours := 0
	for _, file := range p.commands {
		if path.Dir(file) == path.Dir(home) && file != home {
			neighbours++
		}
	}
	return slices.DeleteFunc(slices.Clone(p.flags), func(f Flag) bool {
		return f.file != home && (neighbours > 0 || path.Dir(f.file) != path.Dir(home))
	})
}

// MissingVariables returns the required variables that are not set. A program may have several roles, each with a
// struct of its own, so this goes by the struct of which most is set.
func (p *Program) MissingVariables(set map[string]string) (missing []string) {
	most := -1
	for _, names := range p.required {
		unset := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return set[name] != "" })
		if n := len(names) - len(unset); n > most {
			most, missing = n, unset
		}
	}
	return missing
}

// text is empty for anything but a string literal.
func text(e ast.Expr) string {
	if literal, ok := e.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		value, _ := strconv.Unquote(literal.Value)
		return value
	}
	return ""
}

// nameOf is the last name of an identifier or a selector.
func nameOf(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func (p *Program) readConstants(name string, file *ast.File) {
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		for i := 0; ok && i < len(group.Specs); i++ {
			spec, isValue := group.Specs[i].(*ast.ValueSpec)
			for j := 0; isValue && j < min(len(spec.Names), len(spec.Values)); j++ {
				if value := text(spec.Values[j]); value != "" {
					p.Constants = append(p.Constants, Constant{spec.Names[j].Name, nameOf(spec.Type), value, name})
				}
			}
		}
	}
}

// resolve is text, for a constant too.
func (p *Program) resolve(e ast.Expr) string {
	if name := nameOf(e); name != "" {
		if i := slices.IndexFunc(p.Constants, func(c Constant) bool { return c.Name == name }); i >= 0 {
			return p.Constants[i].Value
		}
	}
	return text(e)
}

func (p *Program) read(name string, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			p.literals[text(node)] = true
		case *ast.SelectorExpr:
			p.names[node.Sel.Name] = true
		case *ast.CallExpr:
			p.readFlag(name, node)
		case *ast.CompositeLit:
			p.readFields(name, node)
		case *ast.StructType:
			p.readRequired(node)
		}
		return true
	})
}

var (
	flagMethod = regexp.MustCompile(`^(String|Bool|U?[iI]nt(?:32|64)?|Float64|Duration|String(?:Slice|Array)|)(Var)?(P)?$`)
	flagName   = regexp.MustCompile(`^[a-zA-Z][-\w.]*$`)
)

// readFlag knows flag, pflag and kingpin. A flag has a help text, which a field of a log line lacks.
func (p *Program) readFlag(file string, call *ast.CallExpr) {
	method, args := nameOf(call.Fun), call.Args
	f := Flag{file: file}
	switch parts := flagMethod.FindStringSubmatch(method); {
	case method == "Flag" && len(args) == 2:
		f.Name = p.resolve(args[0])
	case method == "" || parts == nil:
		return
	default:
		if parts[2] != "" && len(args) > 0 {
			args = args[1:]
		}
		wanted := 2 + min(1, len(parts[1])) + len(parts[3])
		if len(args) != wanted {
			return
		}
		f.Name, f.IsBool = p.resolve(args[0]), parts[1] == "Bool"
		if parts[1] != "" {
			f.Default, f.HasDefault = p.literal(args[wanted-2])
		}
	}
	if flagName.MatchString(f.Name) {
		p.flags = append(p.flags, f)
	}
}

func (p *Program) literal(e ast.Expr) (value string, ok bool) {
	if literal, ok := e.(*ast.BasicLit); ok {
		return strings.Trim(literal.Value, "\"`"), true
	}
	if name := nameOf(e); name == "true" || name == "false" {
		return name, true
	}
	value = p.resolve(e)
	return value, value != ""
}

func (p *Program) readFields(file string, literal *ast.CompositeLit) {
	kind := nameOf(literal.Type)
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			return
		}
		switch key := nameOf(pair.Key); {
		case kind == "Command" && key == "Use":
			name, _, _ := strings.Cut(p.resolve(pair.Value), " ")
			if p.commands[name] == "" {
				p.commands[name] = file
			}
		case strings.HasSuffix(kind, "Condition") && key == "Type" && p.resolve(pair.Value) != "":
			p.Conditions = append(p.Conditions, p.resolve(pair.Value))
		case key == "LeaderElection" && nameOf(pair.Value) == "true":
			p.names[AlwaysElects] = true
		}
	}
}

// AlwaysElects is, for Uses, a manager whose leader election no flag turns off.
const AlwaysElects = "LeaderElection: true"

func (p *Program) readRequired(fields *ast.StructType) {
	var names []string
	for _, field := range fields.Fields.List {
		if field.Tag == nil {
			continue
		}
		tag := reflect.StructTag(text(field.Tag))
		name, options, _ := strings.Cut(cmp.Or(tag.Get("env"), tag.Get("envconfig")), ",")
		if name != "" && (strings.Contains(options, "required") || tag.Get("required") == "true") {
			names = append(names, name)
		}
		p.literals[name] = true
	}
	if len(names) > 0 {
		p.required = append(p.required, names)
	}
}
