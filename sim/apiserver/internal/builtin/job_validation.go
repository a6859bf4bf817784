package builtin

import (
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

func validateJob(root check, job, old *batchv1.Job, minor int) {
	c, spec := root.in("spec"), &job.Spec
	validateJobSpec(c, spec, minor)
	c.in("selector").needs(spec.Selector != nil)
	validateSelected(c, spec.Selector, &spec.Template)
	indexed := *spec.CompletionMode == batchv1.IndexedCompletion
	asNew := old == nil || minor < 37
	if asNew && indexed && ptr.Deref(spec.Completions, 0) > 0 && (strings.Contains(job.Name, ".") || len(job.Name) > 61) {
		root.in("metadata.name").invalid(job.Name, "will not able to create pod with invalid DNS label")
	}
	if asNew && !*spec.ManualSelector && spec.Selector != nil {
		validateGenerated(c, job, old)
	}
	if old == nil {
		return
	}
	c.in("selector").immutable(spec.Selector, old.Spec.Selector)
	c.in("completionMode").immutable(spec.CompletionMode, old.Spec.CompletionMode)
	c.in("podFailurePolicy").immutable(spec.PodFailurePolicy, old.Spec.PodFailurePolicy)
	if !indexed {
		c.in("completions").immutable(spec.Completions, old.Spec.Completions)
	} else if spec.Completions != nil && !ptr.Equal(spec.Completions, old.Spec.Completions) &&
		*spec.Completions != *spec.Parallelism {
		c.in("completions").invalid(*spec.Completions, "can only be modified in tandem with spec.parallelism")
	}
	validateJobTemplateChange(c, job, old, minor)
}

// validateJobTemplateChange lets a suspended Job that has not started say where its pods run, and from 1.36 what they
// need.
func validateJobTemplateChange(c check, job, old *batchv1.Job, minor int) {
	rest, before := job.Spec.Template.DeepCopy(), &old.Spec.Template
	idle := old.Status.StartTime == nil
	if minor >= 36 {
		idle = old.Status.Active == 0 &&
			(idle || slices.ContainsFunc(old.Status.Conditions, func(c batchv1.JobCondition) bool {
				return c.Type == batchv1.JobSuspended && c.Status == corev1.ConditionTrue
			}))
	}
	if !*old.Spec.Suspend || !idle {
		c.in("template").immutable(rest, before)
		return
	}
	rest.Labels, rest.Annotations = before.Labels, before.Annotations
	rest.Spec.NodeSelector, rest.Spec.Tolerations, rest.Spec.SchedulingGates = before.Spec.NodeSelector,
		before.Spec.Tolerations, before.Spec.SchedulingGates
	keepNodeAffinity(&rest.Spec, &before.Spec)
	if minor < 36 {
		c.in("template").immutable(rest, before)
		return
	}
	for i := range min(len(rest.Spec.Containers), len(before.Spec.Containers)) {
		rest.Spec.Containers[i].Resources = before.Spec.Containers[i].Resources
	}
	for i := range min(len(rest.Spec.InitContainers), len(before.Spec.InitContainers)) {
		rest.Spec.InitContainers[i].Resources = before.Spec.InitContainers[i].Resources
	}
	c.in("template.spec").immutable(rest.Spec, before.Spec)
}

// validateGenerated checks that a Job has the selector and labels that the server gives it.
func validateGenerated(c check, job, old *batchv1.Job) {
	uid := string(job.UID)
	want := labels.Set{"job-name": job.Name, "controller-uid": uid}
	if old == nil || old.Spec.Template.Labels[batchv1.JobNameLabel] != "" &&
		old.Spec.Template.Labels[batchv1.ControllerUidLabel] != "" {
		want[batchv1.JobNameLabel], want[batchv1.ControllerUidLabel] = job.Name, uid
	}
	for key, value := range want {
		at := c.in("template.metadata.labels").key(key)
		if have, ok := job.Spec.Template.Labels[key]; at.needs(ok) && have != value {
			at.invalid(have, "must be '"+value+"'")
		}
	}
	if selector, err := metav1.LabelSelectorAsSelector(job.Spec.Selector); err == nil && !selector.Matches(want) {
		c.in("selector").invalid(job.Spec.Selector, "`selector` not auto-generated")
	}
}

func validateJobSpec(c check, spec *batchv1.JobSpec, minor int) {
	atLeast(c.in("parallelism"), spec.Parallelism, 0)
	atLeast(c.in("completions"), spec.Completions, 0)
	atLeast(c.in("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(c.in("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(c.in("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	if mode := spec.CompletionMode; mode != nil {
		oneOf(c.in("completionMode"), *mode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
		c.in("completions").needs(*mode != batchv1.IndexedCompletion || spec.Completions != nil)
	}
	validateTemplate(c.in("template"), &spec.Template, minor)
	// Always is what an omitted policy becomes.
	if at, policy := c.in("template.spec.restartPolicy"),
		spec.Template.Spec.RestartPolicy; at.needs(policy != corev1.RestartPolicyAlways) {
		oneOf(at, policy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	}
}

func validateCronJob(root check, job, old *batchv1.CronJob, minor int) {
	c, spec := root.in("spec"), &job.Spec
	if c.in("schedule").needs(spec.Schedule != "") {
		// The parser panics on a time zone with nothing after it.
		if strings.Contains(spec.Schedule, "TZ") {
			c.in("schedule").invalid(spec.Schedule, "cannot use TZ or CRON_TZ in schedule, use timeZone field instead")
		} else if _, err := cron.ParseStandard(spec.Schedule); err != nil {
			c.in("schedule").invalid(spec.Schedule, err.Error())
		}
	}
	oneOf(c.in("concurrencyPolicy"), spec.ConcurrencyPolicy, batchv1.AllowConcurrent, batchv1.ForbidConcurrent,
		batchv1.ReplaceConcurrent)
	atLeast(c.in("startingDeadlineSeconds"), spec.StartingDeadlineSeconds, 0)
	atLeast(c.in("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit, 0)
	atLeast(c.in("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit, 0)
	validateJobSpec(c.in("jobTemplate.spec"), &spec.JobTemplate.Spec, minor)
	if old == nil && len(job.Name) > 52 {
		root.in("metadata.name").invalid(job.Name, "must be no more than 52 characters")
	}
}
