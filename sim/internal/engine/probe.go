package engine

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// timerHorizon is how far off a RequeueAfter may be and still be run at the
	// end. Waiting much longer would bring the informers' own resync.
	timerHorizon = time.Hour + 10*time.Minute
	// probeQuiet is the quiet period after a probe. It outlasts a leader's lease.
	probeQuiet = 25 * time.Second
)

// A probe gives the operators a reason to look at everything again.
type probe struct {
	name string
	// begin reports whether there was anything to probe.
	begin func(*run) bool
}

var probes = []probe{{"a resync", (*run).resyncAll}, {"a restart", (*run).restartAll}}

// conclude runs the checks of the end state, and sets the outcome.
func (r *run) conclude() {
	r.heal()
	r.outcome.Began, r.outcome.Rested = r.began, r.quietSince()
	far, on := r.runTimers(timerHorizon)
	if !on {
		return
	}
	r.outcome.FarTimer = far
	r.snapshot()
	if r.progress.Hasty && r.Yardstick != nil && r.Yardstick.Diverges(&r.outcome, r.Rules) != nil {
		r.bePatient()
		r.snapshot()
	}
	r.judge(func() []*checks.Failure { return checks.Leaks(r.externals(), r.exists) })
	for _, p := range r.running() {
		r.checkCaches(p)
	}
	deletes := len(r.outcome.Deletes)
	if !r.Rules.Cover(checks.MissedWakeup, trace.Ref{}, "") {
		r.probeAll(far)
	}
	if !r.over {
		outcome := r.outcome // A pointer into the run would keep its whole cluster alive.
		outcome.Deletes, outcome.Paced = outcome.Deletes[:deletes], r.progress.Paced
		r.Outcome = &outcome
	}
}

func (r *run) snapshot() {
	r.outcome.End, r.outcome.Paced = r.ledger.Snapshot(r.externals()), r.progress.Paced
	r.outcome.EndsAt = len(r.Trace)
}

func (r *run) externals() (snapshot state.Snapshot) {
	if r.Externals != nil {
		r.judging.Store(true)
		defer r.judging.Store(false)
		r.guarded("an external's Resources", func() { snapshot = r.Externals() })
	}
	return snapshot
}

// probeAll is the check missed-wakeup. If a timer was too far off to be run, it
// would have done the work in the end, so that is only a warning.
func (r *run) probeAll(farTimer bool) {
	for _, p := range probes {
		first := r.probe(p)
		if len(first) == 0 {
			continue
		}
		end := len(r.Trace)
		f := checks.Woken(p.name, first, r.probe(p), r.progress.Paced, r.Rules)
		if f == nil || r.over {
			continue
		}
		if f.Warning = farTimer; farTimer {
			r.snapshot()
		}
		if r.report(f); r.over {
			r.Trace = r.Trace[:end]
		}
	}
}

// probe returns what the operators change in answer to it.
func (r *run) probe(p probe) []state.Difference {
	changes, outside := len(r.ledger.History), r.externals()
	if r.over || !p.begin(r) {
		return nil
	}
	r.disturb(time.Now())
	if !r.rest(min(r.Quiet, probeQuiet)) {
		return nil
	}
	return slices.Concat(checks.Net(&r.ledger, r.ledger.History[changes:]), outside.Changes(r.externals()))
}

func (r *run) resyncAll() bool {
	lanes := r.lanes((*lane).resyncs)
	if len(lanes) > 0 {
		r.note("probe", "resyncs every informer, to see whether work was left undone")
	}
	for _, l := range lanes {
		r.replayCache(l)
	}
	return len(lanes) > 0
}

func (r *run) restartAll() bool {
	ready := slices.DeleteFunc(r.running(), func(p *process) bool { return !p.Ready() })
	if len(ready) > 0 {
		r.note("probe", "restarts every operator, to see whether work was left undone")
	}
	for _, p := range ready {
		r.stop(p, 0)
	}
	return len(ready) > 0
}
