package launch

import (
	"context"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/deployed"
)

var noNamespace = regexp.MustCompile(`(?:Namespace|namespaces) \\?"([a-z0-9-]+)\\?" not found`)

// addNamespaces installs those that the operator needs at its start, as when its configuration names them.
func (l *launcher) addNamespaces(result *deployed.TrialResult) (added bool) {
	names := slices.Sorted(slices.Values(result.Homeless))
	for _, found := range noNamespace.FindAllStringSubmatch(result.Error, -1) {
		names = append(names, found[1])
	}
	for _, name := range names {
		if l.hunted && l.installed.AddNamespace(name) {
			l.tellOfNamespace(name)
			added = true
		}
	}
	return added
}

// mostRehearsals bounds the search for namespaces, of which each run may show only the next.
const mostRehearsals = 4

// withNamespaces adds those that the operator needs for the samples. They join the samples, so that a replay file has them.
func (l *launcher) withNamespaces(ctx context.Context, samples []*unstructured.Unstructured) ([]*unstructured.Unstructured, error) {
	for range mostRehearsals {
		rehearsals, err := l.rehearse(ctx, samples)
		if err != nil || len(rehearsals[0].Namespaces) == 0 {
			return samples, err
		}
		for _, name := range rehearsals[0].Namespaces {
			l.tellOfNamespace(name)
			samples = slices.Insert(samples, 0, &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name}}})
		}
	}
	return samples, nil
}

func (l *launcher) tellOfNamespace(name string) {
	l.tell("note", "The Namespace "+name+" is made up, since the operator needs it and nothing makes it.", "")
}
