package host

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

type remarks struct {
	mu sync.Mutex
	trace.Remarks
}

func (r *remarks) add(list *[]string, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// Note adds a line to the report.
func (h *Host) Note(text string) { h.remarks.add(&h.remarks.Notes, text) }

// Note adds a line to the report.
func (p *Process) Note(text string) { p.host.Note(text) }

// Refuse records that the process was refused a host or a program. Its work needed that if it asked
// in a reconcile or a webhook, or if its work cannot be told from the rest. Telemetry is not needed.
func (p *Process) Refuse(ctx context.Context, what string) {
	r := &p.host.remarks
	if p.Dead() {
		return
	}
	r.add(&r.Refused, what)
	if ReconcileOf(ctx) != nil || ctx.Value(admittingKey{}) != nil || compat.Label(controllerLabel) != "" || p.Opaque() {
		r.add(&r.Needed, what)
	}
}

// Seek records that the process looked for a program in vain. Many do without one that
// they do not find, so it counts as a file that is missing, and its work did not need it.
func (p *Process) Seek(what string) {
	if r := &p.host.remarks; !p.Dead() {
		r.add(&r.Refused, what)
		r.add(&r.Missed, what)
	}
}

// Rename gives a refused address the name that a report uses for it.
func (p *Process) Rename(address, name string) {
	r := &p.host.remarks
	r.mu.Lock()
	defer r.mu.Unlock()
	called := map[string]string{address: name}
	maps.Copy(called, r.Called) // Remarks that were handed out share the old map.
	r.Called = called
}

// Miss records that the process looked for a file in vain.
func (p *Process) Miss(name string) { p.host.remarks.add(&p.host.remarks.Missed, name) }

// NeedAll is for a process that has not once been ready. What it was refused may be why.
func (p *Process) NeedAll() (refused bool) {
	all := p.host.Remarks().Refused
	for _, what := range all {
		p.host.remarks.add(&p.host.remarks.Needed, what)
	}
	return len(all) > 0
}

// Remarks returns those of the run so far.
func (h *Host) Remarks() trace.Remarks {
	h.remarks.mu.Lock()
	defer h.remarks.mu.Unlock()
	return h.remarks.Remarks
}
