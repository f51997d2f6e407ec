package builtin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/utils/ptr"
)

const completionIndexVariable = "JOB_COMPLETION_INDEX"

// indexes is a set of completion indexes.
type indexes map[int]bool

// String gives the form of a Job's status, such as "0,1,3-5".
func (s indexes) String() string {
	sorted := slices.Sorted(maps.Keys(s))
	var parts []string
	for len(sorted) > 0 {
		n := 1
		for n < len(sorted) && sorted[n] == sorted[0]+n {
			n++
		}
		if n > 2 {
			parts, sorted = append(parts, fmt.Sprintf("%d-%d", sorted[0], sorted[n-1])), sorted[n:]
		} else {
			parts, sorted = append(parts, strconv.Itoa(sorted[0])), sorted[1:]
		}
	}
	return strings.Join(parts, ",")
}

// parseIndexes skips what is malformed or beyond the Job's completions.
func (r *jobRun) parseIndexes(text string) indexes {
	parsed := indexes{}
	for part := range strings.SplitSeq(text, ",") {
		from, to, _ := strings.Cut(part, "-")
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(cmp.Or(to, from))
		for index := first; errFirst == nil && errLast == nil && index <= last && index < r.completions(); index++ {
			parsed[index] = true
		}
	}
	return parsed
}

func (r *jobRun) completions() int { return int(ptr.Deref(r.job.Spec.Completions, 0)) }

func (r *jobRun) isIndexed() bool {
	return ptr.Deref(r.job.Spec.CompletionMode, "") == batchv1.IndexedCompletion
}

// indexOf fails unless the Job is indexed and the Pod has one of its indexes.
func (r *jobRun) indexOf(pod *corev1.Pod) (int, bool) {
	if !r.isIndexed() {
		return 0, false
	}
	index, err := strconv.Atoi(pod.Annotations[batchv1.JobCompletionIndexAnnotation])
	return index, err == nil && 0 <= index && index < r.completions()
}

// newIndexedPods returns Pods for the lowest n indexes that need one, less those that are backing off.
func (r *jobRun) newIndexedPods(n int) []*corev1.Pod {
	taken := indexes{}
	for _, pod := range r.pods {
		if index, ok := r.indexOf(pod); ok && (isActive(pod) || r.awaitsEnd() && !hasEnded(pod)) {
			taken[index] = true
		}
	}
	var pods []*corev1.Pod
	for index := 0; n > 0 && index < r.completions(); index++ {
		if taken[index] || r.done[index] || r.lost[index] {
			continue
		}
		if n--; r.job.Spec.BackoffLimitPerIndex == nil || r.hasBackedOff(r.record.byIndex[index]) {
			pods = append(pods, r.newIndexedPod(index))
		}
	}
	return pods
}

func (r *jobRun) newIndexedPod(index int) *corev1.Pod {
	pod, text := r.newPod(), strconv.Itoa(index)
	suffix := "-" + text + "-"
	pod.GenerateName = r.job.Name[:min(len(r.job.Name), names.MaxGeneratedNameLength-len(suffix))] + suffix
	pod.Spec.Hostname = r.job.Name + "-" + text
	pod.Labels = withEntry(pod.Labels, batchv1.JobCompletionIndexAnnotation, text)
	pod.Annotations = withEntry(pod.Annotations, batchv1.JobCompletionIndexAnnotation, text)
	if failures := r.record.byIndex[index]; r.job.Spec.BackoffLimitPerIndex != nil {
		pod.Annotations[batchv1.JobIndexFailureCountAnnotation] = strconv.Itoa(int(failures.counted))
		if failures.ignored > 0 {
			pod.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation] = strconv.Itoa(int(failures.ignored))
		}
	}
	exposeIndex(pod.Spec.InitContainers)
	exposeIndex(pod.Spec.Containers)
	return pod
}

func exposeIndex(containers []corev1.Container) {
	for i := range containers {
		if !slices.ContainsFunc(containers[i].Env, func(v corev1.EnvVar) bool { return v.Name == completionIndexVariable }) {
			containers[i].Env = append(containers[i].Env, corev1.EnvVar{Name: completionIndexVariable, ValueFrom: &corev1.EnvVarSource{
				FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.labels['" + batchv1.JobCompletionIndexAnnotation + "']"},
			}})
		}
	}
}
