// Package expr evaluates the CEL expressions of scenario and target files.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/seatrial/seatrial/internal/kube"
)

// A Scope is a set of variables that expressions may name.
type Scope struct {
	names []string
	// item is the shape of each of its members.
	item     shape
	env      func() (*cel.Env, error)
	programs sync.Map
}

// The scopes of the two file formats.
var (
	// Resource is for a target's ready and facts.
	Resource = newScope(nil, "resource", "statefulSet", "wanted")
	// Member is for what a member waits for.
	Member = newScope(nil, "object")
	// Sidecar is for what a member writes to its object, and for its readiness.
	Sidecar = newScope(replying, knownToMember()...)
	// Heartbeat is Sidecar with the time.
	Heartbeat = newScope(replying, knownToMember("now")...)
	// Reply is for what a member says and does when it is called.
	Reply = newScope(replying, knownToMember("request")...)
	// Scenario is for await and expect.
	Scenario = newScope(listed, "members", "wanted", "facts", "resource", "objects")
	// Invariant is for a target's own invariants.
	Invariant = newScope(listed, "members", "wanted", "facts", "resource", "statefulSet", "objects")
)

func knownToMember(more ...string) []string {
	return append([]string{"member", "members", "object", "pod", "resource", "objects", "settings"}, more...)
}

// Vars are the values of a scope's variables.
type Vars map[string]any

// Object is obj as a variable: converted only if it is used, and null if it does not exist.
func Object(obj kube.Object) any { return Lazy(func() kube.Object { return obj }) }

// Lazy is Object for one that is also looked up only if it is used.
func Lazy(get func() kube.Object) any {
	return func() any {
		obj := get()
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

func newScope(item shape, names ...string) *Scope {
	return &Scope{names: names, item: item, env: sync.OnceValues(func() (*cel.Env, error) {
		options := []cel.EnvOption{cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), cel.EnableMacroCallTracking(),
			cel.ParserRecursionLimit(maxDepth)}
		options = append(options, library()...)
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
	holds, _, err := s.Decide(source, vars)
	return holds, err
}

// Decide is Holds, and also says whether all that the condition read exists.
func (s *Scope) Decide(source string, vars Vars) (holds, known bool, err error) {
	value, err := s.evaluate(source, vars)
	if err != nil {
		return false, false, unlessAbsence(err)
	}
	result, ok := value.(types.Bool)
	if !ok {
		return false, false, fmt.Errorf("%s gives %s, not true or false", source, value.Type().TypeName())
	}
	return bool(result), true, nil
}

// Value evaluates an expression. One that reads something that does not exist is false.
func (s *Scope) Value(source string, vars Vars) (ref.Val, error) {
	value, err := s.evaluate(source, vars)
	if err != nil {
		return types.False, unlessAbsence(err)
	}
	return value, nil
}

// JSON evaluates an expression to what encoding/json takes. Reading something that does not exist is an error.
func (s *Scope) JSON(source string, vars Vars) (any, error) {
	value, err := s.evaluate(source, vars)
	if err != nil {
		return nil, err
	}
	return toNative(source, value)
}

func (s *Scope) evaluate(source string, vars Vars) (ref.Val, error) {
	c, err := s.compile(source)
	if err != nil {
		return nil, err
	}
	value, _, err := c.program.Eval(map[string]any(vars))
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped {
		return nil, fmt.Errorf("%.200s: the expression takes more steps than the cost limit of %d", source, maxCost)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return value, nil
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
	if length := utf8.RuneCountInString(source); length > maxLength {
		return nil, fmt.Errorf("the expression has %d characters, more than the limit of %d", length, maxLength)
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
		if strings.Contains(message, "recursion") {
			message = fmt.Sprintf("the expression is nested deeper than the limit of %d levels", maxDepth)
		}
		return nil, errors.New(message)
	}
	if err := s.checkMembers(ast); err != nil {
		return nil, err
	}
	program, err := env.Program(ast, cel.CostLimit(maxCost), cel.CostTracking(growth{}))
	if err != nil {
		return nil, err
	}
	c := &compiled{ast: ast, program: program, output: ast.OutputType()}
	s.programs.Store(source, c)
	return c, nil
}

// unlessAbsence goes by the text because cel-go does not export these errors.
func unlessAbsence(err error) error {
	if cause := errors.Unwrap(err); cause != nil &&
		(strings.HasPrefix(cause.Error(), "no such key") || strings.HasPrefix(cause.Error(), "index out of bounds")) {
		return nil
	}
	return err
}
