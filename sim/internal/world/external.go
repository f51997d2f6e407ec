package world

import (
	"context"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An outsider is the user's own code, in a step or a condition.
type outsider struct{}

// AsOutsider marks the context of the user's own code. Before that calls an external
// service, look is called, which may be nil.
func AsOutsider(ctx context.Context, look func()) context.Context {
	return context.WithValue(ctx, outsider{}, look)
}

// Judge calls the user's code that reads the state of the world for a check. Its calls of
// external services are no moves, whatever context it gives them. It may be called on
// any goroutine, and waits for any other such call.
func (w *World) Judge(check, where string, f func()) {
	w.network.judges.Lock()
	defer w.network.judges.Unlock()
	w.network.judging.Store(true)
	defer w.network.judging.Store(false)
	w.guard(check, where, f)
}

// CallExternal makes a call of an external service a move, if an operator makes it
// inside a run. Anyone else's has its effect at once.
func CallExternal(ctx context.Context, name string, effect func() error) error {
	w := underWay.Load()
	if w == nil || !compat.InBubble() || w.network.judging.Load() {
		return effect()
	}
	if look, ok := ctx.Value(outsider{}).(func()); ok {
		if look != nil {
			look()
		}
		return effect()
	}
	p := w.processOf(host.ProcessOf(ctx))
	if p == nil {
		return errFenced
	}
	c := &Call{Process: p, Reconcile: host.ReconcileOf(ctx), ctx: ctx, effect: effect, shape: name}
	c.Name = c.caller() + " call " + name
	return w.await(c).Err
}

func (w *World) serveEffect(c *Call) {
	var err error
	w.performFor(c, w.Go, func() {
		w.Guard("the effect of the call "+c.shape, func() { err = c.effect() })
		w.hooks.Stored(trace.Ref{})
	}, func() {
		c.Entry.Err = err
		w.Rest.ChangedOutside()
		w.reply(c, Answer{Err: err}, err == nil)
	})
}
