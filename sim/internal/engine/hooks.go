package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// maxLogsPerMove bounds the log lines that are kept beside one move.
const maxLogsPerMove = 20

// hooks is the scheduler as operators' goroutines see it.
type hooks struct{ r *run }

func (h hooks) Wake() { h.r.stir() }

// with posts f for a process that is still alive when the scheduler gets to it.
func (h hooks) with(hosted *host.Process, f func(*process)) {
	h.r.post(func() {
		p := h.r.processes[hosted]
		if hosted == nil {
			p = h.r.suspect()
		}
		if p != nil && !h.r.over {
			f(p)
		}
	})
}

func (h hooks) Begin(hosted *host.Process, reconcile *trace.Reconcile) bool {
	open := make(chan struct{})
	name := reconcile.Controller + " reconcile " + reconcile.Key
	h.r.arrive(arrival{name: name, detail: reconcile.Operator, admit: func() {
		if p := h.r.processes[hosted]; p != nil {
			h.r.offerReconcile(p, reconcile, name, open)
		}
	}})
	select {
	case <-open:
		return !hosted.Dead()
	case <-hosted.Done():
		return false
	}
}

func (h hooks) End(hosted *host.Process, reconcile *trace.Reconcile) {
	ended := time.Now()
	h.with(hosted, func(p *process) { h.r.endReconcile(p, reconcile, ended) })
}

func (h hooks) Exited(hosted *host.Process, err error) {
	h.with(hosted, func(p *process) { h.r.exited(p, err) })
}

func (h hooks) Panicked(hosted *host.Process, cause host.Panic) {
	h.with(hosted, func(p *process) {
		frame := cause.Goroutine.UserFrame()
		h.r.record(&trace.Entry{Kind: trace.Note, Actor: p.Name, Name: p.Name + " panics", Reconcile: cause.Reconcile, Text: "panics in " + frame})
		h.r.report(&checks.Failure{
			Check: checks.Panic, Cause: frame, Stack: cause.Goroutine.Trimmed(),
			Message: fmt.Sprintf("%s panicked in %s: %s", cause.Where, frame, cause.Value),
		})
	})
}

func (h hooks) Complained(text string) {
	began := time.Now()
	h.with(nil, func(p *process) {
		if p.Opaque() && (h.r.current == nil || h.r.current.Reconcile == nil) {
			h.r.noteFailure(p, true)
			h.r.retries.Failed(checks.Attempt{
				Who: p.Name, What: fmt.Sprintf("the work that logs %q", checks.Gist(text)),
				Began: began, Err: errors.New(text), Sign: checks.LoggedError,
			})
		}
	})
}

func (h hooks) Logged(line string) {
	h.with(nil, func(p *process) {
		r := h.r
		if r.current == nil {
			r.current = r.record(&trace.Entry{Kind: trace.Read, Actor: p.Name})
		}
		if len(r.current.Logs) < maxLogsPerMove {
			r.current.Logs = append(r.current.Logs, line)
		}
	})
}

func (h hooks) Read(informer *host.Informer, key string) {
	h.r.post(func() {
		for _, p := range h.r.running() {
			if l := p.laneOf(informer); l != nil {
				h.r.recordRead(l, key)
			}
		}
	})
}
