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
			field := sharedField(lost, write.Changes[0])
			if field == "" || lost.By.Name == write.Changes[0].By.Name {
				continue
			}
			if proof := q.refused(write); proof != nil {
				return &found{proof: proof, lines: linesOf(write), text: fmt.Sprintf(
					"The %s has no lock. It overwrote what %s had written to %s, which %s had not seen.", act(write), lost.By.Name, field, write.Reconcile)}
			}
			if tries--; tries == 0 {
				return nil
			}
		}
	}
	return nil
}

// isUnlocked is true of a change by a JSON request that names no version. Other encodings do not show whether they do.
func isUnlocked(e *trace.Entry) bool {
	return isEffect(e) && (e.Verb == "patch" || e.Verb == "update") && bytes.HasPrefix(e.Sent, []byte("{")) && !bytes.Contains(e.Sent, []byte(`"resourceVersion"`))
}
