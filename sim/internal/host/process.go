package host

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// A Process is one start of an operator.
type Process struct {
	Name string

	host *Host
	// number counts the starts in the run.
	number uint64
	// label is what its goroutines are known by. No other process of the program has it.
	label string
	names *compat.Names
	// ctx is the root of all that the process runs.
	ctx    context.Context
	cancel context.CancelFunc
	// stop ends a manager, which may only be done once its caches have synced.
	stop context.CancelFunc
	// built is the manager that was made for its operator, if any.
	built atomic.Pointer[manager.Manager]

	plain, ready, dead atomic.Bool
	// changed is set when a handler has notifications that Handlers has not seen.
	changed atomic.Bool
	// reconciles counts those begun. It varies the order of a cache's lists.
	reconciles atomic.Uint64
	throttled  atomic.Pointer[throttling]
	webhooks   webhookServer
	// main is nil unless the process is a real main.
	main     Main
	managers managers

	mu         sync.Mutex
	informers  []*Informer
	handlers   []*Handler
	unhooked   []string
	missing    error
	recordings []recording
}

// A SetupError is the failure of a manager before it was started.
type SetupError struct{ Err error }

func (e *SetupError) Error() string { return "setup failed: " + e.Err.Error() }
func (e *SetupError) Unwrap() error { return e.Err }

// labels counts the processes of all runs, since a goroutine may outlive its run.
var labels atomic.Uint64

func (h *Host) newProcess(ctx context.Context, name string) *Process {
	h.starts++
	p := &Process{Name: name, host: h, number: h.starts, label: fmt.Sprintf("%s %d", name, labels.Add(1)), names: compat.NewNames()}
	p.ctx, p.cancel = context.WithCancel(p.own(ctx))
	h.processes.Store(p.label, p)
	return p
}

// Start runs the operator on its own goroutine. An operator may have several processes at once.
func (h *Host) Start(ctx context.Context, operator Operator, transport http.RoundTripper) *Process {
	p := h.newProcess(ctx, operator.Name)
	if operator.Main != nil {
		p.startMain(operator, transport)
		return p
	}
	if operator.Run != nil {
		p.startPlain(operator, transport)
		return p
	}
	ctx, p.stop = context.WithCancel(context.WithoutCancel(p.ctx))
	p.start(transport, func(config *rest.Config) error { return p.runManager(ctx, operator, config) })
	return p
}

func (p *Process) run(main func() error) {
	p.Enter()
	defer p.names.Release()
	err := errors.New("its goroutine was ended by runtime.Goexit, as by t.Fatal")
	defer func() {
		if r := recover(); r != nil && p.main != nil && p.quits(r) {
			err = p.main.Ended(fmt.Sprintf("panicked in %s: %v", compat.Self().UserFrame(), r))
		} else if r != nil {
			err = p.crashed(panicOf(r, "the main function of "+p.Name))
		}
		p.host.Scheduler.Exited(p, err)
	}()
	err = main()
}

func (p *Process) crashed(cause Panic) error {
	if cause.Goroutine.InSignalSetup() {
		return &SetupError{errSignalHandler}
	}
	p.host.Scheduler.Panicked(p, cause)
	return errors.New("panic: " + cause.Value)
}

var errSignalHandler = errors.New("SetupSignalHandler works once in a program, but an operator is started for every run; " +
	"use the context that it is given instead")

func panicOf(value any, where string) Panic {
	return Panic{Value: fmt.Sprint(value), Where: where, Goroutine: compat.Self()}
}

// Kill ends the process. From then on it starts no reconcile and handles no
// notification. A manager whose caches have not synced would spin for ever if it
// were told to stop, so then only what it runs is cancelled.
func (p *Process) Kill() {
	p.dead.Store(true)
	if mgr := p.built.Swap(nil); mgr != nil {
		compat.MuteRecorders(*mgr)
	}
	if p.stop != nil && p.ready.Load() {
		p.stop()
	}
	p.cancel()
	if p.main != nil {
		p.main.Kill()
	}
	p.names.Release()
	// The host knows a process to the end of the run, which may have thousands of them.
	p.mu.Lock()
	defer p.mu.Unlock()
	p.informers, p.handlers = nil, nil
}

// Ready reports whether the process has come far enough to be killed cleanly.
func (p *Process) Ready() bool { return p.ready.Load() }

// Done is closed when the process is killed, or its run abandoned.
func (p *Process) Done() <-chan struct{} { return p.ctx.Done() }

// Dead reports whether the process was killed.
func (p *Process) Dead() bool { return p.dead.Load() }

// Opaque reports whether the process has queues whose work the hooks do not see.
func (p *Process) Opaque() bool { return p.plain.Load() || len(p.Unhooked()) > 0 }

// Unhooked says, for each controller whose reconciles are not moves, why they are not.
func (p *Process) Unhooked() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.unhooked)
}

// Missing returns why a controller could not watch a kind, if that is because
// the cluster or the scheme lacks it.
func (p *Process) Missing() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.missing
}

// Informers returns the hooked informers that have asked for something, by name.
func (p *Process) Informers() []*Informer {
	p.mu.Lock()
	defer p.mu.Unlock()
	named := slices.DeleteFunc(slices.Clone(p.informers), func(i *Informer) bool { return i.Name() == "" })
	slices.SortStableFunc(named, func(a, b *Informer) int { return strings.Compare(a.Name(), b.Name()) })
	return named
}

func (p *Process) hasHookedInformers() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.informers) > 0
}

// Handlers returns the handlers that have news since the last call, by name. The
// scheduler calls it whenever the process is idle: what has reached a handler in
// between is one batch.
func (p *Process) Handlers() []*Handler {
	if !p.changed.Swap(false) {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var stirred []*Handler
	for _, h := range p.handlers {
		if h.collect() {
			stirred = append(stirred, h)
		}
	}
	slices.SortStableFunc(stirred, func(a, b *Handler) int { return strings.Compare(a.Name(), b.Name()) })
	return stirred
}

// Syncing reports whether a handler of the controller has yet to hear of an
// object that its informer first listed.
func (p *Process) Syncing(controller string) bool {
	return p.findHandler(func(h *Handler) bool { return h.controller == controller && h.initial.Load() > 0 }) != nil
}

func (p *Process) findHandler(fits func(*Handler) bool) *Handler {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.IndexFunc(p.handlers, fits); i >= 0 {
		return p.handlers[i]
	}
	return nil
}

// Webhook returns what a running process serves at the path, or nil.
func (p *Process) Webhook(path string) http.Handler {
	if p.Dead() {
		return nil
	}
	if p.main != nil {
		return p.main.Webhook(path)
	}
	return p.webhooks.handler(p, path)
}

// ServesWebhooks reports whether the process may have registered any.
func (p *Process) ServesWebhooks() bool { return p.main != nil || p.webhooks.used.Load() }
