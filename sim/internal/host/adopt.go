package host

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// Adopt returns the process for a manager that somebody else builds and starts.
func (h *Host) Adopt(ctx context.Context, name string) *Process { return h.newProcess(ctx, name) }

// Manage builds an adopted process's manager with all of its owner's options, and hooks it.
// ended is called once the manager has stopped, or could not be built.
func (p *Process) Manage(options manager.Options, build func(manager.Options) (manager.Manager, error), ended func()) (manager.Manager, error) {
	options.BaseContext = p.baseContext(options.BaseContext)
	p.hookOptions(&options)
	mgr, err := build(options)
	if err != nil {
		ended()
		return nil, err
	}
	// Nothing waits for a manager that its owner never starts, or kills one that it does.
	p.ready.Store(true)
	return adoptedManager{&hookedManager{Manager: mgr, process: p, serves: true}, ended}, nil
}

type adoptedManager struct {
	*hookedManager
	ended func()
}

func (m adoptedManager) Start(ctx context.Context) error {
	defer m.ended()
	defer m.process.Enter()()
	return m.Manager.Start(ctx)
}

// Sender returns the process whose work a request with this context is, or nil.
func Sender(ctx context.Context) *Process {
	if i := InformerOf(ctx); i != nil {
		return i.process
	}
	return Current()
}

// Disown makes the calling goroutine, and those that it starts, belong to no process.
func Disown() { compat.SetLabel(processLabel, "") }
