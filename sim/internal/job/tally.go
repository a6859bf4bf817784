package job

import (
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/seatrial/seatrial/internal/kube"
)

// Tally counts the pods of a Job that have ended, and outlasts them. Kubernetes holds them with a finalizer instead.
type Tally struct {
	succeeded, failed int32
	// indexes are those of an indexed Job that have succeeded.
	indexes     sets.Set[int]
	lastFailure time.Time
	counted     sets.Set[types.UID]
}

// NewTally returns the tally of a Job whose pods have not ended.
func NewTally() *Tally { return &Tally{indexes: sets.New[int](), counted: sets.New[types.UID]()} }

// Count takes in the newest state of a pod. One that is deleted before it has succeeded has failed.
func (t *Tally) Count(pod *corev1.Pod, gone bool, now time.Time) {
	switch {
	case t.counted.Has(pod.UID):
		return
	case pod.Status.Phase == corev1.PodSucceeded:
		t.succeeded++
		if index, ok := indexOf(pod); ok {
			t.indexes.Insert(index)
		}
	case pod.Status.Phase == corev1.PodFailed || gone || kube.Terminating(pod):
		t.failed, t.lastFailure = t.failed+1, now
	default:
		return
	}
	t.counted.Insert(pod.UID)
}

// Excuse keeps a pod out of the count, because the Job itself no longer wants it.
func (t *Tally) Excuse(pod *corev1.Pod) { t.counted.Insert(pod.UID) }

// completedIndexes is in the form of a Job's status, such as "0-2,4".
func (t *Tally) completedIndexes() string {
	var runs []string
	for _, first := range sets.List(t.indexes) {
		if t.indexes.Has(first - 1) {
			continue
		}
		last := first
		for t.indexes.Has(last + 1) {
			last++
		}
		switch from, to := strconv.Itoa(first), strconv.Itoa(last); last - first {
		case 0:
			runs = append(runs, from)
		case 1:
			runs = append(runs, from, to)
		default:
			runs = append(runs, from+"-"+to)
		}
	}
	return strings.Join(runs, ",")
}

func indexOf(pod *corev1.Pod) (int, bool) {
	index, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	return index, err == nil
}
