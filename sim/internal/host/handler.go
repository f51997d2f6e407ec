package host

import (
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Handler holds back the notifications of one of the user's event handlers.
// The informer calls its On methods; the others are the scheduler's.
type Handler struct {
	informer *Informer
	inner    toolscache.ResourceEventHandler
	// source is part of the name, which replay files hold. It need not tell whose the handler is.
	source, name string
	controller   string
	// In a verbose run, setup is where the user's code asked for the handler, and functions are the user's that it calls for each verb.
	setup     []trace.Frame
	functions map[string][]trace.Frame

	// initial counts the first list's objects that are not yet delivered.
	initial       atomic.Int64
	busy, removed atomic.Bool
	// finished is set when a delivery has returned since collect last looked.
	finished atomic.Bool

	mu    sync.Mutex
	fresh []Notification

	queue   []Notification
	batches uint64
	work    chan Notification
	// told is the entry of the notification that is being delivered.
	told *trace.Entry
}

// A Notification is one call of a handler.
type Notification struct {
	// Verb is add, update, resync, delete or tombstone.
	Verb string
	// Key is the object's namespace and name.
	Key      string
	old, new any
	initial  bool
}

func (n Notification) objects() (objects []metav1.Object) {
	for _, value := range []any{n.new, n.old} {
		if object, ok := value.(metav1.Object); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

// OnAdd holds back an add.
func (h *Handler) OnAdd(obj any, initial bool) {
	if initial {
		h.initial.Add(1)
	}
	h.hold(Notification{Verb: "add", Key: keyOf(obj), new: obj, initial: initial})
}

// OnUpdate holds back an update.
func (h *Handler) OnUpdate(old, obj any) {
	verb := "update"
	if old == obj {
		verb = "resync"
	}
	h.hold(Notification{Verb: verb, Key: keyOf(obj), old: old, new: obj})
}

// OnDelete holds back a delete.
func (h *Handler) OnDelete(obj any) {
	verb := "delete"
	if _, ok := obj.(toolscache.DeletedFinalStateUnknown); ok {
		verb = "tombstone"
	}
	h.hold(Notification{Verb: verb, Key: keyOf(obj), old: obj})
}

func (h *Handler) hold(n Notification) {
	h.mu.Lock()
	h.fresh = append(h.fresh, n)
	h.mu.Unlock()
	h.stir()
}

func (h *Handler) stir() {
	h.informer.process.changed.Store(true)
	h.informer.process.host.Scheduler.Wake()
}

// collect queues the fresh notifications, and reports whether there is news.
// Several at once are a list's or a resync's, which come in no particular order.
func (h *Handler) collect() bool {
	h.mu.Lock()
	batch := h.fresh
	h.fresh = nil
	h.mu.Unlock()
	if len(batch) > 1 {
		h.batches++
		p := h.informer.process
		seed := schedule.Hash(p.host.Seed+p.number<<32+h.batches, h.Name())
		shuffle(batch, func(n Notification) uint64 { return schedule.Hash(seed, n.Key) })
	}
	h.queue = append(h.queue, batch...)
	return h.finished.Swap(false) || len(batch) > 0
}

// Name tells the handler apart from all others of its operator.
func (h *Handler) Name() string {
	if h.name == "" {
		h.name = h.informer.Name() + " to " + h.source
	}
	return h.name
}

// Informer returns the informer that the handler listens to.
func (h *Handler) Informer() *Informer { return h.informer }

// Controller names the controller whose queue the handler feeds, or else the handler's type.
func (h *Handler) Controller() string { return h.controller }

// Next returns the notification that Deliver would deliver.
func (h *Handler) Next() (Notification, bool) {
	if len(h.queue) == 0 || h.busy.Load() || h.removed.Load() {
		return Notification{}, false
	}
	return h.queue[0], true
}

// Deliver calls the user's handler, on a goroutine of its own since it may wait
// for the cluster.
func (h *Handler) Deliver(entry *trace.Entry) {
	h.told = entry
	if h.informer.process.host.Verbose {
		entry.Held = h.queue[0].objects()
	}
	if h.work == nil {
		h.work = make(chan Notification, 1)
		go h.serve()
	}
	h.busy.Store(true)
	h.work <- h.queue[0]
	h.queue = h.queue[1:]
}

func (h *Handler) serve() {
	p := h.informer.process
	if p.Enter(); p.main != nil {
		p.main.Enter()
	}
	for {
		select {
		case <-p.ctx.Done():
			return
		case n := <-h.work:
			h.call(n)
		}
	}
}

func (h *Handler) call(n Notification) {
	defer func() {
		if r := recover(); r != nil {
			p := h.informer.process
			p.host.Scheduler.Panicked(p, panicOf(r, "a handler of "+h.controller+", on the "+n.Verb+" of "+n.Key))
		}
		if n.initial {
			h.initial.Add(-1)
		}
		h.busy.Store(false)
		h.finished.Store(true)
		h.stir()
	}()
	switch {
	case n.old == nil:
		h.inner.OnAdd(n.new, n.initial)
	case n.new == nil:
		h.inner.OnDelete(n.old)
	default:
		h.inner.OnUpdate(n.old, n.new)
	}
}
