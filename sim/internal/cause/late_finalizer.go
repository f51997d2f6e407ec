package cause

import (
	"bytes"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// lateFinalizer finds work that was done before the finalizer that should guard it was stored.
func lateFinalizer(q *inquiry) *found {
	for _, write := range latest(q.run.where(func(e *trace.Entry) bool {
		return isWrite(e) && apierrors.IsNotFound(e.Err) && bytes.Contains(e.Sent, []byte(`"finalizers":["`))
	})) {
		pass := q.run.before(write).in(write.Reconcile)
		read, work := pass.where(reads(write.Object)).first(), pass.where(isEffect).where(q.about).last()
		if read == nil || work == nil {
			continue
		}
		if seen := q.run.seenBy(read, write.Object); seen == nil || len(seen.GetFinalizers()) > 0 {
			continue
		}
		if proof := q.nearest(); proof != nil {
			return &found{proof: proof, lines: linesOfBoth(work, write), text: fmt.Sprintf(
				"The %s comes before the finalizer is stored, by the %s%s. %s was deleted before that, so nothing cleans up.",
				act(work), verb(write), at(write), write.Object)}
		}
	}
	return nil
}
