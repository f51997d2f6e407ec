package engine

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

const (
	// timerHorizon is how far off a timer may be and still be run at the end. Waiting
	// much longer would bring the informers' own resync.
	timerHorizon = time.Hour + 10*time.Minute
	// shortQuiet is the quiet period of a wait that is no Settle.
	shortQuiet = 25 * time.Second
)

// conclude runs the timers, takes the end state, and makes the probes.
func (r *run) conclude() {
	o := r.outcome
	r.faults.Heal()
	if o.Rested = r.Rest.QuietSince(); !r.runTimers() {
		return
	}
	if o.End = r.snapshot(nil); !r.judge(r.checks.AtEnd) {
		return
	}
	r.InspectCaches()
	r.probe(check.ResyncProbe, r.resyncAll)
	r.probe(check.RestartProbe, r.restartAll)
}

func (r *run) runTimers() bool {
	if r.plan.Patient && !r.linger(timerHorizon) {
		return false
	}
	var at time.Time
	if at, r.outcome.FarTimer = r.Rest.TimersRun(timerHorizon); at.IsZero() {
		return true
	}
	r.Rest.Allow(time.Until(at))
	return r.Until(r.guest.bounded(loop.At(at))) && r.rest(r.Quiet)
}

// probe makes one, if a check wants it. begin reports whether there was anything to probe.
func (r *run) probe(kind check.ProbeKind, begin func() bool) {
	if !r.checks.Wants(kind) {
		return
	}
	p := &check.Probe{Kind: kind}
	p.Changes, p.Net = r.answerTo(begin)
	first := len(r.Trace)
	if len(p.Net) > 0 {
		_, p.Again = r.answerTo(begin)
	}
	if r.Over() {
		return
	}
	failures := r.checks.Probed(&r.view, p)
	if len(failures) > 0 && r.outcome.FarTimer {
		r.outcome.End = r.snapshot(nil) // The timer would have brought this state about.
	}
	if r.report(failures); r.Over() {
		r.Trace = r.Trace[:first]
	}
}

// answerTo returns what changes after begin, and what the operators' part in that comes to.
func (r *run) answerTo(begin func() bool) ([]*trace.Change, []state.Difference) {
	before, outside := len(r.Ledger.History), r.view.Externals()
	if r.Over() || !begin() {
		return nil, nil
	}
	if r.Rest.Disturb(time.Now()); !r.rest(min(r.Quiet, shortQuiet)) {
		return nil, nil
	}
	changes := r.Ledger.History[before:]
	return changes, append(check.Net(&r.Ledger, changes), outside.Changes(r.view.Externals())...)
}

func (r *run) resyncAll() bool {
	all := r.Reflectors((*world.Reflector).Resyncs)
	if len(all) > 0 {
		r.Note("probe", string(check.ResyncProbe), "resyncs every informer, to see whether work was left undone")
	}
	for _, reflector := range all {
		r.Resync(reflector)
	}
	return len(all) > 0
}

func (r *run) restartAll() bool {
	ready := slices.DeleteFunc(r.Running(), func(p *world.Process) bool { return !p.Ready() })
	if len(ready) > 0 {
		r.Note("probe", string(check.RestartProbe), "restarts every operator, to see whether work was left undone")
	}
	for _, p := range ready {
		r.Kill(p, 0)
	}
	return len(ready) > 0
}
