package server

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
)

// controllers drives the built-in controllers in real time, one sync after another.
type controllers struct {
	api      *apiserver.Server
	set      *builtin.Set
	observed atomic.Uint64 // the version of the latest change that the set was told of
	changed  chan struct{}
}

func newControllers() *controllers {
	return &controllers{changed: make(chan struct{}, 1)}
}

// found makes the controllers and the objects that they start with, before there is any client.
func (c *controllers) found(api *apiserver.Server, config builtin.Config) {
	c.api, c.set = api, builtin.New(api, config)
	c.observed.Store(api.Version())
}

func (c *controllers) observe(change apiserver.Change) {
	if c.set == nil {
		return
	}
	c.set.Observe(change)
	c.observed.Store(change.Version)
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *controllers) run(ctx context.Context) {
	for ctx.Err() == nil {
		if !c.syncEach(ctx) {
			c.sleep(ctx)
		}
	}
}

// syncEach gives every controller one turn, and reports whether any had work.
func (c *controllers) syncEach(ctx context.Context) (worked bool) {
	for _, actor := range c.set.Actors() {
		if _, due := actor.Peek(); due {
			_ = actor.Sync()
			c.awaitOwnWrites(ctx)
			worked = true
		}
	}
	return worked
}

// awaitOwnWrites keeps a controller from repeating a write that a client's goroutine has yet to report.
func (c *controllers) awaitOwnWrites(ctx context.Context) {
	for written := c.api.Version(); c.observed.Load() < written && ctx.Err() == nil; {
		select {
		case <-c.changed:
		case <-ctx.Done():
		}
	}
}

func (c *controllers) sleep(ctx context.Context) {
	var due <-chan time.Time
	if at, ok := c.set.NextWake(); ok {
		due = time.After(time.Until(at))
	}
	select {
	case <-c.changed:
	case <-due:
	case <-ctx.Done():
	}
}
