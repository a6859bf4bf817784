package trial

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/seatrial/seatrial/conformance/contract"
	"github.com/seatrial/seatrial/scenarios"
)

func (t *trial) findFeatures() {
	t.findShrinking()
	t.findSizes()
	t.findUpgrade()
	t.findRepairs()
}

// claiming observes with one more feature, so that a run which needs it is not skipped.
// If the run ends in trouble after calls with no answer, and empty answers cure that, the draft keeps those.
func (t *trial) claiming(feature scenarios.Feature, steps ...string) *sight {
	draft := clone(t.draft)
	draft.Seen.Features = append(slices.Clone(draft.Seen.Features), string(feature))
	endsWell := func(s *sight) bool {
		return s.endedAfter(len(steps)) && troubleIn(s.at(len(steps)-1).status()) == ""
	}
	s := t.observe(draft, steps...)
	if !endsWell(s) && noteCalls(draft, s, true) {
		if answered := t.observe(draft, steps...); endsWell(answered) {
			s, t.draft.Seen.Members = answered, draft.Seen.Members
		}
	}
	noteCalls(t.draft, s, false)
	return s
}

func (t *trial) claim(feature scenarios.Feature, finding string) {
	t.draft.Seen.Features = append(t.draft.Seen.Features, string(feature))
	t.say(finding + ": " + string(feature))
}

func (t *trial) findShrinking() {
	create, seen := fmt.Sprint("create: ", large), &t.draft.Seen
	s := t.claiming(scenarios.ScaleIn, create, fmt.Sprint("scale: ", small), "delete: background")
	full, shrunk, gone := s.at(0), s.at(1), s.at(2)
	switch says := refusalIn(full.status(), shrunk.status()); {
	case len(full.pods) == 0:
		t.miss("a cluster of %d could not be created, so its shrinking was not tried", large)
		return
	case s.wasRefused():
		seen.RefusesShrink = &contract.Refusal{By: contract.ByAdmission}
		shrunk, gone = full, t.observe(t.draft, create, "delete: background").at(1)
	case len(shrunk.pods) < len(full.pods):
		t.claim(scenarios.ScaleIn, "a smaller size removes members")
	case says != "":
		seen.RefusesShrink = &contract.Refusal{By: contract.InStatus, Says: says}
	default:
		t.miss("a smaller size removed no member; if the operator waits for one to leave, say how under members, " +
			"and claim scale-in and decommission")
	}
	if seen.RefusesShrink != nil {
		t.say("it turns down a smaller size")
	}
	if full.claims > 0 && len(s.rests) > 0 {
		fate := map[bool]string{true: contract.Delete, false: contract.Retain}
		seen.Volumes = &contract.Volumes{
			Scaled: fate[shrunk.claims < full.claims], Deleted: fate[gone.resource != nil && gone.claims < shrunk.claims],
		}
		t.say(fmt.Sprintf("volumes: %s when scaled away, %s when deleted", seen.Volumes.Scaled, seen.Volumes.Deleted))
	}
}

func (t *trial) findUpgrade() {
	sample := t.draft.Sample
	for _, path := range sample.Versions[:min(2, len(sample.Versions))] {
		current := textAt(t.growth.at(1).resource, path)
		if current == "" {
			current = versionOf(t.growth.counted()[0], path)
		}
		if current == "" {
			continue
		}
		t.draft.Seen.Upgrade = &contract.Upgrade{Path: path, Next: nextVersion(current)}
		s := t.claiming(scenarios.RollingUpdate, fmt.Sprint("create: ", small), "upgrade: next")
		isNew := func(pod *corev1.Pod) bool {
			return !slices.ContainsFunc(s.at(0).pods, func(old *corev1.Pod) bool { return old.UID == pod.UID })
		}
		// A scenario's upgrade must reach the members that the size counts, and not just some other part.
		if slices.ContainsFunc(slices.DeleteFunc(slices.Clone(s.at(1).pods), t.isOfOtherGroup), isNew) {
			t.claim(scenarios.RollingUpdate, "a new "+path+" replaces pods")
			return
		}
	}
	t.draft.Seen.Upgrade = nil
	t.miss("no change of a version was seen to replace a pod; set upgrade, and claim rolling-update")
}

func textAt(fields map[string]any, path string) string {
	var value any = fields
	for _, name := range strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' }) {
		if items, isList := value.([]any); isList && len(items) > 0 {
			value = items[0]
		} else {
			inner, _ := value.(map[string]any)
			value = inner[name]
		}
	}
	text, _ := value.(string)
	return text
}

var wholeImage = regexp.MustCompile(`(?i)image(name)?$`)

// versionOf is what a field that the sample leaves out would be: the members' image, or its tag.
func versionOf(member *corev1.Pod, path string) string {
	image := member.Spec.Containers[0].Image
	if image, _, _ = strings.Cut(image, "@"); wholeImage.MatchString(path) {
		return image
	}
	if i := strings.LastIndex(image, ":"); i >= 0 {
		return image[i+1:]
	}
	return ""
}

// release matches the numbers that open a tag.
var release = regexp.MustCompile(`^(\D*(?:\d+\.)*)(\d+)(.*)$`)

// nextVersion raises the last number of a version, so that an operator which parses it takes it for a patch.
func nextVersion(current string) string {
	current, _, _ = strings.Cut(current, "@")
	name, tag := "", current
	if i := strings.LastIndex(current, ":"); i > strings.LastIndex(current, "/") {
		name, tag = current[:i+1], current[i+1:]
	} else if strings.Contains(current, "/") {
		return current + ":next"
	}
	parts := release.FindStringSubmatch(tag)
	if parts == nil {
		return current + "-next"
	}
	n, _ := strconv.Atoi(parts[2])
	return name + parts[1] + strconv.Itoa(n+1) + parts[3]
}

func (t *trial) findRepairs() {
	if before := t.growth.at(0); len(before.services) == 0 || before.sets == 0 {
		return
	}
	s := t.claiming(scenarios.RepairsChildren, fmt.Sprint("create: ", small), "delete-children: {kind: Service}",
		"delete-children: {kind: StatefulSet}")
	switch services, sets := len(s.at(1).services) >= len(s.at(0).services), s.at(2).sets > 0; {
	case services && sets:
		t.claim(scenarios.RepairsChildren, "deleted children come back")
	case sets:
		t.miss("a deleted StatefulSet came back, and a deleted Service did not; if both should, claim repairs-children")
	}
}
