package cause

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// interrupted finds a fault between two writes of which the second is then never
// made, or the first is made twice.
func interrupted(q *inquiry) *found {
	for _, fault := range latest(q.run.where(cutsShort)) {
		first, failed := q.lastBefore(fault)
		if first == nil {
			continue
		}
		proof := q.withoutOne(*fault.Departure)
		if proof == nil {
			continue
		}
		whole := entries(proof.Trace)
		repeated := q.repeats(first, whole)
		if first == failed && repeated {
			return &found{proof: proof, lines: linesOf(first), text: fmt.Sprintf(
				"The %s took effect but returned an error, and was then made again.", act(first))}
		}
		same := whole.counterpart(first, q.run)
		if same == nil {
			continue
		}
		rest := whole.after(same).in(same.Reconcile).where(isEffect)
		second, result := rest.first(), "The first was then made again."
		if repeated && first.Verb == "create" && len(q.run.changing(makes(first.Object))) < 2 {
			result = "A later pass then created another " + first.Object.Kind + "."
		} else if !repeated {
			second, result = rest.where(func(e *trace.Entry) bool { return q.omits(e, whole) }).first(), "No later pass made the second."
		}
		if second == nil && q.Check == "divergence" && q.neverSets(fault, rest, whole) {
			second, result = rest.changing(decides(q.Difference)).first(), "Only the pass that makes the first sets "+q.Difference.Path+"."
		}
		if second == nil {
			continue
		}
		// Within a batch, what counts is the step before it.
		first = cmp.Or(q.run.in(first.Reconcile).where(isEffect).where(func(e *trace.Entry) bool { return !repeated && at(e) != at(second) }).last(), first)
		what := "An error ended " + first.Reconcile.String()
		if fault.Departure.Type == "crash" {
			what = "The process crashed"
		}
		return &found{proof: proof, lines: linesOfBoth(first, second), text: fmt.Sprintf("%s between the %s and the %s. %s", what, act(first), act(second), result)}
	}
	return nil
}

// neverSets reports whether the field that ends up wrong is set by no pass after a fault. One may create its object
// without it, if in a whole run it is the rest of the interrupted pass that decides it.
func (q *inquiry) neverSets(fault *trace.Entry, rest, whole entries) bool {
	deciding := decides(q.Difference)
	later := q.run.after(fault).changing(deciding)
	return len(later) == 0 || len(later) == 1 && later[0].Verb == "create" && q.Difference.Is == nil && slices.Contains(rest, whole.changing(deciding).last())
}

// repeats reports whether the run makes something more often than a whole one does. A call that every pass makes is taken for a lookup.
func (q *inquiry) repeats(write *trace.Entry, whole entries) bool {
	times := len(whole.like(write).where(isEffect))
	return q.about(write) && (write.Verb == "create" || write.Verb == "call" && times == 1) && len(q.run.like(write).where(isEffect)) > times
}

// omits reports whether the run has come to rest without a write of a whole one.
func (q *inquiry) omits(write *trace.Entry, whole entries) bool {
	atRest := slices.Contains([]string{"converged", "divergence", "missed-wakeup", "stuck-deletion"}, q.Check)
	return atRest && q.about(write) && len(q.run.like(write).where(isEffect)) < len(whole.like(write).where(isEffect))
}

func cutsShort(e *trace.Entry) bool {
	return e.Departure != nil && (e.Err != nil || slices.Contains([]schedule.Type{"crash", "conflict"}, e.Departure.Type))
}

func isLost(e *trace.Entry) bool { return e.Departure != nil && e.Departure.Type == "lost-reply" }

// lastBefore returns the last effect of the reconcile that a fault cut short, and the request that failed, if one did.
func (q *inquiry) lastBefore(fault *trace.Entry) (effect, failed *trace.Entry) {
	if fault.Departure.Type == "crash" {
		return q.run.before(fault).where(isEffect).where(func(e *trace.Entry) bool {
			return e.Actor == fault.Actor && e.Reconcile != nil && !q.run.before(fault).in(e.Reconcile).has(isKind(trace.End))
		}).last(), nil
	}
	failed = q.run[len(q.run.before(fault)):].where(isFailure).first()
	if failed == nil || failed.Reconcile == nil || q.run.after(failed).in(failed.Reconcile).has(isEffect) {
		return nil, nil
	}
	return q.run.in(failed.Reconcile).where(isEffect).last(), failed
}
