package cause

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// storedError finds a request whose error, or whose having failed, the operator wrote into the field that ends up wrong.
func storedError(q *inquiry) *found {
	write := q.run.changing(decides(q.Difference)).last()
	if q.Check != "divergence" || write == nil {
		return nil
	}
	failures := q.run.before(write).in(write.Reconcile).where(isFailure)
	quoted := failures.where(func(e *trace.Entry) bool {
		return slices.ContainsFunc(write.Changes, func(c *trace.Change) bool { return quotes(c.New, e.Err) && !quotes(c.Old, e.Err) })
	}).last()
	failed := cmp.Or(quoted, failures.last())
	if failed == nil || quoted == nil && q.Difference.Path == "" {
		return nil
	}
	proof := q.spared(failed)
	if proof == nil {
		return nil
	}
	text := fmt.Sprintf("The error of the %s was stored by the %s, and no later pass cleared it.", act(failed), act(write))
	if quoted == nil {
		text = fmt.Sprintf("After the error of the %s, the %s set %s, and no later pass changed that.", act(failed), act(write), q.Difference.Path)
	}
	return &found{proof: proof, lines: linesOfBoth(write, failed), text: text}
}

func quotes(object any, err error) bool {
	whole, _ := json.Marshal(object) // A stored object has been JSON before.
	text, _ := json.Marshal(err.Error())
	return bytes.Contains(whole, text[1:len(text)-1])
}
