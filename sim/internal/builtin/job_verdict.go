package builtin

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// verdict returns the condition that says how the Job will end, or nil while that is open.
func (r *jobRun) verdict() *batchv1.JobCondition {
	return jobCondition(r.status, batchv1.JobSuccessCriteriaMet, batchv1.JobFailureTarget)
}

func (r *jobRun) judge() {
	if r.verdict() != nil {
		return
	}
	if reason, message := r.whyFailed(); reason != "" {
		r.setCondition(batchv1.JobFailureTarget, corev1.ConditionTrue, reason, message)
	} else if reason, message := r.whySucceeded(); reason != "" {
		r.setCondition(batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, reason, message)
	}
}

func (r *jobRun) whyFailed() (reason, message string) {
	spec := &r.job.Spec
	for _, pod := range filter(r.ended, r.hasFailed) {
		if action, why := matchFailurePolicy(spec.PodFailurePolicy, pod); action == batchv1.PodFailurePolicyActionFailJob {
			return batchv1.JobReasonPodFailurePolicy, why
		}
	}
	switch {
	case r.failed() > *spec.BackoffLimit || r.restartedTooOften():
		return batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit"
	case spec.ActiveDeadlineSeconds != nil && !r.isSuspended() && r.elapsed(r.key, r.status.StartTime.Time, seconds(*spec.ActiveDeadlineSeconds)):
		return batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline"
	case spec.MaxFailedIndexes != nil && len(r.lost) > int(*spec.MaxFailedIndexes):
		return batchv1.JobReasonMaxFailedIndexesExceeded, "Job has exceeded the specified maximal number of failed indexes"
	case len(r.lost) > 0 && len(r.lost)+len(r.done) >= int(*spec.Completions):
		return batchv1.JobReasonFailedIndexes, "Job has failed indexes"
	}
	return "", ""
}

func (r *jobRun) restartedTooOften() bool {
	var total int32
	for _, pod := range r.pods {
		for _, container := range pod.Status.ContainerStatuses {
			if !hasEnded(pod) {
				total += container.RestartCount
			}
		}
	}
	return r.job.Spec.Template.Spec.RestartPolicy == corev1.RestartPolicyOnFailure && total >= max(*r.job.Spec.BackoffLimit, 1)
}

func (r *jobRun) whySucceeded() (reason, message string) {
	if policy := r.job.Spec.SuccessPolicy; policy != nil && len(r.done) > 0 {
		if i := slices.IndexFunc(policy.Rules, r.meetsSuccessRule); i >= 0 {
			return batchv1.JobReasonSuccessPolicy, fmt.Sprintf("Matched rules at index %d", i)
		}
	}
	if len(r.active) == 0 && r.succeeded() >= ptr.Deref(r.job.Spec.Completions, 1) {
		return batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods"
	}
	return "", ""
}

func (r *jobRun) meetsSuccessRule(rule batchv1.SuccessPolicyRule) bool {
	required := r.done
	if rule.SucceededIndexes != nil {
		required = r.parseIndexes(*rule.SucceededIndexes)
	}
	met := 0
	for index := range required {
		if r.done[index] {
			met++
		}
	}
	return met > 0 && met >= int(ptr.Deref(rule.SucceededCount, int32(len(required))))
}

// matchFailurePolicy returns the action of the first rule that a failed Pod matches, or "".
func matchFailurePolicy(policy *batchv1.PodFailurePolicy, pod *corev1.Pod) (action batchv1.PodFailurePolicyAction, why string) {
	if policy == nil {
		return "", ""
	}
	for i, rule := range policy.Rules {
		if fact := matchFailureRule(rule, pod); fact != "" {
			return rule.Action, fmt.Sprintf("%s matching %s rule at index %d", fact, rule.Action, i)
		}
	}
	return "", ""
}

func matchFailureRule(rule batchv1.PodFailurePolicyRule, pod *corev1.Pod) (fact string) {
	for _, pattern := range rule.OnPodConditions {
		if condition := podCondition(&pod.Status, pattern.Type); condition != nil && condition.Status == pattern.Status {
			return fmt.Sprintf("Pod %s/%s has condition %s", pod.Namespace, pod.Name, pattern.Type)
		}
	}
	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		codes, exit := rule.OnExitCodes, container.State.Terminated
		if codes != nil && exit != nil && exit.ExitCode != 0 && ptr.Deref(codes.ContainerName, container.Name) == container.Name &&
			slices.Contains(codes.Values, exit.ExitCode) == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn) {
			return fmt.Sprintf("Container %s for pod %s/%s failed with exit code %d", container.Name, pod.Namespace, pod.Name, exit.ExitCode)
		}
	}
	return ""
}
