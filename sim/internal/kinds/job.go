package kinds

import (
	"math"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

var job = define(definition[*batchv1.Job]{
	version: batchv1.SchemeGroupVersion, resource: "jobs", categories: inAll,
	defaults:      defaultJob,
	prepareCreate: generateJobSelector,
	newGeneration: specChanged[*batchv1.Job],
	validate: func(j *batchv1.Job, c *check) {
		c.generatedSelector(j)
		c.jobSpec(specPath, &j.Spec)
		c.selects(j.Spec.Selector, &j.Spec.Template)
	},
	validateUpdate: validateJobUpdate,
	status:         &subresource[*batchv1.Job]{validate: validateJobStatus},
	deletion:       Deletion{Orphans: true},
	fields: func(j *batchv1.Job) fields.Set {
		return fields.Set{"status.successful": strconv.Itoa(int(j.Status.Succeeded))}
	},
	columns: jobColumns,
})

func defaultJob(j *batchv1.Job) {
	spec := &j.Spec
	if spec.Parallelism == nil {
		fillPointer(&spec.Completions, 1)
	}
	fillPointer(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		fillPointer(&spec.BackoffLimit, math.MaxInt32)
	}
	fillPointer(&spec.BackoffLimit, 6)
	fillPointer(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	fillPointer(&spec.Suspend, false)
	fillPointer(&spec.ManualSelector, false)
	defaultFailurePolicy(spec)
	defaultPodSpec(&spec.Template.Spec)
	inheritTemplateLabels(j)
}

func defaultFailurePolicy(spec *batchv1.JobSpec) {
	if spec.PodFailurePolicy == nil {
		fillPointer(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
		return
	}
	fillPointer(&spec.PodReplacementPolicy, batchv1.Failed)
	for _, rule := range spec.PodFailurePolicy.Rules {
		for i := range rule.OnPodConditions {
			fill(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
		}
	}
}

// inheritTemplateLabels shares the map, so that a Job with no labels of its own also gets the generated ones.
func inheritTemplateLabels(j *batchv1.Job) {
	if len(j.Labels) == 0 && j.Spec.Template.Labels != nil {
		j.Labels = j.Spec.Template.Labels
	}
}

// generatedLabels tie a Job's Pods to it.
func generatedLabels(j *batchv1.Job) labels.Set {
	return labels.Set{
		"job-name": j.Name, batchv1.JobNameLabel: j.Name,
		"controller-uid": string(j.UID), batchv1.ControllerUidLabel: string(j.UID),
	}
}

func generateJobSelector(j *batchv1.Job) {
	if ptr.Deref(j.Spec.ManualSelector, false) {
		return
	}
	for key, value := range generatedLabels(j) {
		fillKey(&j.Spec.Template.Labels, key, value)
	}
	fillPointer(&j.Spec.Selector, metav1.LabelSelector{})
	fillKey(&j.Spec.Selector.MatchLabels, batchv1.ControllerUidLabel, string(j.UID))
	inheritTemplateLabels(j)
}

func (c *check) generatedSelector(j *batchv1.Job) {
	if ptr.Deref(j.Spec.ManualSelector, false) || j.Spec.Selector == nil {
		return
	}
	want, path := generatedLabels(j), templatePath.Child("metadata", "labels")
	for _, key := range sortedKeys(want) {
		if got, ok := j.Spec.Template.Labels[key]; !ok {
			c.required(path.Key(key), "must be '"+want[key]+"'")
		} else if got != want[key] {
			c.invalid(path.Key(key), j.Spec.Template.Labels, "must be '"+want[key]+"'")
		}
	}
	if selector, err := metav1.LabelSelectorAsSelector(j.Spec.Selector); err == nil && !selector.Matches(want) {
		c.invalid(selectorPath, j.Spec.Selector, "`selector` not auto-generated")
	}
}

func isIndexed(spec *batchv1.JobSpec) bool {
	return ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
}

// jobSpec also serves a CronJob's template, which has no Job defaults.
func (c *check) jobSpec(path *field.Path, spec *batchv1.JobSpec) {
	nonNegative(c, path.Child("parallelism"), spec.Parallelism)
	nonNegative(c, path.Child("completions"), spec.Completions)
	nonNegative(c, path.Child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds)
	nonNegative(c, path.Child("backoffLimit"), spec.BackoffLimit)
	nonNegative(c, path.Child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	nilOrOneOf(c, path.Child("podReplacementPolicy"), spec.PodReplacementPolicy, batchv1.Failed, batchv1.TerminatingOrFailed)
	if spec.ManagedBy != nil {
		c.add(validation.IsDomainPrefixedPath(path.Child("managedBy"), *spec.ManagedBy)...)
	}
	c.completionMode(path, spec)
	for i, rule := range ptr.Deref(spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		c.failureRule(path.Child("podFailurePolicy", "rules").Index(i), rule)
	}
	c.template(path.Child("template"), &spec.Template)
	switch at := path.Child("template", "spec", "restartPolicy"); {
	case spec.Template.Spec.RestartPolicy == corev1.RestartPolicyAlways:
		c.required(at, `valid values: "OnFailure", "Never"`)
	case spec.PodFailurePolicy != nil && spec.Template.Spec.RestartPolicy != corev1.RestartPolicyNever:
		c.invalid(at, spec.Template.Spec.RestartPolicy, `only "Never" is supported when podFailurePolicy is specified`)
	}
}

func (c *check) failureRule(path *field.Path, rule batchv1.PodFailurePolicyRule) {
	oneOf(c, path.Child("action"), rule.Action, batchv1.PodFailurePolicyActionCount, batchv1.PodFailurePolicyActionFailIndex,
		batchv1.PodFailurePolicyActionFailJob, batchv1.PodFailurePolicyActionIgnore)
	if (rule.OnExitCodes == nil) == (len(rule.OnPodConditions) == 0) {
		c.invalid(path, field.OmitValueType{}, "exactly one of onExitCodes and onPodConditions is required")
	}
	if codes := rule.OnExitCodes; codes != nil {
		oneOf(c, path.Child("onExitCodes", "operator"), codes.Operator, batchv1.PodFailurePolicyOnExitCodesOpIn, batchv1.PodFailurePolicyOnExitCodesOpNotIn)
		if len(codes.Values) == 0 || !slices.IsSorted(codes.Values) {
			c.invalid(path.Child("onExitCodes", "values"), codes.Values, "must have at least one value, and be ordered")
		}
	}
}

func (c *check) completionMode(path *field.Path, spec *batchv1.JobSpec) {
	nilOrOneOf(c, path.Child("completionMode"), spec.CompletionMode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	if isIndexed(spec) && spec.Completions == nil {
		c.required(path.Child("completions"), "when completion mode is Indexed")
	}
	if !isIndexed(spec) && spec.SuccessPolicy != nil {
		c.invalid(path.Child("successPolicy"), spec.SuccessPolicy, "requires indexed completion mode")
	}
	if spec.MaxFailedIndexes != nil && spec.BackoffLimitPerIndex == nil {
		c.required(path.Child("backoffLimitPerIndex"), "when maxFailedIndexes is specified")
	}
	if !isIndexed(spec) && spec.BackoffLimitPerIndex != nil {
		c.invalid(path.Child("backoffLimitPerIndex"), *spec.BackoffLimitPerIndex, "requires indexed completion mode")
	}
}

func validateJobUpdate(j, old *batchv1.Job, c *check) {
	spec, was := &j.Spec, &old.Spec
	switch path := specPath.Child("completions"); {
	case !isIndexed(spec):
		immutable(c, path, spec.Completions, was.Completions)
	case spec.Completions != nil && !same(spec.Completions, was.Completions) && !same(spec.Completions, spec.Parallelism):
		c.invalid(path, spec.Completions, "can only be modified in tandem with spec.parallelism")
	}
	immutable(c, selectorPath, spec.Selector, was.Selector)
	immutable(c, templatePath, withoutSchedulingChanges(spec.Template, old), was.Template)
	immutable(c, specPath.Child("completionMode"), spec.CompletionMode, was.CompletionMode)
	immutable(c, specPath.Child("podFailurePolicy"), spec.PodFailurePolicy, was.PodFailurePolicy)
	immutable(c, specPath.Child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex, was.BackoffLimitPerIndex)
	immutable(c, specPath.Child("managedBy"), spec.ManagedBy, was.ManagedBy)
	immutable(c, specPath.Child("successPolicy"), spec.SuccessPolicy, was.SuccessPolicy)
}

// withoutSchedulingChanges undoes the edits that are allowed while a Job is suspended and has no start time.
func withoutSchedulingChanges(template corev1.PodTemplateSpec, old *batchv1.Job) corev1.PodTemplateSpec {
	if !ptr.Deref(old.Spec.Suspend, false) || old.Status.StartTime != nil {
		return template
	}
	spec, was := &template.Spec, &old.Spec.Template
	template.Labels, template.Annotations = was.Labels, was.Annotations
	spec.NodeSelector, spec.Tolerations, spec.SchedulingGates = was.Spec.NodeSelector, was.Spec.Tolerations, was.Spec.SchedulingGates
	restoreNodeAffinity(spec, &was.Spec)
	return template
}
