package fault

import (
	"cmp"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// The variants of podFailure, beside remove.
const (
	evicted = "evict"
	killed  = "crash"
	// FailedJob fails every Pod of the Job that a request creates. No seed draws it.
	FailedJob = "job"
)

// podFailure has the kubelet evict a running Pod, someone delete it, or its containers crash.
var podFailure = &Fault{
	Odds: schedule.Odds{Type: "pod-failure", OptIn: true, At: schedule.Turn | schedule.Idle, Draw: func(d *schedule.Dice) schedule.Departure {
		return schedule.Departure{Variant: d.OneOf(evicted, remove, killed)}
	}},
	Needs: "a running Pod that no step made",
	Strike: func(in *Injector, m *world.Move, d *schedule.Departure) {
		if d.Variant == FailedJob {
			failJob(in, m.Call, d)
		} else {
			failPod(in, d, isRunningPod)
		}
	},
	Tell: func(e *trace.Entry) string {
		switch e.Departure.Variant {
		case evicted:
			return fmt.Sprintf("the kubelet evicts %s, which stays as Failed", e.Object)
		case FailedJob:
			return fmt.Sprintf("the Pods of %s will end with an error", e.Object)
		case killed:
			return fmt.Sprintf("the containers of %s are killed", e.Object)
		default:
			return tellChange(e)
		}
	},
	Intrusion: trace.Mishap,
	Targets: func(live []*state.Record) (strikes []schedule.Departure) {
		for _, r := range live {
			for _, variant := range []string{evicted, remove, killed} {
				if d := (schedule.Departure{Type: "pod-failure", Variant: variant, Target: stableName(r)}); isRunningPod(r) && !slices.Contains(strikes, d) {
					strikes = append(strikes, d)
				}
			}
		}
		return strikes
	},
	Placed: func(in *Injector, p *Placement) bool {
		d := p.Departure()
		d.Variant = cmp.Or(map[string]string{"delete": remove, "": evicted}[p.Verb], killed)
		return failPod(in, d, func(r *state.Record) bool { return isRunningPod(r) && p.Names(r.Ref) })
	},
}

// isGiven is true of what a step made, and of the Pod that stands in for a real main's. Nobody would replace those.
func isGiven(r *state.Record) bool {
	return r.Creator == trace.ByUser || r.Installed
}

// isRunningPod leaves out those that were given.
func isRunningPod(r *state.Record) bool {
	pod, ok := r.Object.(*corev1.Pod)
	return ok && !isGiven(r) && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning
}

func failPod(in *Injector, d *schedule.Departure, among func(*state.Record) bool) bool {
	r, ok := pick(in, d, in.Ledger.Live(among), stableName)
	switch {
	case !ok:
	case d.Variant == killed:
		in.Record(d, &trace.Entry{Object: r.Ref, Version: in.Server.Version()})
		in.Cluster.CrashPod(r.Object.GetUID())
	case d.Variant == evicted:
		in.send(d, r.Ref, func(served schema.GroupVersionResource) *apiserver.Request {
			status := evictedStatus(r.Object.(*corev1.Pod))
			q := world.NewRequest("patch", served, r.Ref, string(types.JSONPatchType), []fieldEdit{{"replace", "/status", status}})
			q.Subresource = "status"
			return q
		})
	default:
		in.delete(d, r.Ref)
	}
	return ok
}

func failJob(in *Injector, create *world.Call, d *schedule.Departure) {
	if create == nil {
		return
	}
	create.Afterwards = append(create.Afterwards, func(*world.Reply) {
		for _, c := range create.Entry.Changes {
			if job, ok := c.New.(*batchv1.Job); ok {
				in.Record(d, &trace.Entry{Object: c.Object, Version: c.Version})
				in.Cluster.FailJob(job.UID)
			}
		}
	})
}

// evictedStatus is what a kubelet that is short of memory leaves of a Pod.
func evictedStatus(pod *corev1.Pod) corev1.PodStatus {
	status, now := *pod.Status.DeepCopy(), metav1.Now()
	status.Phase, status.Reason, status.Message = corev1.PodFailed, "Evicted", "The node was low on resource: memory."
	for i := range status.Conditions {
		if c := &status.Conditions[i]; c.Type == corev1.PodReady || c.Type == corev1.ContainersReady {
			c.Status, c.Reason, c.LastTransitionTime = corev1.ConditionFalse, "PodFailed", now
		}
	}
	status.Conditions = append(status.Conditions, corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonTerminationByKubelet, LastTransitionTime: now,
	})
	for i := range status.ContainerStatuses {
		c := &status.ContainerStatuses[i]
		c.Ready, c.Started = false, ptr.To(false)
		c.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "Error", FinishedAt: now}}
	}
	return status
}
