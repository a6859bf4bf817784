package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"

	"github.com/seatrial/seatrial/fakes/member"
	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// checkObjects checks the objects that members read and write besides their own.
func (t memberChecker) checkObjects(objects yamlfile.Node) {
	for _, name := range slices.Sorted(maps.Keys(t.Members.Objects)) {
		at, object := objects.Key(name), t.Members.Objects[name]
		switch {
		case name == member.PodName || name == member.ResourceName:
			at.Errorf("members know their %s already, so choose another name", name)
		case !identifier.MatchString(name):
			at.Errorf("%q must be a name that CEL can read, of letters, digits and underscores", name)
		case at.Sound():
			at.Check(isServed(object.GroupVersionKind(), "install", t.Manifests.ClusterWide))
			checkPlaceholders(object.Name, at.Key("name"))
		}
	}
}

func (t memberChecker) checkTrigger(trigger member.Trigger, at yamlfile.Node) {
	checkIfGiven(trigger.When, t.validCondition(expr.Sidecar), at.Key("when"))
	t.checkAction(trigger.Action, t.validIn(expr.Sidecar), at)
	switch {
	case !at.Sound():
	case trigger.Patch == nil && trigger.Does == "":
		at.Errorf(`a trigger needs "patch", "does", or both`)
	case trigger.Does != "" && trigger.When == "":
		at.Errorf(`a trigger with "does" needs "when"`)
	case trigger.Does == member.Start:
		at.Key("does").Errorf("only a call can start a member; see joinWhen and readyWhen")
	case trigger.On != "":
		at.Key("on").Errorf("each member runs a trigger for itself, so test member in when, and leave on out")
	}
	t.checkWrite(trigger.Object, trigger.Patch, expr.Sidecar, at)
}

// checkWrite checks the keys object and patch of a trigger or a heartbeat.
func (t memberChecker) checkWrite(object string, patch json.RawMessage, scope *expr.Scope, at yamlfile.Node) {
	known, err := t.schemaNamed(object)
	at.Key("object").Check(err)
	if patch != nil && object == "" && t.Members.Object == nil {
		at.Errorf(`the patch needs "object", such as pod or resource, since members have no object of their own`)
	}
	if patch == nil && object != "" && at.Sound() {
		at.Key("object").Errorf(`object says what a patch is for, so the trigger needs "patch"`)
	}
	at.Key("patch").Check(expr.CheckHoles(patch, t.validIn(scope)))
	known.checkPatch(patch, at.Key("patch"))
}

// schemaNamed is the schema of an object that members know by name, or of their own for no name.
func (t memberChecker) schemaNamed(name string) (openAPI, error) {
	m, installed := t.Members, t.Manifests.ClusterWide
	related, declared := m.Objects[name]
	switch {
	case name == "" && m.Object != nil:
		return schemaOf(m.Object.Of("", "").Kind, installed), nil
	case name == member.ResourceName && t.Manifests.Resource != nil:
		return schemaOf(kube.KindOf(t.Manifests.Resource), installed), nil
	case declared:
		return schemaOf(related.GroupVersionKind(), installed), nil
	case name == "", name == member.PodName, name == member.ResourceName:
		return nil, nil
	}
	return nil, suggest.Unknown("object", name,
		append([]string{member.PodName, member.ResourceName}, slices.Sorted(maps.Keys(m.Objects))...))
}

func (t memberChecker) validCondition(scope *expr.Scope) func(source string) error {
	return func(source string) error { return cmp.Or(scope.CheckCondition(source), t.validIn(scope)(source)) }
}

// validIn checks an expression of the members', and compares the fields that it reads with their objects' CRDs.
func (t memberChecker) validIn(scope *expr.Scope) func(source string) error {
	return func(source string) error {
		own, _ := t.schemaNamed("")
		resource, _ := t.schemaNamed(member.ResourceName)
		errs := []error{scope.Check(source), own.hasAll(scope.Paths(source, "object")),
			resource.hasAll(scope.Paths(source, "resource"))}
		for _, name := range scope.Selects(source, "objects") {
			if _, declared := t.Members.Objects[name]; !declared {
				return errors.New("members.objects has no entry " + name)
			}
		}
		for _, path := range scope.Paths(source, "objects") {
			known, _ := t.schemaNamed(path[0])
			errs = append(errs, known.hasAll([][]string{path[1:]}))
		}
		return errors.Join(errs...)
	}
}
