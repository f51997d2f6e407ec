package world

import (
	"context"
	"net/http"
	"slices"
	"strconv"

	"github.com/reconsim/reconsim/sim/internal/host"
)

// Adopt adds a process that somebody else runs, and that is never started again.
func (w *World) Adopt(operator string) *Process {
	name := operator
	for n := 2; slices.ContainsFunc(w.Replicas, func(r *Replica) bool { return r.Name == name }); n++ {
		name = operator + "#" + strconv.Itoa(n)
	}
	r := &Replica{Name: name, rest: w.Rest.AddReplica(name), reconciles: map[string]int{}}
	p := &Process{Process: w.host.Adopt(w.ctx, name), Name: name, Operator: operator, Replica: r, offered: map[*host.Handler]bool{}}
	p.fence, p.shutFence = context.WithCancel(w.ctx)
	p.rest = r.rest.Started(p.Ready)
	r.process.Store(p)
	w.processes[p.Process], w.Replicas = p, append(slices.Clone(w.Replicas), r)
	// Its webhooks are reached through a port, so nothing shows whether it has any.
	w.network.hasWebhooks = true
	return p
}

// Dismiss takes in the end of an adopted process.
func (w *World) Dismiss(p *Process) {
	if !p.Dead() {
		w.kill(p)
		w.Rest.Dismiss(p.Replica.rest)
		w.Replicas = slices.DeleteFunc(slices.Clone(w.Replicas), func(r *Replica) bool { return r == p.Replica })
	}
}

// TransportOf returns the way of a live process's requests, or nil. It may be called on any goroutine.
func (w *World) TransportOf(hosted *host.Process) http.RoundTripper {
	if p := w.processOf(hosted); hosted != nil && p != nil {
		return transport{w, p}
	}
	return nil
}
