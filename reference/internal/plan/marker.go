package plan

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/reference/api"
)

// mark tells the members from that ordinal up, and any that were already told, to join and not to found.
func mark(set *appsv1.StatefulSet, from int32) {
	if earlier, marked := joiningFrom(set); marked {
		from = min(from, earlier)
	}
	metav1.SetMetaDataAnnotation(&set.ObjectMeta, api.JoinMarker, strconv.Itoa(int(from)))
}

// joiningFrom reads the marker of a StatefulSet that may not exist yet.
func joiningFrom(set *appsv1.StatefulSet) (int32, bool) {
	if set == nil {
		return 0, false
	}
	text, marked := set.Annotations[api.JoinMarker]
	from, _ := strconv.ParseUint(text, 10, 31) // a damaged marker covers everyone
	return int32(from), marked
}

// keepsMarker asks the new members themselves. The StatefulSet counts pods that
// have not joined as updated, and an old member that crashes as unavailable.
func keepsMarker(s *State, from int32) bool {
	for _, m := range s.Below(s.Size()) {
		if m.Ordinal >= from && (m.Phase() == "" || m.Phase() == api.Joining) {
			return true
		}
	}
	return false
}
