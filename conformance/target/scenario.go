package target

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
)

// LoadScenario is scenarios.Load, and also refuses a field, change, fact or kind that the target and its CRDs lack.
// A misspelt one would otherwise test nothing, and pass. A scenario that needs a feature which the target does not
// claim is not checked against it, since it will be skipped.
func (t *Target) LoadScenario(file string) (*scenarios.Scenario, error) {
	data, err := yamlfile.Read(file, func() (fs.File, error) { return os.Open(file) }, yamlfile.MaxFile)
	if err != nil {
		return nil, err
	}
	return t.ParseScenario(file, data)
}

// ParseScenario is LoadScenario for a file that has been read.
func (t *Target) ParseScenario(file string, data []byte) (*scenarios.Scenario, error) {
	s, err := scenarios.Parse(file, data)
	if err != nil || len(t.Lacks(s)) > 0 {
		return s, err
	}
	root, err := yamlfile.ParseOne(file, data)
	if err != nil {
		return nil, err
	}
	for i, step := range s.Steps {
		stepChecker{t}.checkStep(step, root.Key("steps").Item(i).Key(step.Name()))
	}
	if err := root.Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// stepChecker records what a scenario's steps name and the target lacks.
type stepChecker struct{ *Target }

func (t stepChecker) checkStep(step scenarios.Step, at yamlfile.Node) {
	// The runner would move a size that is not allowed, which only the catalog's and the search's scenarios expect.
	if traits := step.Traits(); traits.Group != "" || t.Sizes != nil && traits.Size != nil && *traits.Size > 0 {
		at.Check(t.CheckGroup(step))
	}
	switch {
	case step.Change != "" && t.Changes[step.Change] == nil:
		at.Check(lacks("change", step.Change, t.Changes))
	case step.Patch != nil:
		t.resourceSchema().checkFields(at)
	case step.Expect != "":
		t.checkCondition(step.Expect, at)
	case step.Await != nil:
		t.checkCondition(step.Await.Condition, at)
	case step.DeleteChildren != nil:
		t.checkKind(step.DeleteChildren.Kind, at)
	case step.Field() != "":
		t.checkEdit(step, at)
	case step.Apply != nil:
		t.checkApplied(at)
	case step.DeleteObject != nil:
		t.checkKind(step.DeleteObject.Kind, at)
		t.checkOther(*step.DeleteObject, "delete", at)
	}
}

func (t stepChecker) checkCondition(source string, at yamlfile.Node) {
	for _, fact := range expr.Scenario.Selects(source, "facts") {
		if t.Facts[fact] == "" {
			at.Check(lacks("fact", fact, t.Facts))
		}
	}
	for _, kind := range expr.Scenario.Selects(source, "objects") {
		t.checkKind(kind, at)
	}
	at.Check(t.resourceSchema().hasAll(expr.Scenario.AllPaths(source, "resource")))
}

// checkEdit records a field that the API server would drop in silence. A value that it refuses is no mistake.
func (t stepChecker) checkEdit(step scenarios.Step, at yamlfile.Node) {
	if t.checkPath(step.Field(), at); step.Set != nil && at.Sound() {
		t.resourceSchema().checkNames(at.Key("value"), fieldpath.Names(step.Field()))
	}
}

func (s openAPI) checkNames(at yamlfile.Node, path []string) {
	field, err := s.field(path)
	if at.Check(err); field == nil {
		return
	}
	for _, key := range at.Keys() {
		s.checkNames(at.Key(key), append(slices.Clone(path), key))
	}
	for _, item := range at.Items() {
		s.checkNames(item, path)
	}
}

func (t stepChecker) checkApplied(at yamlfile.Node) {
	if strings.HasSuffix(at.Key("kind").Text(), "List") {
		at.Errorf("apply takes one object; give each item of the list a step")
		return
	}
	for _, obj := range objectsOf(at, t.Manifests.ClusterWide) {
		kind := kube.KindOf(obj)
		at.Check(isServed(kind, "install", t.Manifests.ClusterWide))
		if isClusterWide(kind.GroupKind(), t.Manifests.ClusterWide) {
			at.Errorf("%s is cluster-wide, and a run has only a namespace; put the object under install", kind.Kind)
		}
		t.checkOther(scenarios.Object{Kind: kind.Kind, Name: obj.GetName()}, "set or patch", at)
	}
}

// checkOther records an object that is the resource itself, for which there are other steps.
func (t stepChecker) checkOther(obj scenarios.Object, steps string, at yamlfile.Node) {
	if resource := t.Manifests.Resource; obj.Kind == kube.KindOf(resource).Kind && obj.Name == resource.GetName() {
		at.Errorf("%s %s is the resource itself; use %s", obj.Kind, obj.Name, steps)
	}
}

func (t stepChecker) checkKind(kind string, at yamlfile.Node) {
	if kinds := kindNames(t.Manifests.ClusterWide); !slices.Contains(kinds, kind) {
		at.Check(suggest.Unknown("kind", kind, kinds))
	}
}

// lacks is the error for a change or a fact that is not among the target's.
func lacks[V any](what, name string, known map[string]V) error {
	unknown := suggest.Unknown(what, name, slices.Sorted(maps.Keys(known)))
	return fmt.Errorf("the target has no %ss.%.60s: %w", what, name, unknown)
}
