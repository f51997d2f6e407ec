package lab

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Begin returns the baseline of the user's own steps. A failed assertion in those runs reaches the test.
func (l *Lab) Begin(p plan.Plan) *check.Baseline {
	l.candid = true
	defer func() { l.candid = false }()
	return l.Baseline(p)
}

// Baseline returns the undisturbed runs of a plan's steps, in its cluster.
func (l *Lab) Baseline(p plan.Plan) *check.Baseline {
	return remember(l, l.baselines, workload(p), func() *check.Baseline { return l.measure(p) })
}

// workload is the same for plans that have the same undisturbed runs.
func workload(p plan.Plan) string { return fmt.Sprint(p.Patient, p.Off, p.Setup()) + stepsOf(p) }

// stepsOf is the same for steps that do the same in an undisturbed run. Each of a hunt's errands has copies of its own.
func stepsOf(p plan.Plan) string {
	var key []byte
	for _, s := range p.Steps {
		switch {
		case s.HoldsCode():
			// Two functions may have one name. What is remembered keeps the step, so its address stays its own.
			key = fmt.Appendf(key, "%p", s)
		case s.Verb != step.Place:
			key = append(key, s.Identity()...)
		}
	}
	return string(key)
}

func (l *Lab) measure(p plan.Plan) *check.Baseline {
	base := &check.Baseline{Further: map[string]int{}}
	for n := range check.UndisturbedRuns {
		reference := p.Reference(n)
		reference.Record.Points = n == 0
		o := l.Reference(reference)
		if f := o.Failure; f != nil && f.MayHeal && !p.Patient && l.Run(patient(o.Plan)).Passed() {
			// The operators work by timers that cannot be seen, so every run has to wait for those.
			base = l.measure(patient(p))
			base.Runs[0].Add(healedLate(f), l.Rules())
			return base
		}
		if base.Runs = append(base.Runs, o); !o.Passed() {
			return base
		}
	}
	base.Yardstick = check.NewYardstick(base.Runs)
	return base
}

func patient(p plan.Plan) plan.Plan {
	p.Patient = true
	return p
}

func healedLate(f *check.Failure) *check.Failure {
	return f.Excused("a timer of the operator's own puts that right within 70 minutes")
}

// Cuts returns undisturbed runs that end at each earlier Settle of a baseline that has passed.
func (l *Lab) Cuts(base *check.Baseline) (cuts []*check.Outcome) {
	if base.Yardstick == nil {
		return nil
	}
	for _, r := range base.Runs[0].Interim() {
		// The second makes its steps at once, which matters only where they can race.
		for n, whole := range base.Runs[:2] {
			if p := whole.Plan.UpTo(r.Step); slices.ContainsFunc(p.Steps, (*step.Step).Acts) && (n == 0 || p.Races()) {
				cuts = append(cuts, l.confirm(l.Run(p)))
			}
		}
	}
	return cuts
}
