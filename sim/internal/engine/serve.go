package engine

import (
	"errors"
	"fmt"
	"net/http"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func (r *run) offerCall(c *call) {
	p := c.process
	if p.Dead() {
		return
	}
	c.entry = r.entryOf(c)
	m := &move{rank: workRank, process: p, call: c, make: func() { r.serve(c) }}
	if m.lane = r.laneFor(c); m.lane != nil {
		m.afterTime = m.lane.awayUntil
	}
	if r.Verbose && c.reconcile == nil && m.lane == nil {
		c.entry.Behind = r.behind(p)
	}
	if !r.continueBurst(m) {
		c.nth = r.decide(m, c.point())
	}
	r.placeOnCall(m)
	r.push(m)
}

func (r *run) entryOf(c *call) *trace.Entry {
	e := &trace.Entry{Kind: trace.Request, Name: c.name, Actor: c.operator, Lane: c.caller(), Reconcile: c.reconcile, Verb: c.verb()}
	if q := c.request; q != nil {
		e.Subresource, e.Object = q.Subresource, r.kindOf(q.GVR)
		e.Object.Namespace, e.Object.Name = q.Namespace, q.Name
	} else {
		e.Text = c.shape
	}
	return e
}

// kindOf names the kind that a resource serves.
func (r *run) kindOf(resource schema.GroupVersionResource) trace.Ref {
	if gvk, ok := r.server.KindFor(resource); ok {
		return trace.Ref{Group: gvk.Group, Kind: gvk.Kind}
	}
	return trace.Ref{Group: resource.Group, Kind: resource.Resource}
}

func (r *run) serve(c *call) {
	if c.abandoned.Load() {
		return
	}
	r.spendLatency()
	r.current = r.record(c.entry)
	r.recordAction(c)
	if c.reconcile == nil || !c.reconcile.Paced {
		r.excuseLoops()
		r.reportLoop(r.loops.Call(c.name, c.entry.Object))
	}
	if a, refused := r.refuse(c); refused {
		r.reply(c, a)
		return
	}
	if c.effect != nil {
		r.serveEffect(c)
		return
	}
	r.listFromReplica(c)
	c.sign()
	var response *apiserver.Response
	r.perform(false, func() { response = r.server.Serve(c.request) }, func() {
		r.served(c, response)
		r.reply(c, r.answerOf(c, response))
	})
}

// spendLatency lets a request take its time. Once rest is overdue it takes none,
// so that pollers which are too many for their period leave an idle moment.
func (r *run) spendLatency() {
	if time.Since(r.quietSince()) < r.Quiet || r.progress.Patient && time.Since(r.quietSince()) < patience*r.Quiet {
		time.Sleep(r.latency())
		synctest.Wait()
	}
}

// refuse answers a call that does not reach its server.
func (r *run) refuse(c *call) (answer, bool) {
	switch {
	case c.denied != nil:
		r.report(c.denied.failure(c))
		return r.answerError(c, c.denied.StatusError), true
	case c.failure != nil:
		return r.answerFault(c, c.failure), true
	}
	if err := r.replicaRefuses(c); err != nil {
		return r.answerError(c, err), true
	}
	return r.react(c)
}

func (r *run) answerError(c *call, err error) answer {
	response := apiserver.ErrorResponse(c.request, err)
	c.entry.Code, c.entry.Err = response.Code, err
	return answer{response: httpResponse(response)}
}

// served notes what the server made of a call.
func (r *run) served(c *call, response *apiserver.Response) {
	e := c.entry
	e.Code, e.Err = response.Code, response.Err
	if e.Object.Name == "" && c.verb() == "create" {
		e.Object.Name = nameIn(response)
	}
	r.followRefusals(c, response.Err)
	updated := c.point().Class.Has(schedule.Update) && response.Err == nil && !c.request.Query.Has("dryRun")
	if updated && len(e.Changes) == 0 && r.Undisturbed && !r.healed.Load() {
		r.warnOnce(&checks.Failure{
			Check: checks.NoOpWrite, Cause: c.caller() + " " + c.shape, Object: e.Object, Warning: true,
			Message: fmt.Sprintf("%s sends %q requests that change nothing; comparing first would save them", c.caller(), c.shape),
		})
	}
	if updated && len(e.Changes) > 0 && r.Timing.SlowUpdates && r.slow.takes(e.Object) {
		c.afterwards = append(c.afterwards, &schedule.Departure{Type: schedule.Delay, For: slowUpdate})
	}
}

func nameIn(response *apiserver.Response) string {
	if response.Object != nil {
		return response.Object.GetName()
	}
	if status := apierrors.APIStatus(nil); errors.As(response.Err, &status) && status.Status().Details != nil {
		return status.Status().Details.Name
	}
	return ""
}

func (r *run) warnOnce(f *checks.Failure) {
	for _, earlier := range r.Warnings {
		if earlier.Check == f.Check && earlier.Cause == f.Cause {
			return
		}
	}
	r.report(f)
}

// followRefusals is how the error-loop check sees work that is no hooked reconcile's.
func (r *run) followRefusals(c *call, err error) {
	if c.reconcile != nil {
		return
	}
	if err == nil || harmless(c, err) {
		r.retries.Succeeded(c.operator, c.name[len(c.operator)+1:])
		return
	}
	r.retries.Failed(checks.Attempt{
		Who: c.operator, What: c.name[len(c.operator)+1:], Object: c.entry.Object, Began: time.Now(), Err: err, Sign: checks.RefusedRequest,
	})
}

// harmless reports whether an error only says that there is nothing to do.
func harmless(c *call, err error) bool {
	return apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) && (c.verb() == "get" || c.verb() == "delete")
}

func (r *run) answerOf(c *call, response *apiserver.Response) answer {
	if c.lost != nil && response.Code < http.StatusBadRequest {
		r.fired(c.lost, c.entry)
		return r.answerFault(c, c.lost)
	}
	a := answer{response: httpResponse(response)}
	if l := r.laneFor(c); l != nil && response.Err == nil && !c.process.Dead() {
		r.listed(l, c, response, a.response)
	} else if response.Watch != nil {
		response.Watch.Stop()
	}
	return a
}

// reply makes the answer to a call a move of its own, so that the events of a
// write may reach the caches before it, or after.
func (r *run) reply(c *call, a answer) {
	if c.process.Dead() {
		return
	}
	if c.entry.Err != nil && c.reconcile == nil && c.lane == nil {
		r.noteFailure(c.process, harmless(c, c.entry.Err))
	}
	m := &move{rank: replyRank, process: c.process, make: func() {
		r.current = c.entry
		c.answered <- a
	}}
	for _, d := range c.afterwards {
		if d.Type == schedule.Crash {
			r.crash(c.process, d)
			return
		}
		if r.hold(m, d); d.Type == schedule.Slow {
			r.disturb(m.afterTime) // The wait begins only now.
		}
	}
	r.push(m)
}
