package engine

import (
	"context"
	"time"

	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// userKey marks the context of a Do step.
type userKey struct{}

// Call makes a call of an external service a move, if an operator makes it
// inside a run. Anyone else's has its effect at once.
func Call(ctx context.Context, name string, effect func() error) error {
	r := underWay.Load()
	if r == nil || !bubble.Inside() || r.judging.Load() || ctx.Value(userKey{}) != nil {
		return effect()
	}
	p := r.processFor(host.ProcessOf(ctx))
	if p == nil {
		return errFenced
	}
	if p.fence.Err() != nil {
		return p.refuse()
	}
	c := &call{ctx: ctx, process: p, operator: p.operator.Name, reconcile: host.ReconcileOf(ctx), effect: effect, shape: name}
	c.name = c.caller() + " call " + name
	return r.await(c).err
}

// processFor returns the live process that is hosted, or for nil the first.
func (r *run) processFor(hosted *host.Process) *process {
	for _, o := range r.operators {
		if p := o.current.Load(); p != nil && (hosted == nil || hosted.Name == o.Name && !hosted.Dead()) {
			return p
		}
	}
	return nil
}

func (r *run) serveEffect(c *call) {
	var err error
	r.perform(true, func() { err = r.callEffect(c) }, func() {
		a := answer{err: err}
		if c.entry.Err = err; err == nil && c.lost != nil {
			r.fired(c.lost, c.entry)
			a = r.answerFault(c, c.lost)
		}
		if !r.paced {
			r.progress.Last = time.Now()
		}
		r.reply(c, a)
	})
}

func (r *run) callEffect(c *call) (err error) {
	r.guarded("the effect of the call "+c.shape, func() { err = c.effect() })
	r.checkInvariants(trace.Ref{})
	return err
}
