package engine

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func (l *lane) fullName() string { return l.process.Name + " " + l.name }

// lanes returns those of the running operators for which keep holds.
func (r *run) lanes(keep func(*lane) bool) []*lane {
	var lanes []*lane
	for _, p := range r.running() {
		lanes = append(lanes, p.lanes...)
	}
	return slices.DeleteFunc(lanes, func(l *lane) bool { return !keep(l) })
}

func (l *lane) connected() bool { return l.watch != nil && !l.stream.gone() }

// resyncs reports whether the lane's cache can be replayed. That takes the hooks.
func (l *lane) resyncs() bool { return l.informer != nil && l.informer.HasSynced() }

func (r *run) strikeWatch(m *move, d *schedule.Departure) {
	l, ok := m.lane, m.lane != nil
	if !ok {
		l, ok = target(r, d, r.lanes((*lane).connected), (*lane).fullName)
	}
	if ok && l.connected() {
		r.cut(l, d)
	}
}

// cut ends a watch, with 410 Gone if it has expired, and keeps its informer away for a while.
func (r *run) cut(l *lane, d *schedule.Departure) {
	r.current = r.recordFault(d, &trace.Entry{Actor: l.process.Name, Lane: l.name, Object: l.kind})
	if d.Type == schedule.WatchExpire {
		l.stream.write(l.watch.Expire())
	} else if _, behind := l.watch.Peek(); !behind {
		l.stream.write(l.watch.Bookmark())
	}
	l.cutAt, l.awayUntil = time.Now(), time.Now().Add(d.For)
	r.disconnect(l)
}

func (r *run) strikeResync(d *schedule.Departure) {
	if l, ok := target(r, d, r.lanes((*lane).resyncs), (*lane).fullName); ok {
		r.resync(l, d)
	}
}

func (r *run) resync(l *lane, d *schedule.Departure) {
	r.recordFault(d, &trace.Entry{Actor: l.process.Name, Lane: l.name, Object: l.kind})
	r.replayCache(l)
}

// replayCache queues the batch at once, so that no live event gets mixed into it.
func (r *run) replayCache(l *lane) {
	l.informer.Resync()
	for _, h := range l.process.Handlers() {
		r.offerNotification(l.process, h)
	}
}

// holdLane keeps all events from a lane for a while.
func (r *run) holdLane(l *lane, d *schedule.Departure) {
	r.recordFault(d, &trace.Entry{Actor: l.process.Name, Lane: l.name, Object: l.kind})
	l.lagUntil = time.Now().Add(d.For)
	if m := l.pending; m != nil {
		m.afterTime, m.pinned = later(m.afterTime, l.lagUntil), true
	}
}
