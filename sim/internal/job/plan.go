// Package job runs the pods of Jobs, and ends each Job when enough of them have succeeded or too many have failed.
// It follows no failure or success policy, and nothing that a pod's command would have done is done.
package job

import (
	"maps"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

const (
	// burst bounds the creates of one sync, so that a huge Job does not hold up all other steps.
	burst = 100
	// longestBackOff is a multiple of the first.
	longestBackOff = 60
)

var kind = batchv1.SchemeGroupVersion.WithKind("Job")

// State is all that one sync of a Job looks at.
type State struct {
	Job *batchv1.Job
	// Pods are those of the Job that exist.
	Pods  []*corev1.Pod
	Tally *Tally
	// BackOff is the pause after the first failed pod. It doubles with each further one.
	BackOff time.Duration
}

// Plan returns the next writes that a Job needs.
func Plan(s State, now time.Time) []control.Action {
	if kube.Terminating(s.Job) || ptr.Deref(s.Job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return nil
	}
	if end := ending(s.Job); end != nil {
		return expire(s.Job, end.LastTransitionTime.Time, now)
	}
	active := slices.DeleteFunc(slices.Clone(s.Pods), func(pod *corev1.Pod) bool {
		return kube.PodFinished(pod) || kube.Terminating(pod)
	})
	job := s.report(active, now)
	if !equality.Semantic.DeepEqual(job.Status, s.Job.Status) {
		return []control.Action{control.Update(job, "status")}
	}
	var actions []control.Action
	wanted := wantedPods(job, len(active))
	for _, pod := range active[min(wanted, len(active)):] {
		actions = append(actions, control.Delete(pod, control.Exactly(pod)))
	}
	var timers []time.Time
	if deadline, ok := deadlineOf(job); ok && deadline.After(now) {
		timers = append(timers, deadline)
	}
	if retry := s.retryAt(); wanted > len(active) && now.Before(retry) {
		timers = append(timers, retry)
	} else if wanted > len(active) {
		actions = append(append(actions, control.Confirm(s.Job)), s.create(min(wanted-len(active), burst), active)...)
	}
	if len(timers) > 0 {
		actions = append(actions, control.Wait(slices.MinFunc(timers, time.Time.Compare)))
	}
	return actions
}

// wantedPods is how many pods should be active.
func wantedPods(job *batchv1.Job, active int) int {
	parallelism := int(ptr.Deref(job.Spec.Parallelism, 1))
	switch {
	case ptr.Deref(job.Spec.Suspend, false) || failing(job) || holds(job, batchv1.JobSuccessCriteriaMet) != nil:
		return 0
	case job.Spec.Completions != nil:
		return max(0, min(parallelism, int(*job.Spec.Completions-job.Status.Succeeded)))
	case job.Status.Succeeded > 0: // the first success says that no work is left
		return active
	}
	return parallelism
}

func (s State) retryAt() time.Time {
	factor := 1
	for n := int32(1); n < s.Tally.failed && factor < longestBackOff; n++ {
		factor *= 2
	}
	return s.Tally.lastFailure.Add(s.BackOff * time.Duration(min(factor, longestBackOff)))
}

func (s State) create(n int, active []*corev1.Pod) (actions []control.Action) {
	taken := sets.New[int]().Union(s.Tally.indexes)
	for _, pod := range active {
		if index, ok := indexOf(pod); ok {
			taken.Insert(index)
		}
	}
	for index := 0; len(actions) < n; index++ {
		if taken.Has(index) {
			continue
		}
		template := &s.Job.Spec.Template
		pod := &corev1.Pod{Spec: *template.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Job.Namespace, GenerateName: s.Job.Name + "-",
			Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations),
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(s.Job, kind)},
		}}
		if isIndexed(s.Job) {
			pod.GenerateName += strconv.Itoa(index) + "-"
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
			metav1.SetMetaDataLabel(&pod.ObjectMeta, batchv1.JobCompletionIndexAnnotation, strconv.Itoa(index))
		}
		actions = append(actions, control.Create(pod))
	}
	return actions
}

func isIndexed(job *batchv1.Job) bool {
	return ptr.Deref(job.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}

func expire(job *batchv1.Job, finished, now time.Time) []control.Action {
	if job.Spec.TTLSecondsAfterFinished == nil {
		return nil
	}
	if due := finished.Add(time.Duration(*job.Spec.TTLSecondsAfterFinished) * time.Second); now.Before(due) {
		return []control.Action{control.Wait(due)}
	}
	options := control.Exactly(job)
	options.PropagationPolicy = new(metav1.DeletePropagationForeground)
	return []control.Action{control.Delete(job, options)}
}
