package launch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/project"
)

// builtInSamples is for an operator of built-in kinds. It returns the first of the project's sample files that the cluster accepts, if there is one.
func (l *launcher) builtInSamples(ctx context.Context, trial *deployed.TrialResult) ([]input.Object, error) {
	for _, file := range l.installed.BuiltInSamples(l.root, func(resource schema.GroupResource) bool { return watches(trial, resource) }) {
		if offered, err := l.trial(ctx, file); err != nil || !l.passesOver(file, offered) {
			return file, err
		}
	}
	return nil, nil
}

// makeUpSamples is for an operator of built-in kinds whose project has no sample. It takes the first made-up one that
// the operator works for, or else the first that it ignores. One that it fails for could give a false finding.
func (l *launcher) makeUpSamples(ctx context.Context, trial *deployed.TrialResult) ([]input.Object, error) {
	candidates := project.PlainSamples(l.root, func(resource schema.GroupResource) bool {
		// An operator that fails before it watches anything needs some sample, for a hunt to tell of that.
		return watches(trial, resource) || trial.Fails && len(trial.Listed) == 0 && resource.Resource == "configmaps"
	})
	if len(candidates) == 0 {
		return nil, nil
	}
	sets := make([][]*unstructured.Unstructured, len(candidates))
	for i, sample := range candidates {
		home := onlyNamespace(trial, func(listed schema.GroupResource) bool { return listed == project.ResourceOf(sample.Object()) })
		for _, o := range sample {
			o.SetNamespace(cmp.Or(o.GetNamespace(), home))
		}
		sets[i] = bare(l.installed.Arrange(sample, ""))
	}
	rehearsals, err := l.rehearse(ctx, sets...)
	if err != nil {
		return nil, err
	}
	if last := len(rehearsals) - 1; rehearsals[last].Works() || len(trial.Listed) == 0 {
		return candidates[last], nil
	}
	if i := slices.IndexFunc(rehearsals, func(r deployed.Rehearsal) bool { return r.Trouble != "" }); i >= 0 {
		l.tell("note", fmt.Sprintf("A made-up %s is passed over: %s", candidates[i].Object().GetKind(), rehearsals[i].Trouble), "")
	}
	i := slices.IndexFunc(rehearsals, func(r deployed.Rehearsal) bool { return r.Idle })
	if i < 0 {
		return nil, nil
	}
	l.tell("note", "The project has no sample, and the operator worked for none that could be made up"+whatItWatches(trial)+".", "name a file of objects that it acts on, with --samples")
	return candidates[i], nil
}

// withWorkloads adds plain ones for those that the samples name and nothing makes, unless the operator goes on failing with them.
// It also returns the rehearsal of its result.
func (l *launcher) withWorkloads(ctx context.Context, samples []input.Object, home string) ([]input.Object, []deployed.Rehearsal, error) {
	without, err := l.rehearse(ctx, bare(l.installed.Arrange(samples, home)))
	if err != nil {
		return nil, nil, err
	}
	var madeUp []input.Object
	for _, lacked := range without[0].Workloads {
		if o, ok := project.PlainWorkload(lacked.Kind, lacked.Namespace, lacked.Name); ok {
			madeUp = append(madeUp, o)
		}
	}
	if len(madeUp) == 0 {
		return samples, without, nil
	}
	all := slices.Concat(madeUp, samples)
	with, err := l.rehearse(ctx, bare(l.installed.Arrange(all, home)))
	if err != nil || with[0].Trouble != "" {
		return samples, without, err
	}
	for _, o := range madeUp {
		l.tell("note", fmt.Sprintf("The %s %s is made up, since a sample names it and nothing makes it.", o.GetKind(), o.GetName()), "")
	}
	return all, with, nil
}
