package world

import (
	"time"

	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Move is something that the scheduler can do, with what it is about.
type Move struct {
	loop.Move
	// Point has no class if no seed may depart at the move.
	Point schedule.Point
	// Process, Reflector and Call are what the move belongs to, where there is one.
	Process   *Process
	Reflector *Reflector
	Call      *Call
	// Event is how a watch event will stand in the trace.
	Event *trace.Entry
}

func newMove(rank loop.Rank, p *Process, point schedule.Point, do func()) *Move {
	m := &Move{Move: loop.Move{Name: point.Name, Rank: rank, Do: do}, Point: point, Process: p}
	if p != nil {
		m.Owner = p
	}
	return m
}

func (w *World) offer(m *Move) {
	w.hooks.Offered(m)
	w.Push(&m.Move)
}

// Pass comes to a point between the operators' moves, at which faults strike at once.
// It returns when the point's hold ends, if it was given one.
func (w *World) Pass(point schedule.Point) time.Time { return w.pass(nil, point) }

func (w *World) pass(p *Process, point schedule.Point) time.Time {
	m := newMove(loop.First, p, point, nil)
	w.hooks.Offered(m)
	m.Make()
	return m.NotBefore
}

// Perform calls work, and then done on the scheduler's goroutine. Work that may call
// a webhook, which may wait for the cluster, gets a goroutine of its own.
func (w *World) Perform(work, done func()) {
	if w.network.hasWebhooks {
		w.Go(work, done)
		return
	}
	work()
	w.Drain()
	done()
}

// Go calls work on a goroutine of its own, and then done on the scheduler's.
func (w *World) Go(work, done func()) {
	w.network.serving++
	go func() {
		defer w.Post(func() {
			w.network.serving--
			done()
		})
		work()
	}()
}
