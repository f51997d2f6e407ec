package engine

import (
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// doLimit is the virtual time after which a Do step is taken never to return.
const doLimit = 30 * 24 * time.Hour

// doVerb calls the user's function. Its requests go before all other moves, so the
// operators work only while it waits.
//
// Faults strike meanwhile, and the function's timeouts know nothing of them. So once
// the run has departed from the plain schedule, the function's next look at the cluster
// after a wait is answered only at rest. A poll then sees at once what it is waiting
// for, even if its time is up, unless the operator never gets there.
func doVerb() verb {
	return verb{make: (*run).do, tell: func(e *trace.Entry) string {
		if len(e.Changes) == 1 {
			return fmt.Sprintf("%q %s", e.Step.Name, phrase.Change(e.Changes[0]))
		}
		return fmt.Sprintf("does %q", e.Step.Name)
	}}
}

// doing is a Do step under way.
type doing struct {
	*run
	step  *step.Step
	entry *trace.Entry

	// calls counts its writes that wait, and looks holds its reads that do.
	calls int
	looks []chan struct{}
	// active is when it was last answered, and waited is set once it has let time pass.
	active time.Time
	waited bool
	// rested is the number of departures at its last look at rest, or -1 if it has written since.
	rested int

	done bool
	err  error
}

func (r *run) do(s *step.Step) bool {
	if !r.recoverFor(s) {
		return false
	}
	d := &doing{run: r, step: s, entry: r.record(s), active: time.Now(), rested: -1}
	r.user.doing.Store(d)
	c, err := r.userClient()
	if err == nil {
		d.call(c)
		err = d.await()
	}
	if err != nil {
		r.Stop(&StepError{s, err})
	}
	return !r.Over()
}

// recoverFor lets the operators get over the faults so far, before a step that is known to
// wait for them. It may look at a fake in memory, and such a look cannot be put off.
func (r *run) recoverFor(s *step.Step) bool {
	if len(r.faults.Fired) == 0 || !slices.Contains(r.plan.Waiters, s.Index) {
		return true
	}
	defer r.faults.Heal()()
	return r.rest(min(r.Quiet, shortQuiet))
}

func (d *doing) call(c client.Client) {
	ctx := world.AsOutsider(d.Context(), d.look)
	go func() {
		var err error
		defer d.Post(func() {
			d.done, d.err = true, err
			d.outcome.Outlasted = err != nil && d.waited && d.plan.Waits == plan.Exposed && d.unsettled()
		})
		world.Catch(d.step.Title(), func() { err = d.step.Do(ctx, c) }, func(escape *world.Escape) {
			escape.Check, err = string(check.Converged), escape
		})
	}()
}

// await makes moves until the function has returned, and returns its error.
func (d *doing) await() error {
	giveUp, allowed, resume := time.Now().Add(doLimit), time.Now(), func() {}
	defer func() { resume() }()
	for !d.done && time.Now().Before(giveUp) && d.Until(func(now time.Time, _ bool) (bool, time.Time) {
		d.Rest.Allow(now.Sub(allowed))
		if allowed = now; !d.waited && !d.done && d.calls+len(d.looks) == 0 {
			d.waited, d.outcome.Waiters = true, append(d.outcome.Waiters, d.step.Index)
			if d.plan.Waits == plan.Shielded {
				resume = d.faults.Heal()
			}
		}
		return d.done || len(d.looks) > 0 || !now.Before(giveUp), giveUp
	}) {
		d.answerLooks()
	}
	if !d.done {
		return fmt.Errorf("it had not returned after %s of virtual time", doLimit)
	}
	return d.err
}

// look is called on the function's goroutine before it reads anything.
func (d *doing) look() {
	if d.plan.Undisturbed || d.plan.Waits == plan.Shielded {
		return
	}
	answered := make(chan struct{})
	d.Post(func() { d.looks = append(d.looks, answered) })
	select {
	case <-answered:
	case <-d.Context().Done():
	}
}

func (d *doing) answerLooks() {
	if !d.done && time.Now().After(d.active) && d.unsettled() {
		if d.rest(d.Quiet) && d.plan.Patient {
			d.linger(timerHorizon)
		}
		d.rested = d.faults.Departed
	}
	for _, answered := range d.looks {
		close(answered)
	}
	d.looks, d.active = nil, time.Now()
}

// unsettled reports whether the operators may be behind where they would be in an undisturbed run.
func (d *doing) unsettled() bool {
	return (d.plan.Waits == plan.Late || d.faults.Departed > d.user.departedAtRest) && d.rested != d.faults.Departed
}

// wrote takes in a write of the function. It is a step of the user like any other.
func (d *doing) wrote() {
	if d.active, d.rested = time.Now(), -1; d.plan.Waits != plan.Shielded {
		d.acted(d.step)
	}
}
