package engine

import (
	"fmt"

	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A verb is one kind of step.
type verb struct {
	// validate says what is wrong with a step, given the operators. It may be nil.
	validate func(*Setup, *step.Step) error
	// make makes the step, and reports whether the run is still on. One that acts has waited for its turn.
	make func(*run, *step.Step) bool
	// tell says what the step did, given its entry. If it is nil, the step's own words do.
	tell func(*trace.Entry) string
}

// verbs is filled by init, since the verbs themselves refer to it.
var verbs map[step.Verb]verb

func init() {
	verbs = map[step.Verb]verb{
		step.Apply:   applyVerb(),
		step.Patch:   patchVerb(),
		step.Delete:  deleteVerb(),
		step.Do:      doVerb(),
		step.Advance: advanceVerb(),
		step.Place:   placeVerb(),
		step.Settle:  settleVerb(),
		step.Assert:  settleVerb(),
		step.Error:   settleVerb(),
		step.Expect:  settleVerb(),
		step.Restart: restartVerb(),
		step.Upgrade: upgradeVerb(),
		step.Inherit: inheritVerb(),
	}
}

// Validate says what is wrong with the first step that cannot be made in this setup.
func (s *Setup) Validate(steps []*step.Step) error {
	for _, one := range steps {
		v, ok := verbs[one.Verb]
		if !ok {
			return &StepError{one, fmt.Errorf("there is no verb %q", one.Verb)}
		}
		if v.validate != nil {
			if err := v.validate(s, one); err != nil {
				return &StepError{one, err}
			}
		}
	}
	return nil
}
