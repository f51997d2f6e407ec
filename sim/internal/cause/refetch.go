package cause

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// refetch finds a conflict that is answered by writing the same result onto a newer spec.
func refetch(q *inquiry) *found {
	for _, conflict := range latest(q.run.where(func(e *trace.Entry) bool { return isWrite(e) && apierrors.IsConflict(e.Err) })) {
		object, rest := conflict.Object, q.run.after(conflict).in(conflict.Reconcile)
		first, again := q.run.in(conflict.Reconcile).where(reads(object)).first(), rest.where(isEffect).first()
		if first == nil || again == nil || again.Name != conflict.Name {
			continue
		}
		fetch := rest.before(again).where(reads(object)).last()
		if fetch == nil {
			continue
		}
		if was, is := q.run.seenBy(first, object), q.run.seenBy(fetch, object); was == nil || is == nil || was.GetGeneration() == is.GetGeneration() {
			continue
		}
		if proof := q.refused(again); proof != nil {
			return &found{proof: proof, evidence: entries{fetch}, lines: linesOfBoth(again, fetch), text: fmt.Sprintf(
				"After a conflict, the %s fetched a newer spec. The %s%s was then sent again, with no work done for that spec.", act(fetch), verb(again), at(again))}
		}
	}
	return nil
}
