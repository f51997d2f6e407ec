package hunt

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// install returns a survey of the samples, or nil. If they fail, it goes on with those that pass by themselves.
func (h *hunt) install() *survey {
	try := func(g *workload.Given) *survey {
		t := trial{Workload: g.Install(), Given: true}
		if g != h.Given {
			t = trial{Workload: g.PartialInstall()}
		}
		return h.do(errand{Action: installing, Trials: []trial{t}}).Surveys[0]
	}
	installed := try(h.Given)
	if installed != nil || h.over() {
		return installed
	}
	var passing []*unstructured.Unstructured
	var failing []string
	tried := map[*unstructured.Unstructured]bool{}
	// A sample that a failing one names may pass by itself.
	for _, sample := range slices.Concat(h.Given.Roots(), h.Given.Samples) {
		if tried[sample] || slices.Contains(h.Given.Only(passing...).Samples, sample) {
			continue
		}
		tried[sample] = true
		if part := h.Given.Only(sample); len(part.Samples) < len(h.Given.Samples) && !h.over() && try(part) != nil {
			passing = append(passing, sample)
		} else {
			failing = append(failing, sample.GetKind()+" "+sample.GetName())
		}
	}
	if len(passing) > 0 && len(failing) > 0 && !h.over() {
		if installed = try(h.Given.Only(passing...)); installed != nil {
			h.Given, h.notes = h.Given.Only(passing...), append(h.notes, "The hunt went on without the samples that fail as they are: "+phrase.List(failing)+".")
			return installed
		}
	}
	h.notes = append(h.notes, "The samples fail as they are, so no other workload was tried.")
	return nil
}

// install makes the undisturbed runs of the samples as they are. It surveys
// one that passed, if there is any that other workloads could build on.
func (r *runner) install() {
	t, settled := r.Trials[0], &r.result.Common
	for {
		base := r.Lab.Begin(r.planOf(t.Workload, 0))
		last := base.Runs[len(base.Runs)-1]
		settled.Patient = last.Plan.Patient
		for _, o := range base.Runs {
			r.take(t, o)
		}
		switch f := last.Failure; {
		case last.Passed():
			if o := r.Lab.Recall(r.reference(t.Workload)); o.Passed() {
				r.Surveys[0] = r.surveyInstall(o)
				if why := whyIdle(o); t.Given && why != "" {
					r.Note("The operator did nothing for the samples as they are, so a pass proves little. " + why)
				}
			}
			return
		case f == nil || r.over() || !leavesWorkWhole(f) && !r.doesWithoutRight(t, f):
			if makesEndlessTask(last.History) {
				r.Note("The operator makes a Pod that is not meant to restart, and here only a Job's Pods end by themselves. " +
					"If it waits for that Pod, give it the outcome succeed under pods in reconsim.yaml, or in Config.Pods.")
			}
			return
		default:
			settled.Off = append(settled.Off, string(f.Check))
			r.Note("As they are, the samples fail the check " + string(f.Check) + ", so the other workloads went without it.")
		}
	}
}

// doesWithoutRight reports whether a forbidden request is all that is wrong with the samples, as when an operator only asks what platform it is on.
func (r *runner) doesWithoutRight(t trial, f *check.Failure) bool {
	if f.Check != check.Forbidden || f.Grantor != "" {
		return false
	}
	p := r.reference(t.Workload)
	p.Off = append(slices.Clip(p.Off), string(check.Forbidden))
	o := r.Lab.Recall(p)
	if o.Err != nil {
		r.take(t, o) // The refusal may have hidden a missing CRD, which can be supplied.
	}
	return o.Passed() && whyIdle(o) == ""
}

// makesEndlessTask reports whether an operator has made a Pod that is to run once, while no such Pod has succeeded.
func makesEndlessTask(history []*trace.Change) (made bool) {
	for _, c := range history {
		if pod, ok := c.New.(*corev1.Pod); ok && pod.Spec.RestartPolicy != corev1.RestartPolicyAlways && pod.Labels[batchv1.JobNameLabel] == "" {
			if pod.Status.Phase == corev1.PodSucceeded {
				return false
			}
			made = made || c.Old == nil && c.By.Role == trace.ByOperator
		}
	}
	return made
}

// leavesWorkWhole reports whether the operator can do its work in spite of a failure,
// which would otherwise hide every other result.
func leavesWorkWhole(f *check.Failure) bool {
	return f.Check == check.Restart || f.Check == check.MissedWakeup || f.Check == check.CacheMutation ||
		f.Check == check.Forbidden && f.Object.Kind == "Event" || f.Check == check.HotLoop && f.Run.Plan.Timing.SlowUpdates
}
