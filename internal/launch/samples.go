package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/internal/deployed"
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/internal/project"
	"github.com/reconsim/reconsim/reports"
)

// samples are those that the user named, or else those that were found.
type samples struct {
	named []input.Object
	found []project.Sample
	// passedOver says what is wrong with the rest of the folders that were named.
	passedOver []error
}

func (s samples) all() []input.Object {
	all := slices.Clone(s.named)
	for _, sample := range s.found {
		all = append(all, sample...)
	}
	return all
}

// huntReplay returns nil for anything but the replay file of a hunt.
func huntReplay(path string) *reports.Replay {
	if filepath.Ext(path) != ".json" {
		return nil
	}
	if replay, err := reports.ReadReplay(path); err == nil && replay.Scenario == deployed.HuntScenario {
		return replay
	}
	return nil
}

// takeSingles makes a sample of each custom object that is the only one of its kind in the manifests, if the operator
// watches that kind and starts without it. Such an operator is likely to pass over a second one. It returns the trial that holds now.
func (l *launcher) takeSingles(ctx context.Context, s *samples, trial *deployed.TrialResult) (*deployed.TrialResult, error) {
	singles := slices.DeleteFunc(l.installed.Singles(), func(single project.Sample) bool { return !watches(trial, l.installed.Resource(single)) })
	if len(singles) == 0 || !l.hunted || len(l.Samples)+len(l.settings.Samples) > 0 {
		return trial, nil
	}
	all, with := l.installed.Objects, samples{found: slices.Concat(singles, s.found)}
	l.installed.Objects = slices.DeleteFunc(slices.Clone(all), func(o input.Object) bool {
		return slices.ContainsFunc(singles, func(single project.Sample) bool { return single.Object().Unstructured == o.Unstructured })
	})
	without, err := l.trial(ctx, with.all())
	if err != nil || without.Error != "" || without.Cut && !trial.Cut || len(without.Listed) < len(trial.Listed) {
		l.installed.Objects = all
		return trial, err
	}
	*s = with
	return without, nil
}

func whatItWatches(trial *deployed.TrialResult) string {
	var resources []string
	for _, listing := range trial.Listed {
		resources = append(resources, listing.Resource.String())
	}
	if slices.Sort(resources); len(resources) == 0 {
		return ""
	}
	return ". It watches " + strings.Join(slices.Compact(resources), ", ")
}

func watches(trial *deployed.TrialResult, resource schema.GroupResource) bool {
	return slices.ContainsFunc(trial.Listed, func(listing deployed.Listing) bool { return listing.Resource == resource })
}

func (l *launcher) gatherSamples() (s samples, err error) {
	switch {
	case !l.sampled:
	case len(l.Samples) == 0:
		s.found = l.installed.FindSamples(l.root)
	default:
		if s.named, s.passedOver, err = l.installed.ReadSamples(l.inModule(l.Samples)...); err == nil && len(s.named) == 0 {
			err = fmt.Errorf("%s holds no object of a kind that the cluster has", strings.Join(l.Samples, ", "))
		}
		l.installed.Complete(s.named)
	}
	return s, err
}

// chooseSamples takes, of each kind that the operator watches, the first sample that the cluster accepted.
func (l *launcher) chooseSamples(ctx context.Context, s samples, trial *deployed.TrialResult) (err error) {
	for _, reason := range s.passedOver {
		l.tell("note", "a sample is passed over: "+reason.Error(), "")
	}
	for _, o := range s.named {
		if err := l.installed.Misfit(o); err != nil {
			return o.Place().Errorf("%s %s: %w", o.GetKind(), o.GetName(), err)
		}
	}
	chosen, change, madeUp := s.named, "", false
	if len(chosen) == 0 {
		chosen, change = l.installed.Join(l.accepted(s.found, trial)), "change with --samples"
	}
	if len(chosen) == 0 && !slices.ContainsFunc(s.found, func(sample project.Sample) bool { return watches(trial, l.installed.Resource(sample)) }) {
		if chosen, err = l.builtInSamples(ctx, trial); err != nil {
			return err
		}
		if madeUp = len(chosen) == 0; madeUp {
			if chosen, err = l.makeUpSamples(ctx, trial); err != nil {
				return err
			}
		}
	}
	if len(chosen) == 0 {
		return noSample(trial)
	}
	for _, o := range chosen {
		l.tell("sample", fmt.Sprintf("%s %s, %s", o.GetKind(), o.GetName(), l.originOf(o, madeUp)), change)
		change = ""
	}
	home := onlyNamespace(trial, l.installed.IsNamespacedCustom)
	chosen, rehearsed, err := l.withWorkloads(ctx, chosen, home)
	if err != nil {
		return err
	}
	arranged, err := l.withNamespaces(ctx, bare(l.installed.Arrange(chosen, home)), rehearsed)
	if err != nil {
		return err
	}
	if l.chosen = arranged; !l.Hunt {
		l.setup.Secrets = slices.DeleteFunc(slices.Clone(arranged), func(o *unstructured.Unstructured) bool { return o.GetKind() != "Secret" })
		return nil
	}
	file, err := l.save("samples.json", arranged)
	if err != nil {
		return err
	}
	scenario, err := l.save("hunt.json", map[string]any{
		"apiVersion": format.APIVersion, "kind": "Scenario", "metadata": map[string]any{"name": l.setup.Name},
		"spec": map[string]any{"steps": []any{map[string]any{"hunt": map[string]any{"file": filepath.Base(file)}}}},
	})
	l.setup.Hunt, l.Flags = scenario, append(l.Flags, scenario)
	return err
}

var unservedWebhook = regexp.MustCompile(`failed calling webhook ("[^"]+").*(connection refused|could not find the requested resource)`)

func noSample(trial *deployed.TrialResult) error {
	for _, refusal := range slices.Sorted(maps.Values(trial.Refused)) {
		if found := unservedWebhook.FindStringSubmatch(refusal); found != nil {
			return fmt.Errorf("the cluster takes no sample, since the manifests install the webhook %s and main does not serve it. "+
				"Switch it on with arguments after --, or name other manifests with --manifests", found[1])
		}
	}
	return errors.New("there is no sample to hunt with; name a file of objects that the operator acts on, with --samples" + whatItWatches(trial))
}

const mostFieldsTold = 3

func (l *launcher) originOf(sample input.Object, madeUp bool) string {
	switch {
	case madeUp && sample.File != "":
		return "made up from an example in " + l.shown(sample.File)
	case madeUp:
		return "made up"
	case sample.File == "":
		return "made from its schema"
	}
	origin := "from " + l.shown(sample.File)
	if pruned := l.installed.Pruned(sample); len(pruned) > 0 {
		origin += ", without the unknown " + plain.First(pruned, mostFieldsTold)
	}
	if guessed := l.installed.Guessed(sample); len(guessed) > 0 {
		origin += ", with made-up values for " + plain.First(guessed, mostFieldsTold)
	}
	return origin
}

func (l *launcher) accepted(found []project.Sample, trial *deployed.TrialResult) (chosen []input.Object) {
	done := map[schema.GroupResource]bool{}
	for _, sample := range found {
		resource := l.installed.Resource(sample)
		if done[resource] || !watches(trial, resource) && len(trial.Listed) > 0 && !trial.Cut {
			continue
		}
		if !l.passesOver(sample, trial) {
			chosen, done[resource] = append(chosen, sample...), true
		}
	}
	return chosen
}

// passesOver reports whether the cluster refused some part of a sample, and tells of that.
// An operator that fails at its start ends the trial before any is offered, so their schemas are asked too.
func (l *launcher) passesOver(sample project.Sample, trial *deployed.TrialResult) bool {
	for _, part := range l.installed.Arrange(sample, "") {
		refusal := trial.Refused[deployed.Fingerprint(part.Unstructured)]
		if err := l.installed.Misfit(part); err != nil {
			refusal = cmp.Or(refusal, err.Error())
		}
		if o := sample.Object(); refusal != "" {
			l.tell("note", fmt.Sprintf("%s is passed over: %s", cmp.Or(l.shownIfAny(o.File), "The "+o.GetKind()+" made from its schema"), refusal), "")
			return true
		}
	}
	return false
}

func (l *launcher) shownIfAny(file string) string {
	if file == "" {
		return ""
	}
	return l.shown(file)
}

// onlyNamespace returns the one namespace in which the operator looks for some resources, or "".
func onlyNamespace(trial *deployed.TrialResult, among func(schema.GroupResource) bool) (only string) {
	for _, listing := range trial.Listed {
		if among(listing.Resource) {
			if listing.Namespace == "" {
				return ""
			}
			only = cmp.Or(only, listing.Namespace)
		}
	}
	return only
}
