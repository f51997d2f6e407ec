package engine

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// An author is the tag that the scheduler's writes carry through the API server.
type author struct {
	trace.Writer
	entry *trace.Entry
}

// isBackground reports whether a resource is written all the time and never counts.
func isBackground(group, resource string) bool {
	return resource == "events" && (group == "" || group == "events.k8s.io") || resource == "leases" && group == "coordination.k8s.io"
}

// onChange is called by the API server, on whichever goroutine wrote.
func (r *run) onChange(c apiserver.Change) {
	if r.timers == nil {
		return // The cluster is still being built.
	}
	if isBackground(c.Resource.GVR.Group, c.Resource.GVR.Resource) {
		r.post(func() { r.timers.Observe(c) })
		return
	}
	r.post(func() { r.observe(c) })
	r.checkInvariants(refOf(c.Resource, c.New.GetNamespace(), c.New.GetName()))
}

func refOf(resource *apiserver.Resource, namespace, name string) trace.Ref {
	return trace.Ref{Group: resource.GVK.Group, Kind: resource.GVK.Kind, Namespace: namespace, Name: name}
}

func (r *run) observe(stored apiserver.Change) {
	if r.over {
		return
	}
	r.timers.Observe(stored)
	by := r.authorOf(stored.By)
	c := &trace.Change{
		Object: refOf(stored.Resource, stored.New.GetNamespace(), stored.New.GetName()),
		Old:    stored.Old, New: stored.New, Version: stored.Version, At: stored.Time.Sub(r.began),
		By: &by.Writer, Verb: stored.Verb, Subresource: stored.Subresource,
	}
	if stored.Type == watch.Deleted {
		if c.New = nil; c.Old == nil {
			c.Old = stored.New
		}
	}
	r.ledger.Add(c, stored.Resource.Custom)
	if by.entry != nil {
		by.entry.Changes = append(by.entry.Changes, c)
	}
	r.account(c)
	r.triggerOnChange(c)
}

func (r *run) authorOf(writer apiserver.Writer) *author {
	switch tag := writer.Tag.(type) {
	case *author:
		return tag
	case *builtin.Actor:
		for _, a := range r.actors {
			if a.Actor == tag && a.author != nil {
				return a.author
			}
		}
	}
	return &author{Writer: trace.Writer{Name: "the API server"}, entry: r.current}
}

// account shows a change to the checks that follow changes.
func (r *run) account(c *trace.Change) {
	if c.Ordinal == 1 {
		r.outcome.Created = append(r.outcome.Created, c.Object)
	}
	if deletion, ok := checks.DeleteOf(&r.ledger, c); ok {
		r.outcome.Deletes = append(r.outcome.Deletes, deletion)
	}
	if c.By.Role == trace.ByUser || c.By.Role == trace.ByFault {
		r.disturb(time.Now())
	}
	timed := r.timed && c.By.Role == trace.ByOperator
	if c.By.Reconcile != nil {
		timed = c.By.Reconcile.Paced
	}
	r.timed = r.timed && !timed
	r.progress.Change(c, r.paced || timed, time.Now())
	r.excuseLoops()
	r.reportLoop(r.loops.Change(c, timed))
}

// checkInvariants runs on the goroutine that wrote, before anyone else can.
func (r *run) checkInvariants(written trace.Ref) {
	for i, invariant := range r.Invariants {
		if err := r.evaluate(fmt.Sprintf("invariant %d", i+1), invariant); err != nil {
			f := &checks.Failure{Check: checks.Invariant, Cause: fmt.Sprint(i + 1), Message: err.Error(), Object: written, OfUser: true}
			r.post(func() { r.report(f) })
		}
	}
}

func (r *run) evaluate(name string, condition Condition) (err error) {
	r.conditions.Lock()
	defer r.conditions.Unlock()
	r.judging.Store(true)
	defer r.judging.Store(false)
	r.guarded(name, func() { err = condition(r.ctx, r.truth) })
	return err
}
