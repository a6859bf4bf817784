package runner

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/seatrial/seatrial/conformance/internal/fieldpath"
	"github.com/seatrial/seatrial/conformance/internal/model"
	"github.com/seatrial/seatrial/conformance/internal/sizefield"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/scenarios"
)

// groupOf returns the group that a step names. A scenario that names an unknown one has been skipped.
func (e *editor) groupOf(step scenarios.Step) *model.Group {
	s := e.loop.State
	return s.Members.Groups[s.Contract.FindGroup(step.Traits().Group)]
}

func (e *editor) scale(step scenarios.Step) error { return e.resize(e.groupOf(step), step.Scale.To) }

func (e *editor) stepGroup(step scenarios.Step) error {
	g := e.groupOf(step)
	return e.resize(g, max(0, g.Desired.Size()+step.Traits().Growth))
}

func (e *editor) addGroup(step scenarios.Step) error {
	g := e.groupOf(step)
	return e.resize(g, g.Initial)
}

// resize also brings back a group that has been removed.
func (e *editor) resize(g *model.Group, size int) error {
	ref := g.Desired.Holder()
	given, err := e.sizeHolder(g)
	if err != nil {
		return err
	}
	write := func(fields map[string]any) error { return sizefield.Write(fields, given.Object, g.Replicas, size) }
	if g.Object != nil && e.loop.State.Objects.Main.Get(ref) == nil {
		holder := given.DeepCopy()
		if err := write(holder.Object); err != nil {
			return err
		}
		return e.createObject(holder)
	}
	patch, err := e.patchFor(ref, write)
	if err != nil {
		return err
	}
	return e.patchObject(ref, patch)
}

func (e *editor) removeGroup(step scenarios.Step) error {
	g := e.groupOf(step)
	ref := g.Desired.Holder()
	if g.Object != nil {
		holder := e.loop.State.Objects.Main.Get(ref)
		if holder == nil {
			return nil
		}
		_, err := e.admission.delete(holder, metav1.DeletePropagationBackground)
		return err
	}
	patch, err := e.patchFor(ref, func(fields map[string]any) error {
		fieldpath.Remove(fields, sizefield.Entry(g.Replicas))
		return nil
	})
	if err != nil {
		return err
	}
	return e.patchObject(ref, patch)
}

// sizeHolder is the object that has a group's size, as the target has it.
func (e *editor) sizeHolder(g *model.Group) (*unstructured.Unstructured, error) {
	holder := e.loop.Target.SizeHolder(g.Group)
	if holder == nil {
		return nil, fmt.Errorf("install has no %s", g.Desired.Holder())
	}
	return e.localized(holder)
}

// resetSizeObjects gives a new resource the sizes that lie in other objects.
func (e *editor) resetSizeObjects(first int) error {
	for i, g := range e.loop.State.Members.Groups {
		size := g.Initial
		if i == 0 {
			size = first
		}
		if _, constant := g.Constant(); g.Object != nil && !constant {
			if err := e.resize(g, size); err != nil {
				return err
			}
		}
	}
	return nil
}

// shrinks reports whether a merge patch of an object asks some group for fewer members.
func (e *editor) shrinks(ref kube.Ref, patch []byte) bool {
	var fields map[string]any
	// This decoder, unlike the standard one, gives whole numbers as int64.
	return utiljson.Unmarshal(patch, &fields) == nil &&
		slices.ContainsFunc(e.loop.State.Members.Groups, func(g *model.Group) bool {
			return g.Desired.Holder() == ref && fieldpath.Get(fields, g.Replicas) != nil &&
				sizefield.Read(fields, g.Replicas) < g.Desired.Size()
		})
}
