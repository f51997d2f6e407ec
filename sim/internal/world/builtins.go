package world

import (
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// builtins is the state of the built-in controllers' moves.
type builtins struct {
	actors []*actor
	// syncing is set while one is at work. They share a cache, so the others wait.
	syncing bool
}

type actor struct {
	*builtin.Actor
	// busy is set from the offer of its move until that is done.
	busy   bool
	author *author
}

func (w *World) buildControllers() {
	config := w.Builtins
	config.Seed = w.Seed
	w.Cluster = builtin.New(w.Server, config)
}

// BuiltinsBusy reports whether the built-in controllers have lasting work ahead.
func (w *World) BuiltinsBusy() bool { return w.builtins.syncing || w.Cluster.Busy() }

func (w *World) offerBuiltins() {
	if w.builtins.syncing || !w.Cluster.Due() {
		return
	}
	for _, a := range w.Cluster.Actors()[len(w.builtins.actors):] { // A fault may start more.
		w.builtins.actors = append(w.builtins.actors, &actor{Actor: a})
	}
	for _, a := range w.builtins.actors {
		if a.busy {
			continue
		}
		if key, ok := a.Peek(); ok {
			a.busy = true
			m := newMove(loop.Work, nil, schedule.Point{Class: schedule.Builtin, Lane: a.Name(), Name: a.Name() + " " + key}, func() { w.sync(a) })
			m.Blocked = func() bool { return w.builtins.syncing }
			w.offer(m)
		}
	}
}

func (w *World) sync(a *actor) {
	key, ok := a.Peek()
	if !ok {
		a.busy = false
		return
	}
	entry := w.Begin(&trace.Entry{Kind: trace.Builtin, Name: a.Name() + " " + key, Actor: a.Name(), Lane: a.Name()})
	a.author = &author{Writer: trace.Writer{Name: a.Name()}, entry: entry}
	w.builtins.syncing = true
	w.Perform(func() { entry.Refusal = a.Sync() }, func() { a.busy, w.builtins.syncing = false, false })
}
