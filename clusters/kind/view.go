package kind

import (
	"slices"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/seatrial/seatrial/internal/kube"
)

// view is what the watch has shown of a run's namespace. Any goroutine may use it.
type view struct {
	noticer *noticer

	mu   sync.Mutex
	seen kube.Cache
}

func (v *view) apply(change kube.Change) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.seen.Apply(change)
}

func (v *view) anyStopped(pods ...*corev1.Pod) func() bool {
	return func() bool {
		return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !running(v.current(pod)) })
	}
}

// snapshot is the namespace at one moment.
type snapshot struct {
	objects []kube.Object
	byUID   map[types.UID]kube.Object
	// facts has the pods that the run has noticed.
	facts map[types.UID]podFacts
	// members are the pods that may be members: any that is not a Job's.
	members []*corev1.Pod
}

func (v *view) snapshot() snapshot {
	now := snapshot{facts: v.noticer.known(), byUID: map[types.UID]kube.Object{}}
	v.mu.Lock()
	defer v.mu.Unlock()
	now.objects = v.seen.All()
	for _, object := range now.objects {
		now.byUID[object.GetUID()] = object
		if pod, isPod := object.(*corev1.Pod); isPod && pod.Labels[batchv1.JobNameLabel] == "" {
			now.members = append(now.members, pod)
		}
	}
	return now
}

// current returns the newest state of a pod, or nil if it is gone.
func (v *view) current(pod *corev1.Pod) *corev1.Pod {
	v.mu.Lock()
	defer v.mu.Unlock()
	current, _ := v.seen.ByUID(pod.UID).(*corev1.Pod)
	return current
}

// get returns nil if the namespace has no such object.
func (n snapshot) get(kind schema.GroupVersionKind, name string) kube.Object {
	for _, object := range n.objects {
		if object.GetName() == name && kube.KindOf(object).GroupKind() == kind.GroupKind() {
			return object
		}
	}
	return nil
}
