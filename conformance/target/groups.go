package target

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/sizefield"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/suggest"
	"github.com/seatrial/seatrial/internal/yamlfile"
	"github.com/seatrial/seatrial/scenarios"
	"github.com/seatrial/seatrial/sim/trace"
)

// checkGroups checks what needs no manifest, and fills in the budgets and the feature that follow from the groups.
func (t *Target) checkGroups(root yamlfile.Node) {
	switch given := root.Key("replicas") != root; {
	case given && len(t.Groups) > 0:
		root.Key("replicas").Errorf("replicas is short for one group; with groups, each has its own replicas")
	case t.Replicas == "" && len(t.Groups) == 0 &&
		(given && root.Key("replicas").Sound() || !given && root.KeysAreSound()):
		root.Key("replicas").Errorf(`the file needs "replicas", the path of the resource's size, or "groups"`)
	}
	checkIfGiven(t.Replicas, fieldpath.Check, root.Key("replicas"))
	for i, g := range t.Groups {
		at := root.Key("groups").Item(i)
		if !at.Sound() {
			continue
		}
		at.Key("replicas").Check(fieldpath.Check(g.Replicas))
		for _, earlier := range t.Groups[:i] {
			switch {
			case earlier.Name == g.Name:
				at.Key("name").Errorf("there is a group called %.60q already", g.Name)
			case len(earlier.Selector)+len(g.Selector) == 0:
				at.Errorf("the groups %s and %s both lack a selector, so their pods cannot be told apart", earlier.Name, g.Name)
			case len(earlier.Selector) > 0 && includes(g.Selector, earlier.Selector):
				at.Key("selector").Errorf("every pod that this selects falls in the group %s, which comes first", earlier.Name)
			}
		}
		if n, constant := g.Constant(); constant && n < 0 {
			at.Key("replicas").Errorf("a size must be 0 or more, not %d", n)
		}
		if i == 0 && !g.Scales() {
			at.Errorf("scenarios scale the first group, so put one first that scales")
		}
	}
	t.deriveBudgets(root.Key("budget") != root)
	if t.FindGroup(scenarios.SecondGroup) > 0 && !t.Has(scenarios.Groups) {
		t.Features = append(t.Features, scenarios.Groups)
	}
}

func includes(all, some map[string]string) bool {
	for key, value := range some {
		if have, ok := all[key]; !ok || have != value {
			return false
		}
	}
	return true
}

// deriveBudgets makes room for a group's own budget, unless the target bounds all groups together.
func (t *Target) deriveBudgets(bounded bool) {
	each := t.Budget
	t.BudgetIsDefault = !bounded && !slices.ContainsFunc(t.Groups, func(g contract.Group) bool { return g.Budget != nil })
	for i := range t.Groups {
		if g := &t.Groups[i]; g.Budget == nil {
			g.Budget = new(each)
		} else if !bounded {
			t.Budget = max(t.Budget, *g.Budget)
		}
	}
}

// SizeHolder returns the manifest that has a group's size; nil if the target has none such.
func (t *Target) SizeHolder(g contract.Group) trace.Object {
	if g.Object == nil {
		return t.Manifests.Resource
	}
	kind := schema.FromAPIVersionAndKind(g.Object.APIVersion, g.Object.Kind)
	for _, obj := range t.Manifests.Namespaced {
		if kube.KindOf(obj) == kind && obj.GetName() == g.Object.Name {
			return obj
		}
	}
	return nil
}

// checkSizes holds each size to its manifest and its CRD, and reads its initial value.
func (t *Target) checkSizes(root yamlfile.Node) {
	if at := root.Key("replicas"); t.Replicas != "" && at.Sound() {
		t.checkSize(contract.Group{Replicas: t.Replicas}, at)
	}
	for i := range t.Groups {
		g, at := &t.Groups[i], root.Key("groups").Item(i)
		if n, constant := g.Constant(); constant || !at.Sound() {
			g.Initial = n
			continue
		}
		if t.SizeHolder(*g) == nil {
			at.Key("object").Errorf("install has no %s called %.60q", g.Object.Kind, g.Object.Name)
			continue
		}
		fields := t.checkSize(*g, at.Key("replicas"))
		if g.Initial = sizefield.Read(fields, g.Replicas); i > 0 && at.Sound() && fieldpath.Get(fields, g.Replicas) == nil {
			at.Key("replicas").Errorf("%s has no %s; give it a value there", kube.RefOf(t.SizeHolder(*g)), g.Replicas)
		}
	}
}

// checkSize returns the fields of the manifest that has the size.
func (t *Target) checkSize(g contract.Group, at yamlfile.Node) map[string]any {
	holder := t.SizeHolder(g)
	given, _ := kube.Fields(kube.Copy[kube.Object](holder)) // it came from JSON
	scratch, _ := kube.Fields(kube.Copy[kube.Object](holder))
	known := schemaOf(kube.KindOf(holder), t.Manifests.ClusterWide)
	if _, isList := fieldpath.Get(given, g.Replicas).([]any); isList {
		at.Check(sizefield.Write(scratch, given, g.Replicas, 1))
	} else {
		at.Check(known.canSet(scratch, g.Replicas, "integer"))
	}
	return given
}

// canRemoveGroup reports whether a group can be taken out of the spec by itself.
func (t *Target) canRemoveGroup(name string) bool {
	i := t.FindGroup(name)
	return i > 0 && t.Groups[i].Scales() && (t.Groups[i].Object != nil || sizefield.Entry(t.Groups[i].Replicas) != "")
}

// CheckGroup reports why a step cannot be played on the group that it names.
func (t *Target) CheckGroup(step scenarios.Step) error {
	traits := step.Traits()
	switch i := t.FindGroup(traits.Group); {
	case step.CreateNeighbour != nil && !t.CanHaveNeighbour():
		return errors.New("a second resource cannot share the objects that hold the first one's sizes")
	case i < 0:
		var names []string
		for _, g := range t.Groups {
			names = append(names, g.Name)
		}
		return fmt.Errorf("the target has no such group: %w", suggest.Unknown("group", traits.Group, names))
	case step.Resizes() && !t.AllGroups()[i].Scales():
		return fmt.Errorf("the group %s does not scale", traits.Group)
	case step.RemoveGroup != "" && !t.canRemoveGroup(traits.Group):
		return fmt.Errorf("only a later group can be removed whose size is in an item that a key picks, "+
			"in a mapping of its own, or in another object; %s is not", traits.Group)
	}
	return t.checkAllowed(step)
}
