package hunt

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/reference"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// plan fills the sweeps, from the samples and from what the operators did with them.
func (h *hunt) plan(installed *survey) {
	h.sweeps, h.installed = newSweeps(), installed
	h.planLifecycles()
	h.planFields()
	h.planNeighbours()
	h.planDisturbances(h.Given.Install(), installed)
	h.planBlind(h.Given.SoonReplaced())
	h.planTimeTravel(h.Given.Plain())
}

func asTrials(workloads ...workload.Workload) []trial {
	trials := make([]trial, len(workloads))
	for i, w := range workloads {
		trials[i].Workload = w
	}
	return trials
}

func (h *hunt) planLifecycles() {
	var upgrades []workload.Workload
	if h.Inherited != nil {
		upgrades = h.Inherited.Inheritances(h.Setup.Legacy().Revision)
	}
	for i, w := range slices.Concat([]workload.Workload{h.Given.Plain()}, upgrades, h.Given.Latecomers(), h.Given.Deletions(), h.Given.Hurried(), h.Given.Upgrades()) {
		t := trial{Workload: w, Plain: i == 0}
		s := &h.sweeps.lifecycles
		if w.Steps[0].Verb == step.Inherit {
			s = &h.sweeps.upgrades
		}
		j := surveying(t, func(made *survey) {
			if w.Sort == workload.Lifecycle {
				h.pool = append(h.pool, &candidate{trial: t, promise: 1})
				if h.planFaults(t, made); w.Racing > 0 {
					h.planRaces(t)
				}
			}
		})
		j.waits, j.common = t.Plain, true
		h.add(s, j)
	}
}

// surveying returns the job that makes a trial with no faults, and hands on its survey if it passes.
func surveying(t trial, passed func(*survey)) *job {
	j := fixed(t.Doing, errand{Action: plainly, Trials: []trial{t}})
	j.then = func(_ *job, r result) {
		if made := r.Surveys[0]; made != nil {
			passed(made)
		}
	}
	return j
}

// planFields has the samples take turns, so that a large schema does not use up the others' share.
func (h *hunt) planFields() {
	runsJobs := slices.ContainsFunc(h.installed.Children, func(child trace.Ref) bool { return child.Kind == "Job" })
	var fields, values [][]*job
	for _, sample := range h.Given.Samples {
		var first, further []*job
		changes, tried := vary.Changes(h.Definitions[sample], sample, h.Given.Without(sample))
		for _, c := range changes {
			switch {
			case failsJobs(c) && !runsJobs: // For a server, that is much like never getting ready.
			case !h.Given.Allows(c):
			case c.Round == 0 && c.Field != "spec":
				first = append(first, h.variation(c))
			default:
				further = append(further, h.variation(c))
			}
		}
		for _, field := range tried {
			if !slices.ContainsFunc(changes, func(c vary.Change) bool { return state.Within(c.Field, field) }) {
				first = append(first, &job{name: sample.GetKind() + " " + field, failed: "no other valid value was found"})
			}
		}
		fields, values = append(fields, first), append(values, further)
	}
	h.addInTurn(&h.sweeps.fields, fields)
	h.addInTurn(&h.sweeps.values, values)
	if h.installed.Pods > 0 {
		h.each(&h.sweeps.values, trial{Workload: h.Given.SlowInstall()})
	}
}

func (h *hunt) addInTurn(s *sweep, lists [][]*job) {
	for len(lists) > 0 {
		if first := lists[0]; len(first) > 0 {
			h.add(s, first[0])
			lists = append(lists, first[1:])
		}
		lists = lists[1:]
	}
}

func (h *hunt) planNeighbours() {
	s, children := &h.sweeps.neighbours, h.installed.firstChildren()
	h.each(s, asTrials(h.Given.Annotations(children)...)...)
	h.each(s, asTrials(h.Given.JobCleanups(children)...)...)
	h.planLoad(h.Given, h.installed)
	h.planWaits(h.Given, h.installed)
	h.each(s, asTrials(h.Given.Deselections()...)...)
	h.each(s, asTrials(h.Given.SharedNames()...)...)
	h.each(s, asTrials(h.Given.Bystanders(children)...)...)
	h.each(s, asTrials(h.Given.TakenNames(children)...)...)
	for _, dependency := range h.Given.Dependencies() {
		h.each(s, asTrials(h.around(h.Given, dependency, mostNeedEdits)...)...)
	}
	for _, sample := range h.Given.Samples {
		twins := func(version *unstructured.Unstructured) errand {
			return errand{Action: plainly, Trials: asTrials(h.Given.Twins(sample, version)...)}
		}
		h.add(s, &job{name: "a second " + sample.GetKind() + " that differs", waits: true, errand: func() errand { return twins(h.unlike(sample)) }})
		for _, c := range vary.Metadata(sample, h.installed.Labels) {
			h.add(s, h.variation(c))
		}
		h.add(s, fixed("a second "+sample.GetKind()+" that is the same", twins(sample)))
		if slices.Contains(h.Given.Roots(), sample) {
			h.each(s, asTrials(h.Given.HeldDeletion(sample), h.Given.LongName(sample))...)
			h.planBlind(h.Given.Together(sample))
			h.planAmnesia(h.Given.Second(sample))
			h.planJoinedNames(sample)
		}
	}
	if slices.Contains(h.installed.Asked, "Node") {
		h.each(s, asTrials(h.Given.NodeChanges()...)...)
	}
	if slices.Contains(h.installed.Asked, "Namespace") {
		h.each(s, asTrials(h.Given.NamespaceChanges()...)...)
	}
}

// planLoad has an autoscaler scale, in the first install that makes it.
func (h *hunt) planLoad(g *workload.Given, made *survey) {
	if l := made.Load; l != nil && h.isNew("a load for "+l.Autoscaler.String()) {
		h.each(&h.sweeps.neighbours, trial{Workload: g.Loaded(l.Autoscaler, l.Replicas)})
	}
}

// planWaits lets each period pass, in the first install that names it.
func (h *hunt) planWaits(g *workload.Given, made *survey) {
	for _, wait := range made.Waits {
		if h.isNew("a wait for " + wait.Field) {
			h.each(&h.sweeps.neighbours, trial{Workload: g.Outlasting(wait.Field, wait.Length)})
		}
	}
}

func (h *hunt) planJoinedNames(sample *unstructured.Unstructured) {
	for _, w := range h.Given.JoinedNames(sample, sample) {
		h.add(&h.sweeps.neighbours, &job{name: w.Midway, waits: true, errand: func() errand {
			return errand{Action: plainly, Trials: asTrials(h.Given.JoinedNames(sample, h.unlike(sample))...)}
		}})
	}
}

// around returns the workloads in which a dependency is absent, and up to that many in which a need is edited.
func (h *hunt) around(g *workload.Given, dependency *unstructured.Unstructured, edits int) []workload.Workload {
	all := g.Absences(dependency)
	if slices.Contains(g.Needs, dependency) {
		changes, _ := vary.Changes(h.Definitions[dependency], dependency, nil)
		for _, c := range changes[:min(len(changes), edits)] {
			all = append(all, g.NeedEdits(c)...)
		}
	}
	return all
}

// planMadeUp treats an object that was made for a new reference, or for one to another namespace, as a given one is treated, if the operator reads its kind.
func (h *hunt) planMadeUp(c vary.Change, made *survey) {
	if c.Way != vary.Add && c.Value != vary.OtherNamespace || len(c.Needs) == 0 {
		return
	}
	need := c.Needs[len(c.Needs)-1]
	if !slices.Contains(made.Asked, need.GetKind()) || c.Nested && !reference.Mentions(c.Value, need.GetName()) || !h.isNew("made up "+need.GetKind()+" "+c.Field) {
		return
	}
	for _, w := range h.around(h.Given.Changed(c), need, 1) {
		h.add(&h.sweeps.neighbours, fixed(w.Doing+", for "+c.Field, errand{Action: plainly, Trials: []trial{{Workload: w, Change: changeOf(c), MadeUp: true}}}))
	}
}

// planUnusedName gives the user an object under the name of a child that a change switches on or off, while that is off.
func (h *hunt) planUnusedName(c vary.Change, made *survey) {
	without := h.Given
	child, ok := made.extraChild(h.installed)
	if !ok {
		without = h.Given.Changed(c)
		child, ok = h.installed.extraChild(made)
	}
	if ok && !vary.IsCount(c.Field) && h.isNew("the name of a "+child.Kind) {
		h.each(&h.sweeps.neighbours, asTrials(without.UnusedName(child)...)...)
	}
}

// mostNeedEdits is how many changes of one needed object are tried.
const mostNeedEdits = 6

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
