package engine

import (
	"strconv"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// calm is how long nothing has to change before the plain schedule makes the next step.
	calm = 2 * time.Second
	// calmAtMost is how long a step waits for that.
	calmAtMost = 2 * time.Minute
)

// makeSteps makes all the steps and the last Settle, and reports whether the run is still on.
func (r *run) makeSteps() bool {
	var previous *step.Step
	for _, s := range r.Steps {
		if !r.makeStep(s, previous) {
			return false
		}
		previous = s
	}
	return r.settle(&step.Step{Verb: step.Settle, Index: -1}, previous)
}

func (r *run) makeStep(s, previous *step.Step) bool {
	switch {
	case s.Settles():
		return r.settle(s, previous)
	case s.Verb == step.Advance:
		return r.advance(s)
	case s.Verb == step.Place:
		if !r.Undisturbed {
			r.place(s)
		}
		return true
	}
	if !r.awaitTurn(s, previous) || !r.act(s) {
		return false
	}
	r.stepped, r.slow = time.Now(), slowUpdates{}
	r.disturb(r.stepped)
	r.Schedule.Stepped()
	return true
}

func (r *run) recordStep(s *step.Step) *trace.Entry {
	r.current = r.record(&trace.Entry{Kind: trace.Step, Name: "step " + strconv.Itoa(s.Index), Actor: "user", Lane: "user", Step: s})
	return r.current
}

func (r *run) advance(s *step.Step) bool {
	r.recordStep(s)
	r.advanced += s.For
	return r.wait(time.Now().Add(s.For))
}

// wait lets the operators work until then.
func (r *run) wait(end time.Time) bool {
	return r.until(func(now time.Time, idle bool) (bool, time.Time) {
		return now.After(end) || now.Equal(end) && idle, end
	})
}

// awaitTurn waits for the moment at which a step that acts is made. After a
// Settle, an Advance or a placed fault, that is at once.
func (r *run) awaitTurn(s, previous *step.Step) bool {
	follows := previous == nil || !previous.Settles() && previous.Verb != step.Advance && previous.Verb != step.Place
	if r.Timing.Pace == schedule.AtRest && (previous == nil || !previous.Settles()) && !r.rest(r.Quiet) {
		return false
	}
	r.stepWaits = follows && r.Timing.Pace == schedule.WhenCalm
	defer func() { r.stepWaits = false }()
	turn := r.interlude(schedule.Turn, "before step "+strconv.Itoa(s.Index+1))
	if !r.stepWaits {
		return r.collect()
	}
	began := time.Now()
	return r.until(func(now time.Time, idle bool) (bool, time.Time) {
		due := later(later(r.progress.Last, began).Add(calm), turn.afterTime)
		overdue := now.Sub(later(began, turn.afterTime)) > calmAtMost
		return !r.stepWaits || idle && !now.Before(due) || overdue, due
	})
}

// interlude is a point between the operators' moves, at which faults strike at once.
func (r *run) interlude(class schedule.Class, name string) *move {
	m := &move{}
	if r.collect() {
		r.decide(m, schedule.Point{Class: class, Name: name})
	}
	for _, d := range m.strikes {
		r.strike(m, d)
	}
	return m
}
