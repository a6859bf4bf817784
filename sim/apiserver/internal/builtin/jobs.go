package builtin

import (
	"maps"
	"math"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/seatrial/seatrial/sim/apiserver/internal/kind"
)

func jobs() []*kind.Kind {
	job, cron := describe(batchv1.SchemeGroupVersion, "Job"), describe(batchv1.SchemeGroupVersion, "CronJob", "cj")
	job.Categories, job.CountsGenerations, job.Orphans = inAll, true, true
	cron.Categories, cron.CountsGenerations = inAll, true
	return []*kind.Kind{
		rules[*batchv1.Job]{
			defaults: defaultJob, prepare: selectJobPods, validate: validateJob,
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
			validate: func(c, _ *batchv1.CronJob) field.ErrorList {
				errs := validateJobTemplate(&c.Spec.JobTemplate.Spec.Template, specPath.Child("jobTemplate", "spec", "template"))
				if c.Spec.Schedule == "" {
					errs = append(errs, field.Required(specPath.Child("schedule"), ""))
				}
				return errs
			},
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
	labels := map[string]string{"job-name": job.Name, batchv1.JobNameLabel: job.Name, "controller-uid": uid, batchv1.ControllerUidLabel: uid}
	maps.Copy(labels, job.Spec.Template.Labels)
	if len(job.Labels) == 0 || maps.Equal(job.Labels, job.Spec.Template.Labels) {
		job.Labels = labels
	}
	job.Spec.Template.Labels = labels
	orPoint(&job.Spec.Selector, metav1.LabelSelector{})
	setDefaultKey(&job.Spec.Selector.MatchLabels, batchv1.ControllerUidLabel, uid)
	return nil
}

func validateJob(job, old *batchv1.Job) field.ErrorList {
	errs := append(validateSelected(job.Spec.Selector, &job.Spec.Template), validateJobTemplate(&job.Spec.Template, templatePath)...)
	if old == nil {
		return errs
	}
	// Parts of a suspended Job's template may change.
	if !*old.Spec.Suspend {
		errs = append(errs, immutable(job.Spec.Template, old.Spec.Template, templatePath)...)
	}
	if *old.Spec.CompletionMode != batchv1.IndexedCompletion {
		errs = append(errs, immutable(job.Spec.Completions, old.Spec.Completions, specPath.Child("completions"))...)
	}
	return slices.Concat(errs,
		immutable(job.Spec.Selector, old.Spec.Selector, specPath.Child("selector")),
		immutable(job.Spec.CompletionMode, old.Spec.CompletionMode, specPath.Child("completionMode")))
}

func validateJobTemplate(template *corev1.PodTemplateSpec, path *field.Path) field.ErrorList {
	return validateTemplate(template, path, nil, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
}

func setDefaultKey(entries *map[string]string, key, value string) {
	if *entries == nil {
		*entries = map[string]string{}
	}
	if _, ok := (*entries)[key]; !ok {
		(*entries)[key] = value
	}
}
