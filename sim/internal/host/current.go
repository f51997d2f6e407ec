package host

import (
	"context"
	"runtime/pprof"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/sandbox"
)

// The pprof labels of an operator's goroutines.
const (
	processLabel    = "reconsim process"
	controllerLabel = "reconsim controller"
)

// Current returns the process that the calling goroutine belongs to, dead or alive.
// A goroutine inherits that from the one that starts it. The result is nil for the
// scheduler's and the test's goroutines, and, except in a real main, for one that time.AfterFunc has started.
func Current() *Process {
	h := current.Load()
	if h == nil {
		return nil
	}
	if b := sandbox.Current(); b != nil {
		if owner, ok := b.Owner.(interface{ Process() *Process }); ok {
			return owner.Process()
		}
	}
	found, _ := h.processes.Load(compat.Label(processLabel))
	p, _ := found.(*Process)
	return p
}

// Enter makes the calling goroutine belong to the process, until leave is called.
func (p *Process) Enter() (leave func()) { return compat.SetLabel(processLabel, p.label) }

// own marks a context as the process's. It has the label too, since pprof.Do gives a
// goroutine the labels of the context that it is passed.
func (p *Process) own(ctx context.Context) context.Context {
	return pprof.WithLabels(context.WithValue(ctx, processKey{}, p), pprof.Labels(processLabel, p.label))
}
