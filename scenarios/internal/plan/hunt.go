package plan

import (
	"context"
	"slices"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

// IsHunt reports whether the plan has samples in place of steps.
func (p *Plan) IsHunt() bool { return len(p.Samples) > 0 }

// IsWhole reports whether the plan cannot be split by its seeds.
func (p *Plan) IsWhole() bool { return p.IsReplay() || p.IsHunt() }

func (p *Plan) run(ctx context.Context, config sim.Config) (*reports.Report, error) {
	if p.IsHunt() {
		return sim.Hunt(ctx, config, p.Samples...)
	}
	return sim.Explore(ctx, config, p.Steps...)
}

func hunts(s format.Step) bool { return s.Hunt != nil }

// addSamples pools the objects of the steps, which must all be hunts.
func (b *builder) addSamples(steps []format.Step) error {
	if i := slices.IndexFunc(steps, func(s format.Step) bool { return !hunts(s) }); i >= 0 {
		return steps[i].Place.Errorf("a hunt makes its own steps, so it goes with no other verb; list what the samples need under hunt too, or move this step to a scenario of its own")
	}
	for _, s := range steps {
		objects, err := b.read(*s.Hunt)
		if err != nil {
			return err
		}
		for _, object := range ownersFirst(objects) {
			sample, err := b.admit(object.unpack())
			if err != nil {
				return about(object.unpack(), err)
			}
			b.Samples = append(b.Samples, sample)
		}
	}
	if len(b.Samples) == 0 {
		return steps[0].Place.Errorf("there is no sample to hunt with; name a file that holds an object")
	}
	return nil
}
