package lab

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
)

// Compare makes a run, and compares it with the undisturbed ones unless it is one of them.
func (l *Lab) Compare(p plan.Plan) *check.Outcome {
	if p.Undisturbed {
		return l.Run(p)
	}
	base := l.Baseline(p)
	p.Patient = p.Patient || base.Runs[0].Plan.Patient
	for _, o := range base.Runs {
		p.Waiters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.Waiters, o.Waiters))))
	}
	o := l.run(p, base.Yardstick)
	l.judge(o, base)
	return o
}

// judge compares a run with a baseline, or with that of its own cluster if the seed has drawn another.
func (l *Lab) judge(o *check.Outcome, base *check.Baseline) {
	var against check.Lab = l
	if slices.Equal(o.Plan.Setup(), base.Runs[0].Plan.Setup()) {
		against = pinned{l, base}
	}
	l.setup.Suite(o.Plan.Off).Judge(o, against)
}

// A pinned is a lab that has the baseline of a run's own steps at hand.
type pinned struct {
	*Lab
	base *check.Baseline
}

func (p pinned) Baseline(of plan.Plan) *check.Baseline {
	if stepsOf(p.base.Runs[0].Plan) == stepsOf(of) {
		return p.base
	}
	return p.Lab.Baseline(of)
}

// Try makes a run and gives its full verdict. Its failure and its questions may be
// those of a run that was cut short, which is then their Run.
func (l *Lab) Try(p plan.Plan) *check.Outcome {
	o := l.confirm(l.spareWaits(p, l.Compare(p)))
	if !o.Passed() || p.Undisturbed {
		return o
	}
	y := l.Baseline(o.Plan).Yardstick
	for _, r := range o.Interim() {
		if y == nil || o.Failure != nil || !y.DiffersAt(o, r) {
			continue
		}
		cut := l.confirm(l.Compare(o.Plan.UpTo(r.Step)))
		for _, f := range cut.Questions {
			o.Add(f, l.Rules())
		}
		o.Failure = cut.Failure
	}
	return o
}

// spareWaits makes a run again with no faults in its Do steps, if one of those failed only for having waited.
func (l *Lab) spareWaits(p plan.Plan, o *check.Outcome) *check.Outcome {
	f := o.Failure
	if f == nil || p.Waits != plan.Exposed || o.Step == nil || !f.OfUser || !f.MayHeal || !slices.Contains(o.Waiters, o.Step.Index) {
		return o
	}
	why := "faults outlasted its wait"
	if !o.Outlasted {
		late := o.Plan.Plain()
		if late.Waits = plan.Late; !f.Like(l.Run(late).Failure) {
			return o
		}
		why = "it looks for a state that passes"
	}
	p.Waits = plan.Shielded
	spared := l.Compare(p)
	spared.Add(&check.Failure{
		Check: check.IdleFault, Cause: f.Cause, Warning: true,
		Message: fmt.Sprintf("%s: %s, so some runs were made again with no faults while it waits", o.Step.Title(), why),
	}, l.Rules())
	return spared
}

// confirm makes a run again with a long wait, if that might heal its failure. It returns the run that counts.
func (l *Lab) confirm(o *check.Outcome) *check.Outcome {
	f := o.Failure
	if f == nil || !f.MayHeal || o.Plan.Patient {
		return o
	}
	var again *check.Outcome
	if o.Plan.Undisturbed {
		again = l.Run(patient(o.Plan))
	} else {
		base := l.Baseline(o.Plan)
		again = l.run(patient(o.Plan), base.Yardstick)
		// If the wait has changed the end state, it takes undisturbed runs that wait as long to judge that.
		if again.Passed() && (o.End == nil || len(o.End.State.Changes(again.End.State)) > 0) {
			base = l.Baseline(again.Plan)
		}
		l.judge(again, base)
	}
	if !again.Passed() {
		return o
	}
	again.Enabled, again.Actions = o.Enabled, o.Actions
	again.Add(healedLate(f), l.Rules())
	return again
}
