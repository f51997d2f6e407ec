package cause

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// storedError finds a request whose error the operator wrote into an object for good, or whose having failed it wrote into the field that ends up wrong.
func storedError(q *inquiry) *found {
	if q.Check != "divergence" {
		return nil
	}
	for _, failed := range latest(q.run.where(isFailure)) {
		write := q.run.after(failed).in(failed.Reconcile).changing(func(c *trace.Change) bool {
			return quotes(c.New, failed.Err) && !quotes(c.Old, failed.Err) && quotes(q.run.lastStateOf(c.Object), failed.Err)
		}).first()
		if write == nil {
			continue
		}
		if proof := q.spared(failed); proof != nil {
			return &found{proof: proof, lines: linesOfBoth(write, failed), text: fmt.Sprintf(
				"The error of the %s was stored by the %s, and no later pass cleared it.", act(failed), act(write))}
		}
	}
	write := q.run.changing(decides(q.Difference)).last()
	if write == nil || q.Difference.Path == "" {
		return nil
	}
	failed := q.run.before(write).in(write.Reconcile).where(isFailure).last()
	if failed == nil {
		return nil
	}
	proof := q.spared(failed)
	if proof == nil {
		return nil
	}
	return &found{proof: proof, lines: linesOfBoth(write, failed), text: fmt.Sprintf(
		"After the error of the %s, the %s set %s, and no later pass changed that.", act(failed), act(write), q.Difference.Path)}
}

// lastStateOf takes an object that the entries change. It returns nil if they delete that.
func (all entries) lastStateOf(object trace.Ref) any {
	changes := all.changing(isOf(object)).last().Changes
	return changes[slices.IndexFunc(changes, isOf(object))].New
}

func quotes(object any, err error) bool {
	whole, _ := json.Marshal(object) // A stored object has been JSON before.
	text, _ := json.Marshal(err.Error())
	return bytes.Contains(whole, text[1:len(text)-1])
}
