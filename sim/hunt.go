package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/budget"
	"github.com/reconsim/reconsim/internal/crdschema"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/shards"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Hunt makes the workloads itself, from sample objects. Those of the kinds in
// config.CRDs are varied, or all if there are none; the others are what they need.
// Every check and built-in controller is on, and so is every fault unless
// config.Faults is set.
//
// config.Runs is the budget of the whole hunt, and 0 stands for 2,000, of which a hunt
// leaves the rest once it seldom reaches anything new. config.Seed
// picks what comes after the sweeps. A deadline of ctx is a budget too. Behaviour
// that only the author's intent can judge is listed as the report's questions.
func Hunt(ctx context.Context, config Config, samples ...client.Object) (*reports.Report, error) {
	report, err := config.hunt(ctx, "", samples)
	repanic(err)
	if err == nil {
		err = config.publish(report)
	}
	return report, err
}

// TestSamples is to [Hunt] what [Test] is to [Explore]. Questions are logged, and
// do not fail t. RECONSIM_SEED leaves the budget as it is.
func TestSamples(t TB, config Config, samples ...client.Object) {
	if t.Helper(); gotest.LeaveOut(t) {
		return
	}
	if err := config.overrideAs(t.Name(), true); err != nil {
		t.Fatalf("reconsim: %v", err)
		return
	}
	ctx, stop := gotest.Context()
	defer stop()
	report, err := config.hunt(ctx, t.Name(), samples)
	if err == nil && config.ReplayFile == "" {
		for f := range report.All() {
			f.Repeat = gotest.RepeatHunt(t.Name(), report.Seed, cmp.Or(config.Runs, budget.HuntRuns))
		}
	}
	conclude(t, config, report, err)
}

func (c Config) hunt(ctx context.Context, test string, samples []client.Object) (*reports.Report, error) {
	if len(samples) == 0 {
		return nil, errors.New("a hunt needs a sample; give it an object that the operator acts on")
	}
	c.EnableChecks, c.EnableBuiltins = slices.Concat(c.EnableChecks, []string{"all"}), slices.Concat(c.EnableBuiltins, []string{"all"})
	// An error numbers the rules for Pods, so it has to come before the hunt adds its own.
	if err := c.builtins().Validate(); err != nil {
		return nil, err
	}
	ownRules := len(c.Pods)
	for _, image := range slices.Backward(workload.BrokenImages) {
		c.Pods = append([]PodBehavior{{Image: "*" + image.Tag + "*", Outcome: PodOutcome(image.Outcome)}}, c.Pods...)
	}
	if !c.Faults.chosen {
		c.Faults = AllFaults()
	}
	options, err := c.campaign(budget.HuntRuns)
	if err != nil {
		return nil, err
	}
	options.Repeats = c.Seed != 0
	applies := make([]Step, len(samples))
	for i, sample := range samples {
		applies[i] = Apply(sample).From(fmt.Sprintf("sample %d", i+1))
	}
	steps, notes, err := fit(options.Setup, applies...)
	if err != nil {
		return nil, err
	}
	made, err := c.huntOf(*options, samples, objectsOf(steps))
	if err != nil {
		return nil, err
	}
	made.Shard = shards.Of(ctx)
	report, err := c.runHunt(followPods(ctx, options, ownRules), test, made, hunt.SecretsOf(made.Objects()))
	if err != nil {
		return nil, presentable(err, steps)
	}
	report.Notes = append(notes, report.Notes...)
	return report, nil
}

func objectsOf(steps []*step.Step) []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, len(steps))
	for i, s := range steps {
		objects[i] = s.Object
	}
	return objects
}

func (c Config) runHunt(ctx context.Context, test string, options hunt.Options, secrets *hunt.Secrets) (*reports.Report, error) {
	if options.Replay != nil {
		if err := secrets.Restore(options.Replay); err != nil {
			return nil, fmt.Errorf("%s: %w; run the file with the samples of its hunt", c.ReplayFile, err)
		}
	}
	report, err := hunt.Run(ctx, test, options)
	if errors.As(err, &campaign.ReplayError{}) {
		err = fmt.Errorf("%s: %w; restore the file, or hunt again to make a new one", c.ReplayFile, err)
	}
	if err == nil {
		secrets.Withhold(report)
	}
	return report, err
}

// huntOf sorts the prepared samples, and finds their schemas.
func (c Config) huntOf(options campaign.Options, samples []client.Object, objects []*unstructured.Unstructured) (hunt.Options, error) {
	made := hunt.Options{Options: options, Thrifty: c.Runs == 0, Definitions: map[*unstructured.Unstructured]*crdschema.Definition{}}
	crds, err := input.Objects(c.CRDs...)
	if err != nil {
		return made, err
	}
	for _, o := range objects {
		if made.Definitions[o], err = crdschema.Find(crds, o.GroupVersionKind()); err != nil {
			return made, err
		}
	}
	made.Given = sorted(options.Setup, objects)
	if legacy := options.Setup.Legacy(); legacy != nil {
		made.Inherited = sorted(options.Setup, legacy.Samples)
	}
	if len(made.Given.Samples) == 0 {
		return made, errors.New("the samples are only Namespaces; add an object that the operator acts on")
	}
	made.Language = c.language(samples, objects)
	return made, nil
}

// sorted tells the samples from what they need.
func sorted(setup *engine.Setup, objects []*unstructured.Unstructured) *workload.Given {
	var installed []*unstructured.Unstructured
	for _, operator := range setup.Operators {
		installed = append(installed, operator.Installed...)
	}
	return workload.Sorted(objects, installed, func(o *unstructured.Unstructured) bool { return isCustom(setup, o) }, func(o *unstructured.Unstructured) bool {
		mapping, err := setup.Mapper.RESTMapping(o.GroupVersionKind().GroupKind())
		return err != nil || mapping.Scope.Name() == meta.RESTScopeNameNamespace // The first run reports an unknown kind.
	})
}

// language is Go for an author who wrote a sample in Go, and otherwise that of scenario files.
func (c Config) language(samples []client.Object, prepared []*unstructured.Unstructured) workload.Language {
	if slices.ContainsFunc(samples, func(o client.Object) bool { _, plain := o.(*unstructured.Unstructured); return !plain }) {
		return workload.Go{Samples: prepared}
	}
	scenario := workload.Scenario{CRDs: c.CRDs, Webhooks: c.Webhooks, RBAC: c.RBAC}
	for _, o := range c.Operators {
		if o.hosted.Main != nil {
			return workload.Scenario{} // A real main brings its manifests.
		}
		scenario.Operators = append(scenario.Operators, o.Name())
	}
	return scenario
}

func isCustom(setup *engine.Setup, o *unstructured.Unstructured) bool {
	for defined := range setup.Definitions.Objects() {
		if crd, ok := defined.(*apiextensionsv1.CustomResourceDefinition); ok && crd.Spec.Group == o.GroupVersionKind().Group && crd.Spec.Names.Kind == o.GetKind() {
			return true
		}
	}
	return false
}
