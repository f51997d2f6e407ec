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

// ownError finds the line that logs an error which the pass was not given.
func ownError(pass entries, returned string) *found {
	log := pass.where(func(e *trace.Entry) bool { return e.Kind == trace.Log && strings.Contains(e.Text, returned) }).first()
	// After a failed request, the operator may have put that error into words of its own.
	if log == nil || pass.has(isFailure) {
		return nil
	}
	return &found{lines: linesOf(log), text: fmt.Sprintf("The reconcile makes that error itself, and returns it again and again. It first logs the error%s.", at(log))}
}

// notInCache is what controller-runtime answers a read with, since the trace does not record that.
func notInCache(object trace.Ref) error {
	return apierrors.NewNotFound(schema.GroupResource{Group: object.Group, Resource: object.Kind}, object.Name)
}
