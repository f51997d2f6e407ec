package engine

import (
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func (r *run) strikeCrash(m *move, d *schedule.Departure) {
	p, ok := m.process, m.process != nil
	if !ok {
		p, ok = target(r, d, r.running(), func(p *process) string { return p.Name })
	}
	switch {
	case !ok || !p.Ready():
	case m.call != nil && d.Variant == schedule.After:
		m.call.afterwards = append(m.call.afterwards, d)
	default:
		e := r.crash(p, d)
		if c := m.call; c != nil {
			e.Verb, e.Subresource, e.Object, e.Text = c.entry.Verb, c.entry.Subresource, c.entry.Object, c.entry.Text
		}
	}
}

func (r *run) crash(p *process, d *schedule.Departure) *trace.Entry {
	e := r.recordFault(d, &trace.Entry{Actor: p.Name})
	p.operator.exits, p.operator.pinned = 0, d.At == ""
	r.stop(p, d.For)
	return e
}

// strikeStaleReplica picks the past that a new process lists from. Half the time
// that is a moment at which some object was terminating, where there was one.
func (r *run) strikeStaleReplica(m *move, d *schedule.Departure) {
	past := r.ledger.History
	if len(past) < 2 {
		return
	}
	past = past[:len(past)-1]
	if i := slices.IndexFunc(past, func(c *trace.Change) bool { return nameOfChange(c) == d.Target }); i >= 0 {
		r.serveStale(m.process, d, past[i].Version)
		return
	}
	terminating := slices.DeleteFunc(slices.Clone(past), func(c *trace.Change) bool {
		return c.New == nil || c.New.GetDeletionTimestamp() == nil || c.By.Role == trace.ByCluster
	})
	if d.Moves%2 == 0 && len(terminating) > 0 {
		past = terminating
	}
	last := past[len(past)-1-d.Moves/2%len(past)]
	d.Target = nameOfChange(last)
	r.serveStale(m.process, d, last.Version)
}

// nameOfChange is the same for the same change in a run that has fewer of the others.
func nameOfChange(c *trace.Change) string {
	return fmt.Sprintf("version %d of %s", c.Ordinal, c.Object)
}

func (r *run) serveStale(p *process, d *schedule.Departure, version uint64) {
	p.staleAt, p.staleFor = version, d.For
	r.recordFault(d, &trace.Entry{Actor: p.Name, Version: version, Behind: r.ledger.Since(version)})
}

// stale reports whether a call is a lane's first, in a process that has met a stale replica.
func (c *call) stale() bool { return c.process.staleAt != 0 && c.lane != nil && c.lane.seen == 0 }

// replicaRefuses fails a streaming list, which is never stale, so that the informer falls back.
func (r *run) replicaRefuses(c *call) error {
	if c.stale() && c.request.Query.Get("sendInitialEvents") == "true" {
		return apierrors.NewInternalError(errors.New("this replica cannot stream lists"))
	}
	return nil
}

func (r *run) listFromReplica(c *call) {
	if c.stale() && c.verb() == "list" && c.request.Query.Get("resourceVersion") == "0" {
		c.request.AsOf = c.process.staleAt
		c.lane.lagUntil = time.Now().Add(c.process.staleFor)
		r.disturb(c.lane.lagUntil)
	}
}
