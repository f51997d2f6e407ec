package world

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/loop"
	"github.com/reconsim/reconsim/sim/internal/rest"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func (w *World) offerCall(c *Call) {
	if waited := c.Process.Throttled(); waited > 0 {
		w.Rest.Throttled(waited)
	}
	if !c.Process.Dead() {
		w.offer(w.moveOf(c))
	}
}

// serveInline makes a call's move at once, whatever holds it.
func (w *World) serveInline(c *Call) {
	if !c.Process.Dead() && !w.Over() {
		w.Drain()
		m := w.moveOf(c)
		w.hooks.Offered(m)
		m.Make()
	}
}

func (w *World) moveOf(c *Call) *Move {
	c.Entry = w.entryOf(c)
	m := newMove(loop.Work, c.Process, c.point(), func() { w.serve(c) })
	m.Call = c
	if m.Reflector = c.Process.reflectorFor(c); m.Reflector != nil {
		m.NotBefore = m.Reflector.awayUntil
		if m.Reflector.renewing {
			// How many renewals come before a later watch depends on the time, which would unsettle its name.
			m.Point.Class, m.Reflector.renewing = 0, false
		}
	}
	if w.Verbose {
		w.detail(c)
	}
	return m
}

func (w *World) entryOf(c *Call) *trace.Entry {
	e := &trace.Entry{Kind: trace.Request, Name: c.Name, Actor: c.Process.Name, Lane: c.caller(), Reconcile: cmp.Or(c.Reconcile, c.within), Verb: c.Verb()}
	if q := c.Request; q != nil {
		e.Subresource, e.Object = q.Subresource, w.kindOf(q.GVR)
		e.Object.Namespace, e.Object.Name = q.Namespace, q.Name
	} else {
		e.Text = c.shape
	}
	return e
}

func (w *World) serve(c *Call) {
	if c.abandoned.Load() {
		return
	}
	if !c.Inline {
		w.spendLatency()
	}
	w.Begin(c.Entry)
	if c.Request != nil {
		w.hooks.Requested(c.Request)
	}
	w.Rest.Called(c.Name, c.Entry.Object, c.Reconcile)
	if a, refused := w.refuse(c); refused {
		w.reply(c, a, false)
	} else if c.Request == nil {
		w.serveEffect(c)
	} else {
		c.Request.By = c.Writer(c.Entry)
		var response *apiserver.Response
		w.performFor(c, w.Perform, func() { response = w.Server.Serve(c.Request) }, func() { w.served(c, response) })
	}
}

// performFor does the work of a call in the given way, or else on its caller's goroutine.
func (w *World) performFor(c *Call, perform func(work, done func()), work, done func()) {
	if !c.Inline {
		perform(work, done)
		return
	}
	w.Aside(work) // A webhook may make calls of its own.
	w.Drain()
	done()
}

func (w *World) spendLatency() {
	if latency := w.Rest.Latency(w.Latency); latency > 0 {
		w.Sleep(latency)
	}
}

// refuse answers a call that does not reach its server.
func (w *World) refuse(c *Call) (Answer, bool) {
	switch {
	case w.barred(c):
		if c.Reflector != nil {
			c.Reflector.Lost()
		}
		return c.Fail(errRefused), true
	case c.denied != nil:
		w.deny(c, c.denied)
		return c.Fail(c.denied.StatusError), true
	}
	for _, instead := range c.Instead {
		if a, answered := instead(); answered {
			return a, true
		}
	}
	return Answer{}, false
}

func (w *World) deny(c *Call, d *apiserver.Denial) {
	w.Notice(trace.Denial{Object: c.Entry.Object, Asked: d.Cause(), Advice: d.Advice(c.Process.Operator), Grantor: d.Grantor})
}

// served takes in what the server made of a request, and replies.
func (w *World) served(c *Call, response *apiserver.Response) {
	e := c.Entry
	e.Code, e.Err = response.Code, response.Err
	if e.Object.Name == "" && c.Verb() == "create" {
		e.Object.Name = nameIn(response)
	}
	if response.Denied != nil {
		w.deny(c, response.Denied)
	}
	followRefusals(c, response.Err)
	for _, change := range e.Changes {
		if change.Object == e.Object && sendsObject(c.Request) {
			change.Sent = c.Request.Body
		}
	}
	if c.Class().Has(schedule.Update) && response.Err == nil && len(e.Changes) == 0 && !c.Request.Query.Has("dryRun") {
		w.Notice(trace.NoOp{Caller: c.caller(), Shape: c.shape, Object: e.Object})
	}
	a := Answer{Response: HTTP(response)}
	if c.Reflector != nil && response.Err == nil && !c.Process.Dead() {
		w.listed(c, response, a.Response)
	} else if response.Watch != nil {
		response.Watch.Stop()
	}
	w.reply(c, a, response.Code < http.StatusBadRequest)
}

func sendsObject(q *apiserver.Request) bool {
	return q.Subresource == "" && (q.Verb == "create" || q.Verb == "update" || q.ContentType == string(types.ApplyYAMLPatchType))
}

// nameIn returns the name of what a create was to make. If something was not found, that was its Namespace.
func nameIn(response *apiserver.Response) string {
	if response.Object != nil {
		return response.Object.GetName()
	}
	if status := apierrors.APIStatus(nil); errors.As(response.Err, &status) && status.Status().Details != nil && !apierrors.IsNotFound(response.Err) {
		return status.Status().Details.Name
	}
	return ""
}

// followRefusals is how failing work is seen that is no hooked reconcile's.
func followRefusals(c *Call, err error) {
	if c.Reconcile != nil {
		return
	}
	p, what := c.Process, c.Name[len(c.Process.Name)+1:]
	nothingToDo := apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && (c.Verb() == "get" || c.Verb() == "delete")
	if err == nil || nothingToDo {
		p.rest.Succeeded(p.Name, what)
	} else {
		p.rest.Failed(rest.Attempt{Who: p.Name, What: what, Object: c.Entry.Object, Began: time.Now(), Err: err, Sign: rest.RefusedRequest})
	}
}

// reply makes the answer to a call a move of its own, so that the events of a
// write may reach the caches before it, or after.
func (w *World) reply(c *Call, a Answer, succeeded bool) {
	r := &Reply{Move: loop.Move{Name: c.Name, Rank: loop.Reply, Owner: c.Process}, Answer: a, Succeeded: succeeded}
	r.Do = func() {
		if w.Current = c.Entry; w.Verbose {
			w.recordReply(c)
		}
		c.answered <- r.Answer
	}
	for _, afterwards := range c.Afterwards {
		if !c.Process.Dead() {
			afterwards(r)
		}
	}
	if c.Inline {
		r.Make()
	} else if !c.Process.Dead() {
		w.Push(&r.Move)
	}
}
