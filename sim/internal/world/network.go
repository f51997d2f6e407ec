package world

import (
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var errRefused = &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}

// network is what lies between operators, the API server and external services.
type network struct {
	barriers atomic.Pointer[[]*Barrier]
	// hasWebhooks is set once some operator has served one, and serving counts the
	// goroutines that are at work on a call.
	hasWebhooks bool
	serving     int
	// checking is set while a check of the APIServices is due or under way.
	checking bool
	// judges makes the user's conditions run one at a time, and judging is set meanwhile.
	judges  sync.Mutex
	judging atomic.Bool
}

// A Barrier refuses connections for a while.
type Barrier struct {
	Until time.Time
	// Calls says which calls of operators it refuses. It may be nil, and is asked on any goroutine.
	Calls func(*Call) bool
	// Webhooks is set if it keeps the API server from them.
	Webhooks bool
}

// Raise puts up a barrier, until its time has come or lower is called.
func (w *World) Raise(b Barrier) (lower func()) {
	standing := append(slices.Clone(w.barriers()), &b)
	w.network.barriers.Store(&standing)
	return func() {
		left := slices.DeleteFunc(slices.Clone(w.barriers()), func(other *Barrier) bool { return other == &b })
		w.network.barriers.Store(&left)
	}
}

func (w *World) barriers() []*Barrier {
	if all := w.network.barriers.Load(); all != nil {
		return *all
	}
	return nil
}

func (w *World) barred(c *Call) bool {
	return slices.ContainsFunc(w.barriers(), func(b *Barrier) bool { return time.Now().Before(b.Until) && b.Calls != nil && b.Calls(c) })
}

func (w *World) webhooksBarred() bool {
	return slices.ContainsFunc(w.barriers(), func(b *Barrier) bool { return time.Now().Before(b.Until) && b.Webhooks })
}

// webhook returns the handler that a running operator serves at the path, or nil.
func (w *World) webhook(path string) http.Handler {
	for _, p := range w.Running() {
		if handler := p.Webhook(path); handler != nil && !w.webhooksBarred() {
			return handler
		}
	}
	return nil
}

// HasWebhooks reports whether some operator serves any.
func (w *World) HasWebhooks() bool { return w.network.hasWebhooks }

// Reachable counts the replicas whose webhooks the API server can reach.
func (w *World) Reachable() (n int) {
	for _, r := range w.Replicas {
		if r.Ready() && !w.webhooksBarred() {
			n++
		}
	}
	return n
}

// Serving reports whether a webhook or an external service is at work on a call.
func (w *World) Serving() bool { return w.network.serving > 0 }
