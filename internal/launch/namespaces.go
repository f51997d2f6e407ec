package launch

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/project"
	"github.com/reconsim/reconsim/internal/reference"
)

// addNamespaces installs those that the operator needs at its start, as when its configuration names them.
func (l *launcher) addNamespaces(result *deployed.TrialResult) (added bool) {
	names := slices.Sorted(slices.Values(result.Homeless))
	for _, m := range reference.MissingIn(result.Error) {
		if m.Is("Namespace") {
			names = append(names, m.Name)
		}
	}
	for _, name := range possible(names) {
		if l.hunted && l.installed.AddNamespace(name) {
			l.tellOfNamespace(name)
			added = true
		}
	}
	return added
}

// mostRehearsals bounds the search for namespaces, of which each run may show only the next.
const mostRehearsals = 4

// withNamespaces adds those that the operator needs for samples that have been rehearsed. They join the samples, so that a replay file has them.
func (l *launcher) withNamespaces(ctx context.Context, samples []*unstructured.Unstructured, rehearsed []deployed.Rehearsal) (_ []*unstructured.Unstructured, err error) {
	for n := 0; n < mostRehearsals && err == nil && len(possible(rehearsed[0].Namespaces)) > 0; n++ {
		for _, name := range possible(rehearsed[0].Namespaces) {
			l.tellOfNamespace(name)
			samples = slices.Insert(samples, 0, project.Namespace(name).Unstructured)
		}
		rehearsed, err = l.rehearse(ctx, samples)
	}
	return samples, err
}

// possible leaves out the names that no Namespace can have.
func possible(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return validation.IsDNS1123Label(name) != nil })
}

func (l *launcher) tellOfNamespace(name string) {
	l.tell("note", "The Namespace "+name+" is made up, since the operator needs it and nothing makes it.", "")
}
