// Package expr evaluates the CEL expressions of scenario and target files.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"

	"github.com/seatrial/seatrial/internal/kube"
)

// costLimit is far above any honest condition, and stops a runaway one within a fraction of a second.
const costLimit = 1_000_000

// A Scope is a set of variables that expressions may name.
type Scope struct {
	names    []string
	env      func() (*cel.Env, error)
	programs sync.Map
}

// The scopes of the two file formats.
var (
	// Resource is for a target's ready and facts.
	Resource = newScope("resource", "statefulSet", "wanted")
	// Member is for what a member waits for.
	Member = newScope("object")
	// Reply is for the body of a member's answer.
	Reply = newScope("member")
	// Scenario is for await and expect.
	Scenario = newScope("members", "wanted", "facts", "resource")
)

// Vars are the values of a scope's variables.
type Vars map[string]any

// Object is obj as a variable: converted only if it is used, and null if it does not exist.
func Object(obj kube.Object) any {
	return func() any {
		if obj == nil {
			return types.NullValue
		}
		fields, err := kube.Fields(obj)
		if err != nil {
			return types.WrapErr(err)
		}
		return fields
	}
}

func newScope(names ...string) *Scope {
	return &Scope{names: names, env: sync.OnceValues(func() (*cel.Env, error) {
		options := []cel.EnvOption{cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings()}
		for _, name := range names {
			options = append(options, cel.Variable(name, cel.DynType))
		}
		return cel.NewEnv(options...)
	})}
}

// Check reports why source is not an expression of this scope.
func (s *Scope) Check(source string) error {
	_, err := s.compile(source)
	return err
}

// CheckCondition is Check for an expression that must be true or false.
func (s *Scope) CheckCondition(source string) error {
	c, err := s.compile(source)
	if err == nil && c.output != cel.BoolType && c.output != cel.DynType {
		return fmt.Errorf("the expression gives %s, not true or false", c.output)
	}
	return err
}

// Holds evaluates a condition. One that reads something that does not exist is false.
func (s *Scope) Holds(source string, vars Vars) (bool, error) {
	value, err := s.Value(source, vars)
	if err != nil {
		return false, err
	}
	holds, ok := value.(types.Bool)
	if !ok {
		return false, fmt.Errorf("%s gives %s, not true or false", source, value.Type().TypeName())
	}
	return bool(holds), nil
}

// Value evaluates an expression. One that reads something that does not exist is false.
func (s *Scope) Value(source string, vars Vars) (ref.Val, error) {
	c, err := s.compile(source)
	if err != nil {
		return nil, err
	}
	value, _, err := c.program.Eval(map[string]any(vars))
	switch {
	case err == nil:
		return value, nil
	case isAbsence(err):
		return types.False, nil
	default:
		return nil, fmt.Errorf("%s: %w", source, err)
	}
}

type compiled struct {
	ast     *cel.Ast
	program cel.Program
	output  *cel.Type
}

func (s *Scope) compile(source string) (*compiled, error) {
	if c, ok := s.programs.Load(source); ok {
		return c.(*compiled), nil //nolint:forcetypeassert // nothing else is stored
	}
	env, err := s.env()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		message, _, _ := strings.Cut(issues.Errors()[0].Message, " (in container")
		if strings.HasPrefix(message, "undeclared reference") {
			message += "; the variables here are " + strings.Join(s.names, ", ")
		}
		return nil, errors.New(message)
	}
	if err := checkMembers(ast); err != nil {
		return nil, err
	}
	program, err := env.Program(ast, cel.CostLimit(costLimit))
	if err != nil {
		return nil, err
	}
	c := &compiled{ast: ast, program: program, output: ast.OutputType()}
	s.programs.Store(source, c)
	return c, nil
}

// isAbsence goes by the text because cel-go does not export these errors.
func isAbsence(err error) bool {
	return strings.HasPrefix(err.Error(), "no such key") || strings.HasPrefix(err.Error(), "index out of bounds")
}
