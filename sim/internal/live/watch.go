package live

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	lag         = "lag"
	watchDrop   = "watch-drop"
	watchExpire = "watch-expire"
	// watchOdds says that a fault hits a watch at one tick in so many.
	watchOdds = 15
)

var watchFaults = []string{lag, watchDrop, watchExpire}

// A Watch is one of the operator's, under faults.
type Watch struct {
	session *Session
	watch   *apiserver.Watch
	cut     context.CancelFunc
	// heldUntil and ended, the fault that has cut the watch, are guarded by the session's mutex.
	heldUntil time.Time
	ended     string
}

// Watch returns a context that ends when a fault cuts the watch. The caller must call [Watch.End].
func (s *Session) Watch(ctx context.Context, watch *apiserver.Watch) (context.Context, *Watch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := &Watch{session: s, watch: watch}
	ctx, w.cut = context.WithCancel(ctx)
	s.watches, s.heard = append(s.watches, w), time.Now()
	return ctx, w
}

// Await is called before each frame is sent, and returns once the watch no longer lags.
func (w *Watch) Await(ctx context.Context) {
	w.session.mu.Lock()
	until := w.heldUntil
	w.session.mu.Unlock()
	sleep(ctx, time.Until(until))
}

// End returns the last frame to send, or nil.
func (w *Watch) End() []byte {
	s := w.session
	s.mu.Lock()
	s.watches = slices.DeleteFunc(s.watches, func(other *Watch) bool { return other == w })
	s.mu.Unlock()
	if w.cut(); w.ended == watchExpire {
		return w.watch.Expire()
	}
	return nil
}

func (s *Session) strikeWatches(now time.Time) {
	for _, w := range s.watches {
		resource := w.watch.Resource()
		if w.ended != "" || w.heldUntil.After(now) || isBackground(resource.GVR.Resource) {
			continue
		}
		kind := trace.Ref{Group: resource.GVK.Group, Kind: resource.GVK.Kind}
		switch fault := s.draw(watchFaults, watchOdds); fault {
		case lag:
			delay := s.delay()
			w.heldUntil = now.Add(delay)
			s.fired(fault, kind, fmt.Sprintf("the watch of %s is held back for %s", kind, delay))
		case watchDrop, watchExpire:
			w.ended = fault
			w.cut()
			s.fired(fault, kind, fmt.Sprintf("the watch of %s ends", kind))
		}
	}
}
