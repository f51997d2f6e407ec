package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/project"
	"github.com/reconsim/reconsim/internal/unserved"
)

// tryOut starts the operator until it lacks no CRD, and then settles on the samples.
func (l *launcher) tryOut(ctx context.Context, samples samples) error {
	for {
		result, err := l.trial(ctx, samples.all())
		if err != nil {
			return err
		}
		added, err := l.addOwnCRDs(result)
		if !added && err == nil {
			added, err = l.addMissingCRDs(result)
		}
		switch {
		case err != nil:
			return err
		case added || l.addNamespaces(result):
			if samples, err = l.gatherSamples(); err != nil {
				return err
			}
		case result.Error != "":
			return startError(strings.ReplaceAll(result.Error, l.temporary, "the manifests"))
		default:
			if result, err = l.takeSingles(ctx, &samples, result); err != nil || !l.sampled {
				return err
			}
			return l.chooseSamples(ctx, samples, result)
		}
	}
}

// A startError says why the operator did not start.
type startError string

func (e startError) Error() string { return string(e) }

// tryOtherManifests is for an operator that did not start with a made-up ConfigMap, or without a flag or a variable.
// A chart often has what a kustomization lacks.
func (l *launcher) tryOtherManifests(ctx context.Context, failed error) error {
	if l.place == "" {
		return failed
	}
	place, objects, _, err := project.FindManifests(ctx, l.root, l.place)
	if err != nil || place == "" {
		return failed
	}
	if other, err := project.Install(objects, l.wanted()); err != nil || !other.Mends(l.installed, failed.Error()) {
		return failed
	}
	l.tell("manifests", fmt.Sprintf("%s, since the operator does not start with %s", l.shown(place), l.shown(l.place)), "change with --manifests")
	l.place = place
	if err := l.install(objects); err != nil {
		return err
	}
	samples, err := l.gatherSamples()
	if err != nil {
		return err
	}
	return l.tryOut(ctx, samples)
}

func (l *launcher) trial(ctx context.Context, samples []input.Object) (*deployed.TrialResult, error) {
	return l.startTrial(ctx, &deployed.Trial{Samples: bare(l.installed.Arrange(samples, ""))})
}

// rehearse returns at least one rehearsal. It adds the CRDs that reconciles need, and leaves it to the campaign to tell of one that cannot be had.
func (l *launcher) rehearse(ctx context.Context, sets ...[]*unstructured.Unstructured) ([]deployed.Rehearsal, error) {
	for {
		result, err := l.startTrial(ctx, &deployed.Trial{Rehearse: sets})
		switch {
		case err != nil:
			return nil, err
		case result.Error != "":
			return nil, errors.New(result.Error)
		}
		if added, _ := l.addMissingCRDs(&deployed.TrialResult{Error: result.Rehearsals[len(result.Rehearsals)-1].Lack}); !added {
			return result.Rehearsals, nil
		}
	}
}

func (l *launcher) startTrial(ctx context.Context, trial *deployed.Trial) (*deployed.TrialResult, error) {
	l.setup.Trial, trial.Result = trial, filepath.Join(l.temporary, "trial.json")
	defer func() { l.setup.Trial = nil }()
	if err := l.start(ctx, nil); err != nil {
		//nolint:errorlint // Its exit code is no verdict.
		return nil, fmt.Errorf("the operator's program failed at its first start (%v); if a package needs the cluster while it is initialised, move that into main", err)
	}
	data, err := os.ReadFile(l.setup.Trial.Result)
	if err != nil {
		return nil, fmt.Errorf("the operator's program ended before it called main: %w", err)
	}
	result := &deployed.TrialResult{}
	return result, json.Unmarshal(data, result)
}

// A kind is one that the cluster lacks. It is named by its kind or its plural, or by nothing for any of its group.
// It has a version only if it is named by its kind.
type kind struct{ group, name, version string }

func missingKinds(result *deployed.TrialResult) (missing []kind) {
	for _, named := range unserved.Kinds(result.Error) {
		missing = append(missing, kind{named.Group, named.Kind, named.Version})
	}
	for _, listing := range result.Listed {
		if listing.Unknown {
			missing = append(missing, kind{group: listing.Resource.Group, name: listing.Resource.Resource})
		}
	}
	return missing
}

// addOwnCRDs installs the CRDs that the operator creates when it starts, since a hunt needs their schemas beforehand.
func (l *launcher) addOwnCRDs(result *deployed.TrialResult) (added bool, err error) {
	for _, crd := range result.CRDs {
		if l.isInstalled(crd.GetName()) || !l.hunted {
			continue
		}
		own := &unstructured.Unstructured{Object: map[string]any{"apiVersion": crd.GetAPIVersion(), "kind": crd.GetKind(), "spec": crd.Object["spec"]}}
		own.SetName(crd.GetName())
		own.SetLabels(crd.GetLabels())
		own.SetAnnotations(crd.GetAnnotations())
		l.tell("CRD", crd.GetName()+", as the operator itself creates it", "")
		if err := l.installed.AddCRD(input.Object{Unstructured: own}); err != nil {
			return false, err
		}
		added = true
	}
	return added, nil
}

func (l *launcher) isInstalled(crd string) bool {
	return slices.ContainsFunc(l.installed.CRDs, func(o input.Object) bool { return o.GetName() == crd })
}

// addMissingCRDs installs the CRDs that the operator asked for in vain, from anywhere in the project, or else from a dependency.
// If it cannot run without one that is in neither, it may get one that is made up.
func (l *launcher) addMissingCRDs(result *deployed.TrialResult) (added bool, err error) {
	missing := missingKinds(result)
	if len(missing) == 0 || unserved.Removed(result.Error) {
		return false, nil
	}
	if added, err = l.addCRDsFrom(l.root, missing); added || err != nil || result.Error == "" {
		return added, err
	}
	for _, module := range l.providers {
		if added, err = l.addCRDsFrom(module.Dir, missing); added || err != nil {
			return added, err
		}
	}
	l.installed.Typeless = !l.hasTypes
	for _, k := range missing {
		if crd, ok := l.installed.MakeUpCRD(schema.GroupVersionKind{Group: k.group, Version: k.version, Kind: k.name}); ok {
			l.tell("CRD", crd.GetName()+" is made up, since the operator needs it and the project lacks it. It takes any fields, and its scope is a guess",
				"name the manifests and the real CRD, each with --manifests")
			return true, l.installed.AddMissingCRD(crd, true)
		}
	}
	return false, fmt.Errorf("the operator needs the CRD of %s, which is not in its manifests, elsewhere in the project or in a dependency. "+
		"Name the manifests and that CRD's file, each with --manifests.\n%s", strings.TrimPrefix(missing[0].name+"."+missing[0].group, "."), result.Error)
}

func (l *launcher) addCRDsFrom(folder string, missing []kind) (added bool, err error) {
	for _, crd := range project.FindCRDs(folder) {
		wanted := slices.ContainsFunc(missing, func(k kind) bool { return project.Defines(crd, k.group, k.name) })
		if !wanted || l.isInstalled(crd.GetName()) {
			continue
		}
		l.tell("CRD", fmt.Sprintf("%s, from %s, since the operator needs it and the manifests lack it", crd.GetName(), l.shown(crd.File)), "")
		if err := l.installed.AddMissingCRD(crd, folder != l.root); err != nil {
			return false, err
		}
		added = true
	}
	return added, nil
}
