package contract

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/scenarios"
)

// Group is the members that one size counts, such as a pool or a rack.
type Group struct {
	Name string `json:"name" file:"required"`
	// Replicas is the path of the group's size, or of a list with an item for each member.
	// A number stands for a size that no field has.
	Replicas string `json:"replicas" file:"required"`
	// Object is the object under install that has that path. The default is the resource.
	Object *SizeObject `json:"object,omitempty"`
	// Selector picks the group's pods by their labels. One group may have none, and gets the remaining members.
	Selector map[string]string `json:"selector,omitempty"`
	// Budget is how many of its members the operator may have unavailable at once.
	Budget *int `json:"budget,omitempty"`
	// Fixed says that the group does not scale, so no scenario changes its size.
	Fixed bool `json:"fixed,omitempty"`
	// Stateless says that the group's members are not part of the database, so they need not leave it.
	Stateless bool `json:"stateless,omitempty"`
	// Initial is the group's size in the target's own files.
	Initial int `json:"initial,omitempty" file:"-"`
}

// SizeObject names an object in the run's namespace.
type SizeObject struct {
	APIVersion string `json:"apiVersion" file:"required"`
	Kind       string `json:"kind" file:"required"`
	Name       string `json:"name" file:"required"`
}

// Constant returns the size of a group whose Replicas is a number.
func (g Group) Constant() (size int, ok bool) {
	size, err := strconv.Atoi(g.Replicas)
	return size, err == nil
}

// Scales reports whether a scenario may change the group's size.
func (g Group) Scales() bool {
	_, constant := g.Constant()
	return !g.Fixed && !constant
}

// AllGroups returns Groups, or the one group with no name for which Replicas is short.
func (c *Contract) AllGroups() []Group {
	if len(c.Groups) == 0 {
		return []Group{{Replicas: c.Replicas}}
	}
	return c.Groups
}

// FindGroup returns the position in AllGroups of the group that a scenario names; -1 if there is none.
func (c *Contract) FindGroup(name string) int {
	for i, g := range c.AllGroups() {
		if name == "" || name == g.Name || name == scenarios.SecondGroup && i > 0 && g.Scales() {
			return i
		}
	}
	return -1
}

// GroupOf returns the position in AllGroups of the group that a pod with those labels falls in; -1 if there is none.
func (c *Contract) GroupOf(podLabels map[string]string) int {
	if !c.Members.Selects(podLabels) {
		return -1
	}
	picks := func(g Group) bool {
		return len(g.Selector) > 0 && labels.SelectorFromValidatedSet(g.Selector).Matches(labels.Set(podLabels))
	}
	if i := slices.IndexFunc(c.Groups, picks); i >= 0 {
		return i
	}
	return slices.IndexFunc(c.AllGroups(), func(g Group) bool { return len(g.Selector) == 0 })
}

// CanHaveNeighbour reports whether a second resource would have sizes of its own.
func (c *Contract) CanHaveNeighbour() bool {
	return !slices.ContainsFunc(c.Groups, func(g Group) bool { return g.Object != nil })
}

// shrinksGroup reports whether a scenario asks a group that it names for fewer members than that has.
func (c *Contract) shrinksGroup(s *scenarios.Scenario) bool {
	var sizes []int
	for _, step := range s.Steps {
		t := step.Traits()
		if step.Create != nil {
			sizes = nil
			for _, g := range c.AllGroups() {
				sizes = append(sizes, g.Initial)
			}
		}
		i := c.FindGroup(t.Group)
		if t.Class != scenarios.SpecChange || i < 0 || i >= len(sizes) {
			continue
		}
		switch {
		case t.Size == nil:
			sizes[i] += t.Growth
		case t.Group != "" && *t.Size < sizes[i]:
			return true
		default:
			sizes[i] = *t.Size
		}
	}
	return false
}
