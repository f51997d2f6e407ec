package world

import (
	"sync/atomic"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/reconsim/reconsim/sim/internal/host"
)

// leases is what the world knows of all Leases together.
type leases struct {
	changes atomic.Uint64
	// read is set once an operator has listed or watched them.
	read atomic.Bool
}

// A renewal is a process's last update of a Lease that succeeded.
type renewal struct {
	call *Call
	// changes is how many there had been to any Lease by then.
	changes uint64
}

func isLease(group, resource string) bool {
	return resource == "leases" && group == "coordination.k8s.io"
}

// wroteLease is called on the goroutine that wrote.
func (w *World) wroteLease(c *Call, lease *coordinationv1.Lease) {
	if c.Reconcile != nil {
		c.Process.leased.Store(true)
	}
	if c.Request.Verb == "update" {
		c.Process.renewed.Store(&renewal{c, w.leases.changes.Load()})
	}
	if c.Process.lease.Swap(lease) == nil {
		w.Post(func() { w.Rest.Elected(lease.Name) })
	}
}

// vacateLease is for a process that has ended.
func (w *World) vacateLease(p *Process) {
	if lease := p.lease.Load(); lease != nil && ptr.Deref(lease.Spec.HolderIdentity, "") != "" {
		w.Rest.Vacated(lease.Name, time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second)
	}
}

func (o observer) KeepsLease(hosted *host.Process) bool {
	w, p := o.w, o.w.processOf(hosted)
	if p == nil || p.fence.Err() != nil || w.leases.read.Load() {
		return false
	}
	last := p.renewed.Load()
	return last != nil && last.changes == w.leases.changes.Load() && !w.barred(last.call)
}
