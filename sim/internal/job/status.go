package job

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/seatrial/seatrial/internal/kube"
)

// report returns the Job with its status brought up to date.
func (s State) report(active []*corev1.Pod, now time.Time) *batchv1.Job {
	job, stamp := s.Job.DeepCopy(), metav1.NewTime(now.Truncate(time.Second))
	status := &job.Status
	var ready, terminating int32
	for _, pod := range s.Pods {
		if kube.Terminating(pod) && !kube.PodFinished(pod) {
			terminating++
		} else if kube.PodReady(pod) && !kube.PodFinished(pod) {
			ready++
		}
	}
	status.Active, status.Ready, status.Terminating = int32(len(active)), &ready, &terminating
	// The status may count pods that were gone before this controller started.
	status.Succeeded, status.Failed = max(status.Succeeded, s.Tally.succeeded), max(status.Failed, s.Tally.failed)
	if isIndexed(job) && len(s.Tally.indexes) > 0 {
		status.CompletedIndexes = s.Tally.completedIndexes()
	}
	switch {
	case failing(job) || holds(job, batchv1.JobSuccessCriteriaMet) != nil:
	case ptr.Deref(job.Spec.Suspend, false):
		status.StartTime = nil // some API servers let it change only while the Job is suspended
		setCondition(status, batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", stamp)
	case holds(job, batchv1.JobSuspended) != nil:
		setCondition(status, batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", stamp)
		status.StartTime = &stamp
	case status.StartTime == nil:
		status.StartTime = &stamp
	default:
		decide(job, active, now, stamp)
	}
	// kube-apiserver refuses a final condition without its forerunner, or while a pod still runs.
	if len(active) > 0 || terminating > 0 {
		return job
	}
	if target := holds(job, batchv1.JobFailureTarget); target != nil {
		setCondition(status, batchv1.JobFailed, corev1.ConditionTrue, target.Reason, stamp)
	} else if met := holds(job, batchv1.JobSuccessCriteriaMet); met != nil {
		setCondition(status, batchv1.JobComplete, corev1.ConditionTrue, met.Reason, stamp)
		status.CompletionTime = &stamp
	}
	return job
}

// decide sets the condition that foretells the Job's end, once that is certain.
func decide(job *batchv1.Job, active []*corev1.Pod, now time.Time, stamp metav1.Time) {
	status, limit := &job.Status, ptr.Deref(job.Spec.BackoffLimit, 6)
	var restarts int32
	for _, pod := range active {
		// A pod's containers restart together here, so one of them speaks for all.
		var most int32
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			most = max(most, container.RestartCount)
		}
		restarts += most
	}
	deadline, hasDeadline := deadlineOf(job)
	switch completions := job.Spec.Completions; {
	case status.Failed > limit || restarts > 0 && restarts >= limit:
		setCondition(status, batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonBackoffLimitExceeded, stamp)
	case hasDeadline && !now.Before(deadline):
		setCondition(status, batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonDeadlineExceeded, stamp)
	case len(active) == 0 && status.Succeeded >= ptr.Deref(completions, 1):
		setCondition(status, batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, batchv1.JobReasonCompletionsReached, stamp)
	}
}

func deadlineOf(job *batchv1.Job) (time.Time, bool) {
	const forEver = 1 << 32 // anything longer would overflow a Duration
	seconds := ptr.Deref(job.Spec.ActiveDeadlineSeconds, forEver)
	if job.Status.StartTime == nil || seconds >= forEver {
		return time.Time{}, false
	}
	return job.Status.StartTime.Add(time.Duration(seconds) * time.Second), true
}

func failing(job *batchv1.Job) bool { return holds(job, batchv1.JobFailureTarget) != nil }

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
