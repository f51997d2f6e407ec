package cause

import (
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// lastingError finds the request or the read whose error a reconcile returns at every try.
func lastingError(q *inquiry) *found {
	if q.Check != "error-loop" {
		return nil
	}
	end := q.run.where(func(e *trace.Entry) bool {
		return e.Kind == trace.End && e.Reconcile.Err != nil && strings.Contains(q.Message, e.Reconcile.Err.Error())
	}).last()
	if end == nil {
		return nil
	}
	returned := end.Reconcile.Err.Error()
	failed := q.run.in(end.Reconcile).where(func(e *trace.Entry) bool {
		return e.Kind == trace.Request && e.Err != nil && strings.Contains(returned, e.Err.Error()) ||
			e.Kind == trace.Read && strings.Contains(returned, notInCache(e.Object).Error())
	}).last()
	if failed == nil {
		return ownError(q.run.in(end.Reconcile), returned)
	}
	f := &found{lines: linesOf(failed), text: fmt.Sprintf("The %s fails, and the reconcile returns that error again and again.", act(failed))}
	last := q.run.before(failed).changing(isOf(failed.Object)).last()
	if last != nil && slices.ContainsFunc(last.Changes, func(c *trace.Change) bool { return c.Object == failed.Object && c.New == nil }) {
		f.evidence, f.text = entries{last}, fmt.Sprintf("%s %s was there, and has been deleted.", f.text, failed.Object)
	}
	return f
}

// ownError finds where a pass came to an error that it was not given: by the line that logs it, or else by the last thing that it did.
func ownError(pass entries, returned string) *found {
	const lead = "The reconcile makes that error itself, and returns it again and again."
	logs := pass.where(func(e *trace.Entry) bool { return e.Kind == trace.Log && strings.Contains(e.Text, returned) })
	// A status is written on the way out, whatever went wrong.
	last := pass.where(func(e *trace.Entry) bool { return isRead(e) || isWrite(e) && e.Subresource != "status" }).last()
	switch {
	case pass.has(isFailure):
		return nil // The operator may have put that error into words of its own.
	case len(logs) > 0:
		return &found{lines: linesOf(logs[0]), text: fmt.Sprintf("%s It first logs the error%s.", lead, at(logs[0]))}
	case last != nil:
		return &found{lines: linesOf(last), evidence: entries{last}, text: fmt.Sprintf("%s It gets as far as the %s.", lead, act(last))}
	}
	return nil
}

// notInCache is what controller-runtime answers a read with, since the trace does not record that.
func notInCache(object trace.Ref) error {
	return apierrors.NewNotFound(schema.GroupResource{Group: object.Group, Resource: object.Kind}, object.Name)
}
