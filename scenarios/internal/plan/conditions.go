package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios/internal/expression"
	"github.com/reconsim/reconsim/sim"
)

func (b *builder) addInvariants(spec format.Spec) error {
	b.Config.Invariants = slices.Clone(b.Config.Invariants)
	for _, rule := range spec.Invariants {
		e, err := b.compile(rule.Condition)
		if err != nil {
			return err
		}
		b.Config.Invariants = append(b.Config.Invariants, named(cmp.Or(rule.Name, rule.CEL.Place.String()), e.Check))
		b.invariants = append(b.invariants, invariant{e, rule.Condition})
	}
	return nil
}

// An invariant is one of the scenario's own.
type invariant struct {
	*expression.Expression
	written format.Condition
}

// invariantWarner returns what warns of those that have had nothing to hold of in one campaign,
// unless its runs have only the few steps of a replay.
func (p *Plan) invariantWarner(replayed bool) func(*reports.Report) {
	ignored := slices.Contains(p.Config.Ignore, sim.Ignore{Check: "unmatched"})
	evaluated := make([]bool, len(p.invariants))
	return func(report *reports.Report) {
		for i, rule := range p.invariants {
			evaluated[i] = rule.Reset() || evaluated[i]
			if each := rule.written.Each; !evaluated[i] && !replayed && !ignored {
				unmatched.Warn(report, fmt.Sprint("invariant ", i+1), fmt.Sprintf(
					"%s: each picked no %s in any run, so the invariant was never evaluated; check its name, namespace and labels", each.Kind.Place, each.Kind.Value))
			}
		}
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
	return sim.Expect(cmp.Or(name, "assert"), e.Check), nil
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
