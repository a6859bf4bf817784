package live

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"pgregory.net/rapid"

	"github.com/seatrial/seatrial/internal/kube"
)

func TestDifferenceIsAHistoryThatEndsAtTheList(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state, revision := map[string]kube.Object{}, 1
		write := func() {
			for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 10).Draw(t, "names") {
				revision++
				meta := metav1.ObjectMeta{Name: name, UID: types.UID(strconv.Itoa(revision)),
					ResourceVersion: strconv.Itoa(revision)}
				if present := state[name]; present != nil {
					if rapid.Bool().Draw(t, "delete") {
						delete(state, name)
						continue
					}
					meta.UID = present.GetUID()
				}
				state[name] = &corev1.Pod{ObjectMeta: meta}
			}
		}
		write()
		replayed, known, last := maps.Clone(state), map[types.UID]kube.Object{}, uint64(revision)
		for _, obj := range state {
			known[obj.GetUID()] = obj
		}
		write()

		for _, change := range difference(known, slices.Collect(maps.Values(state)), strconv.Itoa(revision)) {
			obj, before := change.Object, replayed[change.Object.GetName()]
			if (before == nil) != (change.Type == watch.Added) ||
				before != nil && (before.GetUID() != obj.GetUID() || before == obj) {
				t.Fatalf("%s %v cannot follow %v", change.Type, obj, before)
			}
			if kube.Revision(obj) < last {
				t.Fatalf("%s %v comes after revision %d", change.Type, obj, last)
			}
			last, replayed[obj.GetName()] = kube.Revision(obj), obj
			if change.Type == watch.Deleted {
				delete(replayed, obj.GetName())
			}
		}
		if !maps.Equal(replayed, state) {
			t.Fatalf("the changes lead to %v, not to %v", replayed, state)
		}
	})
}
