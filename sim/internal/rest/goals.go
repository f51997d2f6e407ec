package rest

import (
	"iter"
	"time"
)

// A Goal says whether a wait is over, and if not, when to ask again at the latest.
// idle is set if no move can be made now.
type Goal = func(now time.Time, idle bool) (reached bool, askAt time.Time)

const (
	calmAfter = 2 * time.Second
	// calmAtMost ends the wait for calm under an operator that is never calm.
	calmAtMost = 2 * time.Minute

	// longestBackoff is the longest that a workqueue waits by default before a retry.
	longestBackoff = 1000 * time.Second
)

// AtRest is the goal that the cluster is at rest, with that quiet period.
func (t *Tracker) AtRest(quiet time.Duration) Goal {
	began := time.Now()
	return func(now time.Time, idle bool) (bool, time.Time) {
		t.checkTime(now.Sub(began))
		since := t.QuietSince()
		quietAt := since.Add(quiet)
		if t.overdue = quietAt; now.Before(quietAt) {
			if !t.polledEnough() {
				return false, quietAt
			}
			t.overdue = now.Add(-now.Sub(since) / 2)
		}
		// Under a loop without end, no moment is idle.
		if idle && t.pending(wait{now, quiet}) || !idle && !t.loops.endless {
			return false, now.Add(time.Minute)
		}
		t.progress.cutShort = t.progress.cutShort || now.Before(quietAt) && !t.progress.patient
		return true, now
	}
}

// Calm is the goal that nothing has changed for a moment, and that notBefore has come.
func (t *Tracker) Calm(notBefore time.Time) Goal {
	began := time.Now()
	return func(now time.Time, idle bool) (bool, time.Time) {
		due := later(later(t.progress.last, began).Add(calmAfter), notBefore)
		return idle && !now.Before(due) || now.Sub(later(began, notBefore)) > calmAtMost, due
	}
}

// Patience is how long to go on waiting before something that is wrong at rest is
// believed. It outlasts the retry of a queue that cannot be seen, an informer's
// backoff under a short quiet period, and a goroutine that polls every few minutes.
func (t *Tracker) Patience() time.Duration { return max(3*t.quiet, longestBackoff+time.Minute) }

// Patiently returns the goals that make up for what rest was called in spite of, in
// order. They take until there has been no progress for that long, and no reconcile that made some is yet to be followed by the one that it asked for.
func (t *Tracker) Patiently(d time.Duration) iter.Seq[Goal] {
	return func(yield func(Goal) bool) {
		if t.progress.cutShort {
			t.progress.patient, t.progress.cutShort, t.progress.last = true, false, time.Now()
			if !yield(t.AtRest(t.quiet)) {
				return
			}
		}
		for end := t.QuietSince().Add(d); !end.IsZero(); end = t.nextStride() {
			t.Allow(time.Until(end))
			spent := func() bool { return t.progress.idleMoves > t.idleMoveLimit(patientIdleMoves) }
			waited := func(now time.Time, _ bool) (bool, time.Time) { return !now.Before(end) || spent(), end }
			if !yield(waited) || !yield(t.AtRest(t.quiet)) || spent() {
				return
			}
		}
	}
}
