package scenarios

import (
	"regexp"
	"slices"
	"time"

	"github.com/seatrial/seatrial/internal/expr"
	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/internal/yamlfile"
)

// The limits are far above real use; they turn a slip of the finger into an error and not a hang.
const (
	maxSteps   = 1000
	maxMembers = 500
)

// check records what is wrong with a scenario beyond its shape.
func check(s *Scenario, root yamlfile.Node) {
	steps := root.Key("steps")
	wellFormed := steps != root && steps.Sound()
	root.CheckName(s.Name)
	for i, feature := range s.Needs {
		if at := root.Key("needs").Item(i); at.Sound() {
			at.Check(feature.Check())
		}
	}
	if len(s.Steps) > maxSteps {
		steps.Errorf("%d steps are more than the limit of %d", len(s.Steps), maxSteps)
		return
	}
	for i, step := range s.Steps {
		checkStep(step, steps.Item(i))
	}
	// A step that could not be read would make its neighbours look wrong.
	if wellFormed {
		checkOrder(s.Steps, steps)
		if _, err := s.Baseline(); s.Compare && err != nil {
			root.Key("compare").Errorf("there can be no undisturbed run to compare with: %v", err)
		}
	}
}

var resourceName = regexp.MustCompile(`^([a-z][-a-z0-9.]*(/[a-z]+)?)?$`)

func checkStep(step Step, at yamlfile.Node) {
	t := step.Traits()
	if t.Size != nil && *t.Size > maxMembers {
		at.Errorf("%d members are more than the limit of %d", *t.Size, maxMembers)
	}
	if !resourceName.MatchString(t.Resource) {
		at.Errorf("resource %q must be a plural in lower case, such as statefulsets or pods/status", t.Resource)
	}
	if t.Group != "" && t.Class != SpecChange && t.Member == nil && step.Await == nil {
		at.Errorf("group needs a member beside it, as in {group: %.60s, member: 0}", t.Group)
	}
	switch {
	case step.Expect != "":
		at.Check(expr.Scenario.CheckCondition(step.Expect))
	case string(step.Patch) == "{}" && at.Sound():
		at.Errorf("the patch is empty, so it would change nothing")
	case step.Apply != nil && at.Sound():
		if obj, err := kube.Decode(step.Apply); err == nil && obj.GetName() == "" {
			at.Errorf("the object has no metadata.name")
		} else {
			at.Check(err)
		}
	case step.Await != nil && at.Sound():
		checkAwait(*step.Await, at)
	case step.Wait != "" && step.Wait != WaitQuiet && step.Wait != WaitStatus && step.Wait != WaitLong:
		if d, err := time.ParseDuration(step.Wait); err != nil || d <= 0 || d > yamlfile.MaxDuration {
			at.Errorf("wait must be quiet, status, long, or a duration of up to 24h with its unit, such as 30s; not %q",
				step.Wait)
		}
	case step.Drain != nil:
		step.Drain.check(at)
	case step.APIError != nil:
		if code := step.APIError.Code; code != 0 && (code < 400 || code > 599) {
			at.Errorf("code %d is not an error; it must be from 400 to 599", code)
		}
		if step.APIError.Applied && slices.Contains([]string{"get", "list", "watch"}, step.APIError.Verb) {
			at.Errorf("applied is for writes, so it never matches %s", step.APIError.Verb)
		}
	case step.Remote != nil && step.Remote.Is == "gone" && step.Remote.For != 0:
		at.Errorf("a remote cluster that is gone does not come back; leave out \"for\"")
	}
}

func checkAwait(a Await, at yamlfile.Node) {
	switch {
	case a.Condition != "" && a == Await{Condition: a.Condition}:
		at.Check(expr.Scenario.CheckCondition(a.Condition))
	case a.Remote != "" && a == Await{Remote: a.Remote}:
	case a.Writes > 0 && a == Await{Writes: a.Writes}:
	case a.Member != nil && a.Is != "" && a == Await{Group: a.Group, Member: a.Member, Is: a.Is}:
	default:
		at.Errorf("await needs {member: N, is: STATE}, {remote: STATE}, {writes: N} or a CEL condition")
	}
}

// checkOrder records the steps that cannot work where they stand.
func checkOrder(steps []Step, list yamlfile.Node) {
	var exists, created, going, neighbour, upgraded bool
	versions := []string{"first"}
	for i, step := range steps {
		at := list.Item(i)
		switch {
		case step.ChangesSpec() && step.Create == nil && !exists:
			at.Errorf("%s needs the resource; put a create before it", step.Name())
		case step.Create != nil && exists:
			at.Errorf("the resource exists already; use scale to change its size")
		case step.Create != nil && going:
			at.Errorf("the deleted resource may still be there; put a settle before this create")
		case step.Create != nil:
			exists, created, versions = true, true, []string{"first"}
		case step.Delete != "":
			exists, going = false, true
		case step.CreateNeighbour != nil && neighbour:
			at.Errorf("there is a neighbour already")
		case step.CreateNeighbour != nil:
			neighbour = true
		case step.Settle != nil && step.Settle.Of != "" && !neighbour:
			at.Errorf("there is no neighbour yet; put a create-neighbour before this")
		case step.UpgradeOperator != nil && upgraded:
			at.Errorf("the operator has been upgraded already")
		case step.UpgradeOperator != nil:
			upgraded = true
		case step.Settles():
			going = false
		case step.Upgrade == "previous" && len(versions) == 1:
			at.Errorf("there is no previous version yet")
		case step.Upgrade == "previous":
			versions = versions[:len(versions)-1]
		case step.Upgrade != "":
			versions = append(versions, step.Upgrade)
		}
	}
	if !created {
		list.Errorf("the scenario never creates the resource; start with a step such as \"create: 3\"")
	}
	if exists && (Step{Upgrade: versions[len(versions)-1]}).Breaks() {
		list.Item(
			len(steps) - 1).Errorf("the scenario ends on the broken version, so it can never settle; add \"upgrade: previous\"")
	}
}
