package cause

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// changedCache finds the handler or the reconcile that changed a cached object in place.
func changedCache(q *inquiry) *found {
	if q.Check != "cache-mutation" {
		return nil
	}
	guarded := q.try(q.Departures, trace.Twist{Guarded: q.Object.Kind}).entries
	last := guarded.where(func(e *trace.Entry) bool { return e.IsMove() || e.Reconcile != nil }).last()
	if last == nil {
		return nil
	}
	var f *found
	searched := last.Stack
	if read := guarded.in(last.Reconcile).where(isKind(trace.Read)).where(reads(q.Object)).last(); read != nil {
		searched = read.Stack
		f = &found{lines: linesOf(read), text: fmt.Sprintf("The %s gave %s the cache's own object, which changed during that reconcile.", act(read), read.Reconcile)}
	} else if last.Kind == trace.Notification {
		f = &found{lines: last.Stack, text: fmt.Sprintf("It changed while the predicates and the handler of %s were given the %s of %s.", last.Text, last.Verb, last.Object)}
		if same := entries(q.Trace).counterpart(last, guarded); same != nil {
			f.evidence = entries{same}
		}
	}
	if f == nil {
		return nil
	}
	setters := settersOf(q.Field, searched)
	if f.lines = slices.Concat(setters, f.lines); len(setters) > 0 {
		places := make([]string, len(setters))
		for i, line := range setters {
			places[i] = line.String()
		}
		f.text += fmt.Sprintf(" A field of that name is set at %s.", phrase.List(places))
	}
	return f
}
