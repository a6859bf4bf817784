package live

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/seatrial/seatrial/internal/kube"
)

// difference returns the changes, oldest first, that lead from known to the
// objects listed at version. The revision of a deletion is lost, so it gets the
// latest that is possible: the list's, or the one before its successor's.
func difference(known map[types.UID]kube.Object, listed []kube.Object, version string) []kube.Change {
	var updates, deletions []kube.Change
	gone := maps.Clone(known)
	successors := map[kube.Ref]kube.Object{}
	for _, obj := range listed {
		before, seen := known[obj.GetUID()]
		delete(gone, obj.GetUID())
		switch {
		case !seen:
			successors[kube.RefOf(obj)] = obj
			updates = append(updates, kube.Change{Type: watch.Added, Object: obj})
		case before.GetResourceVersion() != obj.GetResourceVersion():
			updates = append(updates, kube.Change{Type: watch.Modified, Object: obj})
		}
	}
	for _, uid := range slices.Sorted(maps.Keys(gone)) {
		last := kube.Copy(gone[uid])
		last.SetResourceVersion(version)
		if successor, ok := successors[kube.RefOf(last)]; ok {
			last.SetResourceVersion(strconv.FormatUint(kube.Revision(successor)-1, 10))
		}
		deletions = append(deletions, kube.Change{Type: watch.Deleted, Object: last})
	}
	changes := slices.Concat(updates, deletions)
	slices.SortStableFunc(changes, func(a, b kube.Change) int {
		return cmp.Compare(kube.Revision(a.Object), kube.Revision(b.Object))
	})
	return changes
}
