package engine

import (
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An actor is a built-in controller.
type actor struct {
	*builtin.Actor
	// busy is set from the offer of its move until that is done.
	busy   bool
	author *author
}

// builtinsBusy reports whether the built-in controllers have lasting work ahead.
func (r *run) builtinsBusy() bool { return r.syncing || r.timers.Busy() }

func (r *run) offerBuiltins() {
	if r.syncing || !r.timers.Due() {
		return
	}
	for _, a := range r.actors {
		if a.busy {
			continue
		}
		if key, ok := a.Peek(); ok {
			a.busy = true
			r.offer(&move{rank: workRank, blocked: func() bool { return r.syncing }, make: func() { r.sync(a) }},
				schedule.Point{Class: schedule.Builtin, Lane: a.Name(), Name: a.Name() + " " + key})
		}
	}
}

func (r *run) sync(a *actor) {
	key, ok := a.Peek()
	if !ok {
		a.busy = false
		return
	}
	r.current = r.record(&trace.Entry{Kind: trace.Builtin, Name: a.Name() + " " + key, Actor: a.Name(), Lane: a.Name()})
	a.author = &author{Writer: trace.Writer{Name: a.Name()}, entry: r.current}
	r.syncing = true
	r.perform(false, a.Sync, func() { a.busy, r.syncing = false, false })
}
