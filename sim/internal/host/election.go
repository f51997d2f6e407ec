package host

import (
	"context"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/reconsim/reconsim/sim/internal/compat"
)

// spareRenewals is for a real main, which has no standby to see them. A leader
// renews its Lease every two seconds, and most of a run's time is spent at rest.
func (p *Process) spareRenewals(mgr manager.Manager) {
	if lock := compat.ElectionLock(mgr); lock != nil && *lock != nil {
		*lock = sparingLock{*lock, p}
	}
}

// A sparingLock leaves out the renewals that would succeed and that nobody would notice.
type sparingLock struct {
	resourcelock.Interface
	process *Process
}

func (l sparingLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	renews := record.HolderIdentity == l.Identity() && !record.RenewTime.Equal(&record.AcquireTime)
	if renews && ctx.Err() == nil && l.process.host.Scheduler.KeepsLease(l.process) {
		return nil
	}
	return l.Interface.Update(ctx, record)
}
