package cause

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// storedError finds a request whose error the operator wrote into the field that ends up wrong.
func storedError(q *inquiry) *found {
	write := q.run.changing(decides(q.Difference)).last()
	if q.Check != "divergence" || write == nil {
		return nil
	}
	failed := q.run.before(write).in(write.Reconcile).where(isFailure).where(func(e *trace.Entry) bool {
		return slices.ContainsFunc(write.Changes, func(c *trace.Change) bool { return quotes(c.New, e.Err) && !quotes(c.Old, e.Err) })
	}).last()
	if failed == nil {
		return nil
	}
	proof := q.spared(failed)
	if proof == nil {
		return nil
	}
	return &found{proof: proof, lines: linesOfBoth(write, failed), text: fmt.Sprintf(
		"The error of the %s was stored by the %s, and no later pass cleared it.", act(failed), act(write))}
}

func quotes(object any, err error) bool {
	whole, _ := json.Marshal(object) // A stored object has been JSON before.
	text, _ := json.Marshal(err.Error())
	return bytes.Contains(whole, text[1:len(text)-1])
}
