// Package job completes Jobs. It makes no pods for them, so none can be taken for a member of a
// database, and nothing that a Job's command would have done is done.
package job

import (
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
	"github.com/seatrial/seatrial/sim/internal/control"
)

// State is all that one sync of a Job looks at.
type State struct {
	Job *batchv1.Job
	// Due is when the Job's work is over.
	Due time.Time
	// Broken says that one of the Job's images crashes at every start.
	Broken bool
}

// Plan returns the next write that a Job needs.
func Plan(s State, now time.Time) []control.Action {
	if kube.Terminating(s.Job) || ptr.Deref(s.Job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return nil
	}
	if end := ending(s.Job); end != nil {
		return expire(s.Job, end.LastTransitionTime.Time, now)
	}
	job, stamp := s.Job.DeepCopy(), metav1.NewTime(now.Truncate(time.Second))
	status := &job.Status
	status.Active, status.Ready, status.Terminating = 0, new(int32(0)), new(int32(0))
	switch {
	case ptr.Deref(job.Spec.Suspend, false):
		status.StartTime = nil // some API servers let it change only while the Job is suspended
		setCondition(status, batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", stamp)
	case holds(job, batchv1.JobSuspended) != nil:
		setCondition(status, batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", stamp)
		fallthrough
	case status.StartTime == nil:
		status.StartTime = &stamp
		fallthrough
	case now.Before(s.Due) || !works(job):
		status.Active = min(ptr.Deref(job.Spec.Parallelism, 1), completions(job))
	default:
		finish(job, s.Broken, stamp)
	}
	switch {
	case !equality.Semantic.DeepEqual(status, &s.Job.Status):
		return []control.Action{control.Update(job, "status")}
	case works(job):
		return []control.Action{control.Wait(s.Due)}
	}
	return nil
}

// works reports whether time brings the Job nearer to its end.
func works(job *batchv1.Job) bool {
	return !ptr.Deref(job.Spec.Suspend, false) && ptr.Deref(job.Spec.Parallelism, 1) > 0
}

func completions(job *batchv1.Job) int32 {
	return ptr.Deref(job.Spec.Completions, ptr.Deref(job.Spec.Parallelism, 1))
}

// finish sets each final condition after its forerunner, without which kube-apiserver refuses it.
func finish(job *batchv1.Job, broken bool, now metav1.Time) {
	status := &job.Status
	if broken {
		const maxFailures = 1 << 10 // the limit may be the largest int32
		status.Failed = min(ptr.Deref(job.Spec.BackoffLimit, 6), maxFailures) + 1
		setCondition(status, batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonBackoffLimitExceeded, now)
		setCondition(status, batchv1.JobFailed, corev1.ConditionTrue, batchv1.JobReasonBackoffLimitExceeded, now)
		return
	}
	status.Succeeded, status.CompletionTime = completions(job), &now
	if ptr.Deref(job.Spec.CompletionMode, "") == batchv1.IndexedCompletion && status.Succeeded > 0 {
		if status.CompletedIndexes = "0"; status.Succeeded > 1 {
			status.CompletedIndexes = fmt.Sprintf("0-%d", status.Succeeded-1)
		}
	}
	setCondition(status, batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, batchv1.JobReasonCompletionsReached, now)
	setCondition(status, batchv1.JobComplete, corev1.ConditionTrue, batchv1.JobReasonCompletionsReached, now)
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

// ending returns the condition that says that the Job is over, or nil.
func ending(job *batchv1.Job) *batchv1.JobCondition {
	if complete := holds(job, batchv1.JobComplete); complete != nil {
		return complete
	}
	return holds(job, batchv1.JobFailed)
}

func holds(job *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for i, condition := range job.Status.Conditions {
		if condition.Type == kind && condition.Status == corev1.ConditionTrue {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

func setCondition(
	status *batchv1.JobStatus, kind batchv1.JobConditionType, value corev1.ConditionStatus, reason string, now metav1.Time,
) {
	want := batchv1.JobCondition{Type: kind, Status: value, Reason: reason, LastProbeTime: now, LastTransitionTime: now}
	switch i := slices.IndexFunc(status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind }); {
	case i < 0:
		status.Conditions = append(status.Conditions, want)
	case status.Conditions[i].Status != value:
		status.Conditions[i] = want
	}
}
