package plan

import (
	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/nearest"
	"github.com/reconsim/reconsim/sim"
)

// running returns the name of the scenario's operator that a step is about.
func (b *builder) running(step input.Place, given *format.Text) (string, error) {
	names := namesOf(b.Config.Operators)
	switch {
	case given == nil && len(names) == 1:
		return names[0], nil
	case given == nil:
		return "", step.Errorf(`spec.operators has %d, so the step needs "operator" to name one of them`, len(names))
	}
	if err := nearest.Check("operator", given.Value, names); err != nil {
		return "", given.Place.Errorf("%w; it must be one of spec.operators", err)
	}
	return given.Value, nil
}

func (b *builder) restart(step input.Place, r format.Restart) (sim.Step, error) {
	name, err := b.running(step, r.Operator)
	return sim.Restart(name), err
}

func (b *builder) upgrade(step input.Place, u format.Upgrade) (sim.Step, error) {
	name, err := b.running(step, u.Operator)
	if err != nil {
		return sim.Step{}, err
	}
	to, err := operatorNamed(b.registered, u.To.Value)
	if err != nil {
		return sim.Step{}, u.To.Place.Wrap(err)
	}
	return sim.Upgrade(name, to), nil
}
