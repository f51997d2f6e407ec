package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/expression"
	"github.com/reconsim/reconsim/scenarios/internal/recording"
	"github.com/reconsim/reconsim/sim"
)

func (b *builder) addInvariants(spec format.Spec) error {
	b.Config.Invariants = slices.Clone(b.Config.Invariants)
	for _, rule := range spec.Invariants {
		e, err := b.compile(rule.Condition)
		if err != nil {
			return err
		}
		b.Config.Invariants = append(b.Config.Invariants, named(cmp.Or(rule.Name, rule.CEL.Place.String()), b.followNamespaces(e, rule.CEL.Place)))
		b.selectors = append(b.selectors, selector{e.Reset, func() string {
			return fmt.Sprintf("%s: each picked no %s in any run, so the invariant was never evaluated; check its name, namespace and labels", rule.Each.Kind.Place, rule.Each.Kind.Value)
		}})
	}
	return nil
}

// A selector is something that a user wrote to pick objects or requests.
type selector struct {
	// reset forgets the runs so far, and reports whether it matched anything in them.
	reset   func() (matched bool)
	warning func() string
}

// warner returns what warns of those that have matched nothing in one campaign,
// unless its runs have only the few steps of a replay.
func (p *Plan) warner(replayed bool) func(*reports.Report) {
	ignored := slices.Contains(p.Config.Ignore, sim.Ignore{Check: "unmatched"})
	matched := make([]bool, len(p.selectors))
	return func(report *reports.Report) {
		for i, s := range p.selectors {
			if matched[i] = s.reset() || matched[i]; !matched[i] && !replayed && !ignored {
				unmatched.Warn(report, fmt.Sprint("selector ", i+1), s.warning())
			}
		}
	}
}

// followNamespaces returns an expression's condition, and has the plan warn of each namespace that it reads
// and that is never there. Whatever it says of all the objects in such a one is true.
func (b *builder) followNamespaces(e *expression.Expression, place input.Place) sim.Condition {
	existing, seen := b.existing, map[string]bool{}
	for _, name := range e.Namespaces {
		b.selectors = append(b.selectors, selector{
			reset: func() bool {
				// One that a step makes may be gone by the time of an assert.
				_, made := existing[recording.Key{GroupKind: schema.GroupKind{Kind: "Namespace"}, Name: name}]
				there := seen[name]
				delete(seen, name)
				return made || there
			},
			warning: func() string {
				return fmt.Sprintf("%s: the expression reads the namespace %q, which was not there in any run", place, name)
			},
		})
	}
	return func(ctx context.Context, cluster client.Reader) error {
		for _, name := range e.Namespaces {
			if !seen[name] {
				namespace := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "v1", "kind": "Namespace"}}
				seen[name] = cluster.Get(ctx, client.ObjectKey{Name: name}, namespace) == nil
			}
		}
		return e.Check(ctx, cluster)
	}
}

func named(name string, condition sim.Condition) sim.Condition {
	return func(ctx context.Context, cluster client.Reader) error {
		if err := condition(ctx, cluster); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
}

func (b *builder) assertCondition(name string, condition format.Condition) (sim.Step, error) {
	e, err := b.compile(condition)
	if err != nil {
		return sim.Step{}, err
	}
	e.NeedsObject = true // or a misspelt name would pass
	return sim.Expect(cmp.Or(name, "assert"), b.followNamespaces(e, condition.CEL.Place)), nil
}

func (b *builder) compile(condition format.Condition) (*expression.Expression, error) {
	var selector *expression.Selector
	if each := condition.Each; each != nil {
		kind, err := b.kind(each.Kind)
		if err != nil {
			return nil, err
		}
		selector = &expression.Selector{Kind: kind, Namespace: each.Namespace, Name: each.Name, Labels: each.Labels}
	}
	e, err := expression.Compile(condition.CEL.Value, selector, b.catalog)
	if err != nil {
		return nil, condition.CEL.Place.Wrap(err)
	}
	e.Message = condition.Message
	return e, nil
}
