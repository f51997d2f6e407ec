package cause

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/kinds"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// entries is a part of a trace, in order.
type entries []*trace.Entry

func (all entries) where(test func(*trace.Entry) bool) entries {
	var kept entries
	for _, e := range all {
		if test(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

func (all entries) has(test func(*trace.Entry) bool) bool { return slices.ContainsFunc(all, test) }

func (all entries) first() *trace.Entry {
	if len(all) == 0 {
		return nil
	}
	return all[0]
}

func (all entries) last() *trace.Entry { return all[max(0, len(all)-1):].first() }

// before and after take an entry that is among them.
func (all entries) before(e *trace.Entry) entries { return all[:slices.Index(all, e)] }
func (all entries) after(e *trace.Entry) entries  { return all[slices.Index(all, e)+1:] }

func (all entries) atProbe() (run, probes entries) {
	if i := slices.IndexFunc(all, func(e *trace.Entry) bool { return e.Actor == "probe" }); i >= 0 {
		return all[:i], all[i:]
	}
	return all, nil
}

// in returns the entries of one reconcile. Nil stands for no reconcile, and has none.
func (all entries) in(reconcile *trace.Reconcile) entries {
	return all.where(func(e *trace.Entry) bool { return reconcile != nil && e.Reconcile == reconcile })
}

// like returns the entries that are the same move as e, but for its count. Those that are no moves have no name.
func (all entries) like(e *trace.Entry) entries {
	return all.where(func(other *trace.Entry) bool { return other.Kind == e.Kind && other.Name == e.Name })
}

// ordinalOf counts the entries like e up to it, from 1.
func (all entries) ordinalOf(e *trace.Entry) int { return len(all.before(e).like(e)) + 1 }

// counterpart returns the move that stands here for one of another run, or nil.
func (all entries) counterpart(e *trace.Entry, other entries) *trace.Entry {
	same := all.like(e)
	return same[min(len(same), other.ordinalOf(e)-1):].first()
}

func (all entries) changes() []*trace.Change {
	var changes []*trace.Change
	for _, e := range all {
		changes = append(changes, e.Changes...)
	}
	return changes
}

// changing returns the entries that stored a change which passes the test.
func (all entries) changing(test func(*trace.Change) bool) entries {
	return all.where(func(e *trace.Entry) bool { return slices.ContainsFunc(e.Changes, test) })
}

// seenBy returns the object as a read of it had it, or nil.
func (all entries) seenBy(read *trace.Entry, object trace.Ref) kinds.Object {
	for _, c := range slices.Backward(all.before(read).changes()) {
		if c.Object == object && !slices.Contains(read.Behind, c) {
			return c.New
		}
	}
	return nil
}

func isKind(kind trace.Kind) func(*trace.Entry) bool {
	return func(e *trace.Entry) bool { return e.Kind == kind }
}

func isPanic(e *trace.Entry) bool { return e.Kind == trace.Note && e.Verb == "panic" }

// isRead is true of a read of a cache, and of an answered one of the server.
func isRead(e *trace.Entry) bool {
	return e.Kind == trace.Read || e.Kind == trace.Request && (e.Verb == "get" || e.Verb == "list") && e.Departure == nil
}

func reads(object trace.Ref) func(*trace.Entry) bool {
	return func(e *trace.Entry) bool { return isRead(e) && covers(e.Object, object) }
}

// covers reports whether a read of one object, or of a whole kind, takes in the other.
func covers(read, object trace.Ref) bool {
	return read.Group == object.Group && read.Kind == object.Kind &&
		(read.Namespace == "" || read.Namespace == object.Namespace) && (read.Name == "" || read.Name == object.Name)
}

func isWrite(e *trace.Entry) bool {
	return e.Kind == trace.Request && !e.IsLookup()
}

// isEffect is true of a write that changed something, and of a call that reached its service.
func isEffect(e *trace.Entry) bool {
	return isWrite(e) && (len(e.Changes) > 0 || e.Verb == "call" && (e.Err == nil || isLost(e)))
}

func isOf(object trace.Ref) func(*trace.Change) bool {
	return func(c *trace.Change) bool { return c.Object == object }
}

func makes(object trace.Ref) func(*trace.Change) bool {
	return func(c *trace.Change) bool { return c.Object == object && c.Old == nil }
}

// decides is true of a change that makes or removes the object of a difference, or gives its field another value.
func decides(d state.Difference) func(*trace.Change) bool {
	overlaps := func(other state.Difference) bool {
		return d.Path != "" && (state.Within(d.Path, other.Path) || state.Within(other.Path, d.Path))
	}
	return func(c *trace.Change) bool {
		// Some checks know the items of a list by their places, and others by their names.
		return c.Object == d.Object && (c.Old == nil || c.New == nil || slices.ContainsFunc(state.Changed(c), overlaps) ||
			slices.ContainsFunc(state.Diff(c.Object, state.Lasting(c.Old), state.Lasting(c.New)), overlaps))
	}
}

// sharedField returns a field that both changes set, or "".
func sharedField(a, b *trace.Change) string {
	if a.Object != b.Object || a.Old == nil || a.New == nil || b.Old == nil || b.New == nil {
		return ""
	}
	theirs := state.Changed(b)
	for _, x := range state.Changed(a) {
		for _, y := range theirs {
			if state.Within(x.Path, y.Path) {
				return y.Path
			} else if state.Within(y.Path, x.Path) {
				return x.Path
			}
		}
	}
	return ""
}
