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
	h.sweeps, h.installSize = newSweeps(), len(installed.Trace)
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
	for i, w := range slices.Concat([]workload.Workload{h.given.Plain()}, h.given.Deletions(), h.given.Hurried(), h.given.Upgrades()) {
		h.sweeps.lifecycles.add(w.Doing, func() {
			t := trial{Workload: w, plain: i == 0}
			if o, _ := h.undisturbed(t); o.Passed() && w.Sort == workload.Lifecycle {
				h.pool = append(h.pool, &candidate{trial: t, promise: 1})
				if h.planFaults(t, o); w.Racing != nil {
					h.planRaces(t)
				}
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
		h.each(s, h.around(h.given, dependency, mostNeedEdits)...)
	}
	for _, sample := range h.given.Samples {
		s.add("a second "+sample.GetKind()+" that differs", func() { h.twins(sample, h.unlike(sample)) })
		for _, c := range vary.Metadata(sample, labelKeys(installed)) {
			s.add(sample.GetKind()+" "+c.Field, func() { h.vary(s, c) })
		}
		s.add("a second "+sample.GetKind()+" that is the same", func() { h.twins(sample, sample) })
		h.each(s, h.given.LongName(sample))
	}
	if asksFor(installed, "Node") {
		h.each(s, h.given.NodeChanges("node-1")...)
	}
	if asksFor(installed, "Namespace") {
		h.each(s, h.given.NamespaceChanges()...)
	}
}

// asksFor reports whether an operator made a request about a kind, as an informer does too.
func asksFor(o *check.Outcome, kind string) bool {
	return slices.ContainsFunc(o.Trace, func(e *trace.Entry) bool { return e.Kind == trace.Request && e.Object.Kind == kind })
}

// around returns the workloads in which a dependency is absent, and up to that many in which a need is edited.
func (h *hunt) around(g *workload.Given, dependency *unstructured.Unstructured, edits int) []workload.Workload {
	all := g.Absences(dependency)
	if slices.Contains(g.Needs, dependency) {
		changes, _ := vary.Changes(h.definitions[dependency], dependency, nil)
		for _, c := range changes[:min(len(changes), edits)] {
			all = append(all, g.NeedEdits(c)...)
		}
	}
	return all
}

// planMadeUp treats an object that was made for a new reference as a given one is treated, if the operator reads its kind.
func (h *hunt) planMadeUp(c vary.Change, made *check.Outcome) {
	if c.Way != vary.Add || len(c.Needs) == 0 {
		return
	}
	need := c.Needs[len(c.Needs)-1]
	key := "made up " + need.GetKind() + " " + c.Field
	if h.met[key] || !asksFor(made, need.GetKind()) || c.Nested && !workload.Mentions(c.Value, need.GetName()) {
		return
	}
	h.met[key] = true
	for _, w := range h.around(h.given.Changed(c), need, 1) {
		h.sweeps.neighbours.add(w.Doing+", for "+c.Field, func() { h.undisturbed(trial{Workload: w, change: &c, madeUp: true}) })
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
