package cause

import "fmt"

// notRetried finds a write that failed, and that only a probe brought the operator to send again.
func notRetried(q *inquiry) *found {
	for _, failed := range latest(q.run.where(isWrite).where(isFailure).where(q.neverMade)) {
		if isEffect(failed) || !q.probes.like(failed).has(isEffect) {
			continue
		}
		proof := q.spared(failed)
		if proof != nil {
			return &found{proof: proof, lines: linesOf(failed), text: fmt.Sprintf(
				"The %s failed, and was never sent again. Either nothing retries it, or the operator takes it for done, "+
					"as it does if it changed the cache's own copy.", act(failed))}
		}
	}
	return nil
}
