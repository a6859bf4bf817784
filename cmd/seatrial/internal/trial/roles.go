package trial

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/seatrial/seatrial/cmd/seatrial/internal/scaffold"
	"github.com/seatrial/seatrial/sim/trace"
)

// The words that databases have for the two roles.
var (
	primaryWords = []string{"master", "primary", "leader"}
	replicaWords = []string{"replica", "standby", "secondary", "follower", "slave"}
)

// awaitedRoles finds a label that Services select by and no pod has, and whose values are roles.
func (r rest) awaitedRoles() (key string, values []string) {
	for _, service := range r.services {
		for _, k := range slices.Sorted(maps.Keys(service.Spec.Selector)) {
			value, others := service.Spec.Selector[k], maps.Clone(service.Spec.Selector)
			delete(others, k)
			lacksOnlyThat := func(pod *corev1.Pod) bool {
				return labels.SelectorFromSet(others).Matches(labels.Set(pod.Labels))
			}
			if (key == "" || key == k) && slices.Contains(slices.Concat(primaryWords, replicaWords), value) &&
				slices.ContainsFunc(r.pods, lacksOnlyThat) &&
				!slices.ContainsFunc(r.pods, func(pod *corev1.Pod) bool { return pod.Labels[k] != "" }) {
				key, values = k, append(values, value)
			}
		}
	}
	return key, values
}

// roleRemedies have members elect a primary and label their own pods, as a database's agent may.
func (t *trial) roleRemedies() (all []remedy) {
	key, selected := t.growth.at(0).awaitedRoles()
	// A role that no Service selects has one of the words that the code has.
	among := func(words []string) []string {
		if i := slices.IndexFunc(words, func(word string) bool { return slices.Contains(selected, word) }); i >= 0 {
			return words[i : i+1]
		}
		return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !t.draft.Code.Mentions(word) })
	}
	for _, primary := range among(primaryWords) {
		for _, replica := range among(replicaWords) {
			all = append(all, remedy{
				what:  fmt.Sprintf("it waits for members to label their pods with %s: %s or %s", key, primary, replica),
				opens: true,
				apply: func(d *scaffold.Draft, s *sight) bool {
					m := &d.Seen.Members
					m.RoleLabel, m.OperatorElects = &scaffold.RoleLabel{Key: key, Primary: primary, Replica: replica}, false
					return key != "" && s.stage() < settled && !s.givesRoles()
				},
			})
		}
	}
	return first(all)
}

// givesRoles reports whether a call of the operator's made a member the primary, or made it follow one.
func (s *sight) givesRoles() bool {
	return slices.ContainsFunc(s.calls, func(c trace.Call) bool {
		return slices.ContainsFunc(c.Effects, func(e trace.Effect) bool {
			return e.Does == trace.Promote || e.Does == trace.Detach || e.Does == trace.Follow
		})
	})
}

// findElector promises one primary only for an operator that chose one. Another may leave that to its members.
func (t *trial) findElector() {
	m := &t.draft.Seen.Members
	if m.OperatorElects = m.OperatorElects && t.growth.givesRoles(); m.OperatorElects {
		t.say("it chooses the primary")
	}
}
