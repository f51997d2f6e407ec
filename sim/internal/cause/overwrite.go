package cause

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// overwrite finds a write without a lock that replaces what its sender had not seen.
func overwrite(q *inquiry) *found {
	tries := suspects
	for _, write := range slices.Backward(q.run.where(isUnlocked)) {
		read := q.run.before(write).in(write.Reconcile).where(reads(write.Object)).last()
		if read == nil {
			continue
		}
		for _, lost := range slices.Concat(read.Behind, q.run.before(write).after(read).changes()) {
			field, rival := sharedField(lost, write.Changes[0]), q.rival(lost.By, write)
			if field == "" || rival == "" {
				continue
			}
			proof := q.refused(write)
			// A retry may find the cache as far behind as before.
			if proof == nil && slices.Contains(read.Behind, lost) && write.Object == q.Object {
				proof = q.keptUp()
			}
			if proof != nil {
				return &found{proof: proof, lines: linesOf(write), text: fmt.Sprintf(
					"The %s has no lock. It overwrote what %s had written to %s, which %s had not seen.", act(write), rival, field, write.Reconcile)}
			}
			if tries--; tries == 0 {
				return nil
			}
		}
	}
	return nil
}

// rival names another writer, or a pass of the same controller for another key. An earlier pass for the same key is none.
func (q *inquiry) rival(by *trace.Writer, write *trace.Entry) string {
	switch {
	case by.Name != write.Changes[0].By.Name:
		return by.Name
	case by.Reconcile != nil && by.Reconcile.Key != write.Reconcile.Key && q.about(write):
		return by.Reconcile.String()
	}
	return ""
}

// isUnlocked is true of a change by a JSON request that names no version. Other encodings do not show whether they do.
func isUnlocked(e *trace.Entry) bool {
	return isEffect(e) && (e.Verb == "patch" || e.Verb == "update") && bytes.HasPrefix(e.Sent, []byte("{")) && !bytes.Contains(e.Sent, []byte(`"resourceVersion"`))
}
