package world

import (
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// This file records what only a verbose run does. None of it is a move.

// maxLogs bounds the log lines of one run.
const maxLogs = 50_000

func (o observer) Saw(hosted *host.Process, e *trace.Entry) {
	o.with(hosted, func(p *Process) {
		e.Actor = p.Name
		if e.Kind == trace.Filter {
			e.Lane, e.Verb, e.Object = e.Request.Lane, e.Request.Verb, e.Request.Object
		} else if o.w.logs++; o.w.logs > maxLogs {
			return
		}
		o.w.Record(e)
	})
}

// detail completes the entry of a call that is about to be offered.
func (w *World) detail(c *Call) {
	e := c.Entry
	if e.Stack = c.stack; c.Request != nil {
		e.Sent, e.Query = c.Request.Body, c.Request.Query
	}
	if c.Reflector != nil {
		return
	}
	// What a reconcile reads from a manager's cache has entries of its own.
	for _, r := range c.Process.Reflectors {
		if e.Reconcile == nil || r.Informer == nil {
			e.Behind = append(e.Behind, w.lacks(r)...)
		}
	}
}

// recordReply notes that the caller gets its answer.
func (w *World) recordReply(c *Call) {
	e := c.Entry
	w.Record(&trace.Entry{Kind: trace.Reply, Actor: e.Actor, Reconcile: e.Reconcile, Object: e.Object, Err: e.Err, Request: e})
}
