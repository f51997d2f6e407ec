package hunt

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// mostLabels is how many of the operator's own label keys a sample is given.
const mostLabels = 3

// plan fills the sweeps, from the samples and from what the operators did with them.
func (h *hunt) plan(installed *check.Outcome) {
	h.sweeps = newSweeps()
	h.planLifecycles()
	for _, sample := range h.given.Samples {
		h.planFields(sample)
	}
	h.planNeighbours(installed)
	h.planDisturbances(h.given.Install(), installed)
}

// each adds a job for each workload, which is to make it with no faults.
func (h *hunt) each(s *sweep, workloads ...workload.Workload) {
	for _, w := range workloads {
		s.add(w.Doing, func() { h.undisturbed(trial{Workload: w}) })
	}
}

func (h *hunt) planLifecycles() {
	for _, w := range slices.Concat([]workload.Workload{h.given.Plain()}, h.given.Deletions(), h.given.Hurried(), h.given.Upgrades()) {
		h.sweeps.lifecycles.add(w.Doing, func() {
			t := trial{Workload: w}
			if o, _ := h.undisturbed(t); o.Passed() && w.Sort == workload.Lifecycle {
				h.pool = append(h.pool, &candidate{trial: t, promise: 1})
				h.planFaults(t, o)
			}
		})
	}
}

func (h *hunt) planFields(sample *unstructured.Unstructured) {
	changes, fields := vary.Changes(h.definitions[sample], sample, h.given.Without(sample))
	for _, c := range changes {
		s := &h.sweeps.values
		if c.Round == 0 && c.Field != "spec" {
			s = &h.sweeps.fields
		}
		s.add(sample.GetKind()+" "+c.Field, func() { h.vary(s, c) })
	}
	for _, field := range fields {
		if !slices.ContainsFunc(changes, func(c vary.Change) bool { return state.Within(c.Field, field) }) {
			h.sweeps.fields.add(sample.GetKind()+" "+field, func() { h.sweeps.fields.skip("no other valid value was found") })
		}
	}
}

func (h *hunt) planNeighbours(installed *check.Outcome) {
	s := &h.sweeps.neighbours
	for _, dependency := range h.given.Dependencies() {
		h.each(s, h.given.Absences(dependency)...)
		if changes, _ := vary.Changes(h.definitions[dependency], dependency, nil); slices.Contains(h.given.Needs, dependency) {
			for _, c := range changes[:min(len(changes), mostNeedEdits)] {
				h.each(s, h.given.NeedEdits(c)...)
			}
		}
	}
	for _, sample := range h.given.Samples {
		s.add("a second "+sample.GetKind()+" that differs", func() { h.twins(sample, h.unlike(sample)) })
		for _, c := range vary.Metadata(sample, labelKeys(installed)) {
			s.add(sample.GetKind()+" "+c.Field, func() { h.vary(s, c) })
		}
		s.add("a second "+sample.GetKind()+" that is the same", func() { h.twins(sample, sample) })
		h.each(s, h.given.LongName(sample))
	}
	if i := slices.IndexFunc(installed.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Request && e.Object.Kind == "Node" }); i >= 0 {
		h.each(s, h.given.NodeChanges("node-1")...)
	}
}

// mostNeedEdits is how many changes of one needed object are tried.
const mostNeedEdits = 6

func (h *hunt) twins(sample, version *unstructured.Unstructured) {
	for _, w := range h.given.Twins(sample, version) {
		h.undisturbed(trial{Workload: w})
	}
}

// unlike returns a sample with the first sound edit of each of its fields.
func (h *hunt) unlike(sample *unstructured.Unstructured) *unstructured.Unstructured {
	version := sample
	for _, way := range []vary.Way{vary.Edit, vary.Add} {
		for _, c := range h.sound {
			if c.Way == way && c.Round == 0 && !c.Nested && len(c.Needs) == 0 && step.Intent([]*unstructured.Unstructured{sample}).Index(c.To) == 0 {
				version = step.Patched(version, step.PatchBetween(c.From, c.To))
			}
		}
		if version != sample {
			break
		}
	}
	return version
}

// labelKeys returns some of those that the operators put on what they make.
func labelKeys(o *check.Outcome) []string {
	keys := map[string]bool{}
	for _, c := range o.History {
		if c.Old == nil && c.By.Role == trace.ByOperator {
			for key := range c.New.GetLabels() {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))[:min(len(keys), mostLabels)]
}
