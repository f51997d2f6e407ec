package world

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// lacks returns the changes that the reflector's cache has yet to see.
func (w *World) lacks(r *Reflector) []*trace.Change {
	if r.watch != nil {
		if _, behind := r.watch.Peek(); !behind {
			return nil
		}
	}
	var lacks []*trace.Change
	for _, c := range w.Ledger.Since(r.seen) {
		if o := c.Object; o.Kind == r.Kind.Kind && o.Group == r.Kind.Group && (r.Kind.Namespace == "" || r.Kind.Namespace == o.Namespace) {
			lacks = append(lacks, c)
		}
	}
	return lacks
}

// recordRead notes a read of a manager's cache: of one key, or with none a list.
func (w *World) recordRead(r *Reflector, key string, e *trace.Entry) {
	e.Actor, e.Lane, e.Verb, e.Object, e.Behind = r.Process.Name, r.Name, "list", r.Kind, w.lacks(r)
	if key != "" {
		e.Verb, e.Object = "get", r.object(key)
		e.Behind = slices.DeleteFunc(e.Behind, func(c *trace.Change) bool { return c.Object != e.Object })
	}
	w.Record(e)
}
