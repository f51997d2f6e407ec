package plan

import (
	"slices"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/nearest"
	"github.com/reconsim/reconsim/sim"
)

func (b *builder) addSteps(spec format.Spec) error {
	if slices.ContainsFunc(spec.Steps, hunts) {
		return b.addSamples(spec.Steps)
	}
	for _, written := range spec.Steps {
		step, err := b.step(written)
		if err != nil {
			return err
		}
		place := input.Place{File: written.Place.File, Line: written.Place.Line}.String()
		if written.Name != "" {
			place += ", " + written.Name
		}
		b.Steps = append(b.Steps, step.From(place))
	}
	return nil
}

func (b *builder) step(s format.Step) (sim.Step, error) {
	switch {
	case s.Apply != nil:
		return b.apply(*s.Apply)
	case s.Patch != nil:
		return b.patch(*s.Patch)
	case s.Delete != nil:
		return b.delete(*s.Delete)
	case s.Assert != nil && s.Assert.CEL != nil:
		return b.assertCondition(s.Name, s.Assert.Condition)
	case s.Assert != nil:
		return b.match(s.Assert.Source, sim.Assert)
	case s.Error != nil:
		return b.match(*s.Error, sim.Error)
	case s.Advance != nil:
		return sim.Advance(*s.Advance), nil
	case s.Restart != nil:
		return b.restart(s.Place, *s.Restart)
	case s.Upgrade != nil:
		return b.upgrade(s.Place, *s.Upgrade)
	case s.Fault != nil:
		return b.fault(*s.Fault)
	case s.Replay != nil:
		return b.replay(*s.Replay)
	}
	return sim.Settle(), nil
}

func (b *builder) fault(f format.Fault) (step sim.Step, err error) {
	spec := sim.FaultSpec{Type: f.Type, Name: f.Name, Verb: f.Verb, For: f.For, Count: f.Count}
	if f.Operator != nil {
		spec.Operator = f.Operator.Value
		if err := nearest.Check("operator", spec.Operator, namesOf(b.Config.Operators)); err != nil {
			return step, f.Operator.Place.Wrap(err)
		}
	}
	if spec.Kind, err = b.kindName(f.Kind); err != nil {
		return step, err
	}
	if on := f.On; on != nil {
		spec.On = &sim.Trigger{Verb: on.Verb, Name: on.Name, Subresource: on.Subresource, Nth: on.Nth, Change: on.Change}
		spec.On.Kind, err = b.kindName(on.Kind)
	}
	return sim.Fault(spec), err
}
