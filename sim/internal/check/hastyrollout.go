package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

// hastyRollout finds an operator that replaces the Pods of one owner in turn, and takes
// the last ready one while the replacement of an earlier one runs and is not ready.
func hastyRollout(o *Outcome) *Failure {
	taken := map[string][]uint64{} // the versions of such deletions since the user last acted, by the Pods' owner
	for i, c := range o.History {
		if c.By.Role == trace.ByUser {
			clear(taken)
		}
		pod, isPod := c.Old.(*corev1.Pod)
		if !isPod || c.By.Role != trace.ByOperator || !startsDeletion(c) || !isReady(pod) || controllerOf(pod) == "" {
			continue
		}
		owner := controllerOf(pod)
		if taken[owner] = append(taken[owner], c.Version); len(taken[owner]) == 1 {
			continue
		}
		peers := slices.DeleteFunc(livesIn(o.History[:i+1]), func(l *life) bool { return !l.running() || controllerOf(l) != owner })
		unready := slices.IndexFunc(peers, func(l *life) bool { return l.born.Version > taken[owner][0] })
		if unready >= 0 && !slices.ContainsFunc(peers, func(l *life) bool { return isReady(l.Pod) }) {
			return &Failure{
				Check: Downtime, Cause: "hasty rollout", Object: c.Object, Run: o, Question: true, Compared: true,
				Version: c.Version, Shown: append(taken[owner], peers[unready].born.Version),
				Message: fmt.Sprintf("the operator deleted %s, the last that was ready, though the new %s was running and not ready", c.Object, peers[unready].born.Object),
			}
		}
	}
	return nil
}
