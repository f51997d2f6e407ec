package cause

import (
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// terminatingOwner finds children that are made again while their owner waits for them to go.
func terminatingOwner(q *inquiry) *found {
	if q.Check != "hot-loop" && q.Check != "stuck-deletion" {
		return nil
	}
	// Once may be a race with the deletion. This often, the controller does not look.
	const often = 3
	terminating, made := map[types.UID]trace.Ref{}, map[types.UID]int{}
	for _, e := range q.run {
		for _, c := range e.Changes {
			if c.New != nil && c.New.GetDeletionTimestamp() != nil {
				terminating[c.New.GetUID()] = c.Object
			} else if c.New == nil {
				delete(terminating, c.Old.GetUID())
			}
			if c.Old != nil || !isWrite(e) {
				continue
			}
			for _, reference := range c.New.GetOwnerReferences() {
				owner, ok := terminating[reference.UID]
				if !ok || q.Object.Kind != "" && q.Object.Kind != owner.Kind && q.Object.Kind != c.Object.Kind || q.run.in(e.Reconcile).has(isStale) {
					continue
				}
				if made[reference.UID]++; made[reference.UID] == often {
					return &found{lines: linesOf(e), text: fmt.Sprintf("The create%s makes one %s after another for %s, although that is being deleted.", at(e), c.Object.Kind, owner)}
				}
			}
		}
	}
	return nil
}
