package builtin

import (
	"maps"
	"math"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func jobs(minor int) []*kind.Kind {
	job, cron := describe(batchv1.SchemeGroupVersion, "Job"), describe(batchv1.SchemeGroupVersion, "CronJob", "cj")
	job.Categories, job.CountsGenerations, job.Orphans = inAll, true, true
	cron.Categories, cron.CountsGenerations = inAll, true
	return []*kind.Kind{
		rules[*batchv1.Job]{
			defaults: defaultJob, prepare: selectJobPods,
			validate: func(c check, job, old *batchv1.Job) { validateJob(c, job, old, minor) },
			fields: map[string]func(*batchv1.Job) string{
				"status.successful": func(j *batchv1.Job) string { return strconv.Itoa(int(j.Status.Succeeded)) },
			},
		}.into(job),
		rules[*batchv1.CronJob]{
			defaults: func(c *batchv1.CronJob) {
				orElse(&c.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
				orPoint(&c.Spec.Suspend, false)
				orPoint(&c.Spec.SuccessfulJobsHistoryLimit, 3)
				orPoint(&c.Spec.FailedJobsHistoryLimit, 1)
				defaultPodSpec(&c.Spec.JobTemplate.Spec.Template.Spec)
			},
			validate: func(c check, job, old *batchv1.CronJob) { validateCronJob(c, job, old, minor) },
		}.into(cron),
	}
}

func defaultJob(job *batchv1.Job) {
	spec := &job.Spec
	if spec.Parallelism == nil {
		orPoint(&spec.Completions, 1)
	}
	orPoint(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		orPoint(&spec.BackoffLimit, math.MaxInt32)
	}
	orPoint(&spec.BackoffLimit, 6)
	orPoint(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	orPoint(&spec.Suspend, false)
	orPoint(&spec.ManualSelector, false)
	if spec.PodFailurePolicy != nil {
		orPoint(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	orPoint(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	if len(job.Labels) == 0 {
		job.Labels = spec.Template.Labels
	}
	defaultPodSpec(&spec.Template.Spec)
}

// selectJobPods gives a new Job a selector that only its own pods match.
func selectJobPods(_ kind.Cluster, job, old *batchv1.Job) error {
	if old != nil || *job.Spec.ManualSelector {
		return nil
	}
	uid := string(job.UID)
	labels := map[string]string{"job-name": job.Name, batchv1.JobNameLabel: job.Name, "controller-uid": uid,
		batchv1.ControllerUidLabel: uid}
	maps.Copy(labels, job.Spec.Template.Labels)
	if len(job.Labels) == 0 || maps.Equal(job.Labels, job.Spec.Template.Labels) {
		job.Labels = labels
	}
	job.Spec.Template.Labels = labels
	orPoint(&job.Spec.Selector, metav1.LabelSelector{})
	setDefaultKey(&job.Spec.Selector.MatchLabels, batchv1.ControllerUidLabel, uid)
	return nil
}

func setDefaultKey(entries *map[string]string, key, value string) {
	if *entries == nil {
		*entries = map[string]string{}
	}
	if _, ok := (*entries)[key]; !ok {
		(*entries)[key] = value
	}
}
