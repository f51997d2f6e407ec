package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ctrlcontroller "sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func (p *Process) hookController(c compat.Controller, name string) {
	c.OnQueue(func(string) string {
		compat.SetLabel(controllerLabel, name)
		// A named queue updates its metrics twice in every virtual second, which costs more than all the reconciles.
		return ""
	})
	do := c.Reconciler()
	if do == nil {
		p.markUnhooked("The controller " + name + " has a request type of its own")
		return
	}
	*do = &gate{process: p, controller: name, hooked: c, inner: *do}
}

func (p *Process) markUnhooked(why string) {
	p.host.opaque.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.unhooked, why) {
		p.unhooked = append(p.unhooked, why)
	}
}

// Notice looks at the context of a request for a reconcile that passed no gate.
func Notice(ctx context.Context) {
	p := ProcessOf(ctx)
	if p != nil && ReconcileOf(ctx) == nil && ctrlcontroller.ReconcileIDFromContext(ctx) != "" && len(p.Unhooked()) == 0 {
		p.markUnhooked("A controller of " + p.Name + " was not added to a manager of sim.Manager")
	}
}

// Reconciling returns the goroutines of the run that are in the user's Reconcile.
func Reconciling() []compat.Goroutine {
	inside, _ := compat.Goroutines()
	return slices.DeleteFunc(inside, func(g compat.Goroutine) bool { return !g.In((*gate).pass) })
}

// A gate makes the start of each reconcile a move, and shows how it ended.
type gate struct {
	process    *Process
	controller string
	hooked     compat.Controller
	inner      reconcile.Reconciler
}

func (g *gate) Reconcile(ctx context.Context, request reconcile.Request) (result reconcile.Result, err error) {
	p := g.process
	defer compat.AwaitQueueShutdown(ctx)
	record := &trace.Reconcile{Operator: p.Name, Controller: g.controller, Key: strings.TrimPrefix(request.String(), "/")}
	// A controller that is stopped while it starts has workers that race with the shutdown of its queue.
	if p.Dead() || ctx.Err() != nil || !p.host.Scheduler.Begin(p, record) {
		return result, nil
	}
	p.reconciles.Add(1)
	defer func() {
		if r := recover(); r != nil {
			cause := panicOf(r, fmt.Sprintf("%s's reconcile of %s", g.controller, record.Key))
			cause.Reconcile = record
			p.host.Scheduler.Panicked(p, cause)
			err = fmt.Errorf("panic: %v [recovered]", r)
		}
		record.Requeue = result.Requeue //nolint:staticcheck // Controllers still use it.
		record.RequeueAfter = result.RequeueAfter
		record.Err, record.Terminal = err, errors.Is(err, reconcile.TerminalError(nil))
		p.host.Scheduler.End(p, record)
	}()
	ctx = context.WithValue(ctx, reconcileKey{}, record)
	if p.host.Verbose {
		return g.follow(ctx, request, record)
	}
	return g.pass(ctx, request)
}

func (g *gate) pass(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	return g.inner.Reconcile(ctx, request)
}
