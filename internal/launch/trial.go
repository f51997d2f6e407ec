package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/project"
)

// tryOut starts the operator until it lacks no CRD, and then settles on the samples.
func (l *launcher) tryOut(ctx context.Context, samples samples) error {
	for {
		result, err := l.trial(ctx, samples.all())
		if err != nil {
			return err
		}
		added, err := l.addMissingCRDs(result)
		switch {
		case err != nil:
			return err
		case added:
			if samples, err = l.gatherSamples(); err != nil {
				return err
			}
		case result.Error != "":
			return errors.New(strings.ReplaceAll(result.Error, l.temporary, "the manifests"))
		case l.sampled:
			return l.chooseSamples(samples, result)
		default:
			return nil
		}
	}
}

func (l *launcher) trial(ctx context.Context, samples []input.Object) (*deployed.TrialResult, error) {
	return l.startTrial(ctx, &deployed.Trial{Samples: bare(l.installed.Arrange(samples, ""))})
}

func (l *launcher) startTrial(ctx context.Context, trial *deployed.Trial) (*deployed.TrialResult, error) {
	l.setup.Trial, trial.Result = trial, filepath.Join(l.temporary, "trial.json")
	defer func() { l.setup.Trial = nil }()
	if err := l.start(ctx, nil); err != nil {
		return nil, fmt.Errorf("the operator's program failed at its first start (%v)", err) //nolint:errorlint // Its exit code is no verdict.
	}
	data, err := os.ReadFile(l.setup.Trial.Result)
	if err != nil {
		return nil, fmt.Errorf("the operator's program ended before it called main: %w", err)
	}
	result := &deployed.TrialResult{}
	return result, json.Unmarshal(data, result)
}

// A kind is one that the cluster lacks. It is named by its kind or its plural, or by nothing for any of its group.
type kind struct{ group, name string }

var (
	noMatch = regexp.MustCompile(`no matches for kind \\?"(\w+)\\?" in (?:version|group) \\?"([\w.-]+)`)
	noGroup = regexp.MustCompile(`complete list of server APIs: ([\w.-]+)/v\w+`)
)

func missingKinds(result *deployed.TrialResult) (missing []kind) {
	for _, found := range noMatch.FindAllStringSubmatch(result.Error, -1) {
		missing = append(missing, kind{found[2], found[1]})
	}
	for _, found := range noGroup.FindAllStringSubmatch(result.Error, -1) {
		missing = append(missing, kind{group: found[1]})
	}
	for _, listing := range result.Listed {
		if listing.Unknown {
			missing = append(missing, kind{listing.Resource.Group, listing.Resource.Resource})
		}
	}
	return missing
}

// addMissingCRDs installs, from anywhere in the project, the CRDs that the operator asked for in vain.
func (l *launcher) addMissingCRDs(result *deployed.TrialResult) (added bool, err error) {
	missing := missingKinds(result)
	if len(missing) == 0 {
		return false, nil
	}
	for _, crd := range project.FindCRDs(l.root) {
		wanted := slices.ContainsFunc(missing, func(k kind) bool { return project.Defines(crd, k.group, k.name) })
		if !wanted || slices.ContainsFunc(l.installed.CRDs, func(o input.Object) bool { return o.GetName() == crd.GetName() }) {
			continue
		}
		l.tell("CRD", fmt.Sprintf("%s, from %s, since the operator needs it and the manifests lack it", crd.GetName(), l.shown(crd.File)), "")
		if err := l.installed.AddCRD(crd); err != nil {
			return false, err
		}
		added = true
	}
	if k := missing[0]; !added && result.Error != "" {
		return false, fmt.Errorf("the operator needs the CRD of %s, which is neither in its manifests nor elsewhere in the project. "+
			"Name the manifests and that CRD's file, each with --manifests.\n%s", strings.TrimPrefix(k.name+"."+k.group, "."), result.Error)
	}
	return added, nil
}
