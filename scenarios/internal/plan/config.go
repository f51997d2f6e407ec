package plan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/nearest"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
	"github.com/reconsim/reconsim/scenarios/internal/recording"
	"github.com/reconsim/reconsim/sim"
)

// A builder makes one plan. It follows the steps, to know what is there when each one starts.
type builder struct {
	*Plan
	registered []sim.Operator
	catalog    *catalog.Catalog
	existing   map[recording.Key]bool
	digest     digest
}

// Build makes the plan of one scenario.
func Build(config sim.Config, s *format.Scenario) (*Plan, error) { return build(config, s, digest{}) }

func build(config sim.Config, s *format.Scenario, d digest) (*Plan, error) {
	b := &builder{
		Plan:       &Plan{Name: s.Metadata.Name, File: s.Place.File, Config: config, Expect: s.Spec.Expect, Origin: filepath.ToSlash(s.Place.File), given: config},
		registered: config.Operators,
		catalog:    catalog.New(),
		existing:   map[recording.Key]bool{},
		digest:     d,
	}
	b.digest.addDocument(s.Document)
	if RealMain != nil && RealMain.settings != nil {
		b.selectors = slices.Clone(RealMain.selectors)
		b.digest.addDocument(RealMain.settings.Document)
	}
	b.setOptions(s.Spec)
	// The rules come last, since they may name kinds that the steps define.
	for _, stage := range []func(format.Spec) error{b.addPods, b.pickOperators, b.addFiles, b.learnCRDs, b.addSteps, b.addInvariants, b.addIgnores} {
		if err := stage(s.Spec); err != nil {
			return nil, err
		}
	}
	return b.Plan, nil
}

func (b *builder) setOptions(spec format.Spec) {
	c := &b.Config
	c.Runs, c.Seed, c.Quiet = cmp.Or(spec.Runs, c.Runs), cmp.Or(uint64(spec.Seed), c.Seed), cmp.Or(spec.Quiet, c.Quiet) //nolint:gosec // at least 0
	if spec.Faults != nil {
		c.Faults = spec.Faults.Faults
	}
	c.DisableBuiltins = slices.Concat(c.DisableBuiltins, spec.DisableBuiltins)
	c.EnableBuiltins = slices.Concat(c.EnableBuiltins, spec.EnableBuiltins)
	c.EnableChecks = slices.Concat(c.EnableChecks, spec.EnableChecks)
}

func (b *builder) addPods(spec format.Spec) error {
	var pods []sim.PodBehavior
	for _, pod := range spec.Pods {
		behavior := sim.PodBehavior{
			Namespace: pod.Namespace, Name: pod.Name, Labels: pod.Labels, Image: pod.Image,
			Outcome: sim.PodOutcome(pod.Outcome), After: pod.After, ExitCode: pod.ExitCode, Times: pod.Times,
		}
		if err := behavior.Validate(); err != nil {
			return pod.Place.Wrap(err)
		}
		pods = append(pods, behavior)
	}
	b.Config.Pods = slices.Concat(pods, b.Config.Pods) // the first match counts
	return nil
}

func (b *builder) pickOperators(spec format.Spec) error {
	if RealMain != nil && (spec.Operators == nil || len(spec.Operators) == 1) {
		return nil
	}
	registered := b.Config.Operators
	b.Config.Operators = nil
	for _, name := range spec.Operators {
		operator, err := operatorNamed(registered, name.Value)
		if err != nil {
			return name.Place.Wrap(err)
		}
		if slices.Contains(namesOf(b.Config.Operators), name.Value) {
			return name.Place.Errorf("the operator %q is listed twice", name.Value)
		}
		b.Config.Operators = append(b.Config.Operators, operator)
	}
	if len(spec.Operators) == 0 {
		b.Config.Webhooks = nil // nobody would serve them
	}
	if spec.Operators == nil && len(registered) > 0 {
		b.Notes = append(b.Notes, b.File+": spec.operators is missing, so only the built-in controllers ran; write [] if that is meant")
	}
	return nil
}

func operatorNamed(registered []sim.Operator, name string) (sim.Operator, error) {
	names := namesOf(registered)
	if i := slices.Index(names, name); i >= 0 {
		return registered[i], nil
	}
	var none sim.Operator
	return none, fmt.Errorf("%w\nFor your own operator, use `reconsim run --main PACKAGE`, or compile it in with scenarios.Main or scenarios.Test", nearest.Unknown("operator", name, names))
}

func namesOf(operators []sim.Operator) []string {
	names := make([]string, len(operators))
	for i, operator := range operators {
		names[i] = operator.Name()
	}
	return names
}

func (b *builder) addFiles(spec format.Spec) (err error) {
	c := &b.Config
	if c.CRDs, err = withPaths(c.CRDs, spec.CRDs); err != nil {
		return err
	}
	if c.Webhooks, err = withPaths(c.Webhooks, spec.Webhooks); err != nil {
		return err
	}
	c.RBAC, err = withPaths(c.RBAC, spec.RBAC)
	return err
}

// withPaths returns the configured paths, and those of a file that are not among them.
func withPaths(configured []string, paths []format.Path) ([]string, error) {
	all := slices.Clone(configured)
	for _, path := range paths {
		matches, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if !slices.ContainsFunc(all, func(other string) bool { return samePath(match, other) }) {
				all = append(all, match)
			}
		}
	}
	return all, nil
}

// expand takes a path for a glob only if nothing has that very name.
func expand(path format.Path) ([]string, error) {
	if err := checkRereadable(path.Value); err != nil {
		return nil, path.Place.Wrap(err)
	}
	_, missing := input.IsFolder(path.Value)
	if missing == nil {
		return []string{path.Value}, nil
	}
	if matches, _ := filepath.Glob(path.Value); len(matches) > 0 {
		return matches, nil
	}
	return nil, path.Place.Errorf("%w (paths are relative to the scenario file)", missing)
}

func (b *builder) learnCRDs(format.Spec) error {
	crds, err := input.Objects(b.Config.CRDs...)
	if err != nil {
		return b.locate(fmt.Errorf("reading the CRDs: %w", err))
	}
	for _, crd := range crds {
		b.catalog.Learn(crd.Unstructured)
	}
	b.digest.addObjects(crds)
	b.digest.addFiles(slices.Concat(b.Config.Webhooks, b.Config.RBAC))
	return nil
}

func (b *builder) addIgnores(spec format.Spec) error {
	b.Config.Ignore = slices.Clone(b.Config.Ignore)
	for _, rule := range spec.Ignore {
		kind, err := b.kindName(rule.Kind)
		if err != nil {
			return err
		}
		ignore := sim.Ignore{Check: rule.Check, Kind: kind, Namespace: rule.Namespace, Name: rule.Name, Field: rule.Field}
		if err := ignore.Validate(); err != nil {
			return rule.Place.Wrap(err)
		}
		b.Config.Ignore = append(b.Config.Ignore, ignore)
	}
	return nil
}

func (b *builder) kind(name format.Text) (catalog.Kind, error) {
	kind, err := b.catalog.Named(name.Value)
	if err != nil {
		return kind, name.Place.Wrap(err)
	}
	return kind, nil
}

// kindName returns a kind's proper name, or "" for none.
func (b *builder) kindName(name *format.Text) (string, error) {
	if name == nil {
		return "", nil
	}
	kind, err := b.kind(*name)
	return kind.Kind, err
}
