package loop

import (
	"slices"
	"time"
)

// A Rank orders the moves that are not held. Within one rank, the oldest goes first.
type Rank int

// The ranks. News comes before replies, so in the plain schedule no cache is ever stale.
const (
	First Rank = iota
	News
	Reply
	Work
	ranks
)

// An Owner is what a move belongs to. Its moves end with it.
type Owner interface{ Dead() bool }

// A Move is something that the scheduler can do.
type Move struct {
	// Name says what the move is, for messages.
	Name  string
	Rank  Rank
	Owner Owner
	// Before is called in order when the move's turn has come, and then Do, for as long as the owner lives.
	Before []func()
	Do     func()

	// The move is not made before that time, nor while it is blocked.
	NotBefore time.Time
	Blocked   func() bool
	// Pinned keeps [Queue.Release] from touching the move.
	Pinned bool
	// afterMoves holds it until that many moves were made, or nothing else can move.
	afterMoves int
}

// Make makes the move, whatever holds it.
func (m *Move) Make() {
	for _, before := range m.Before {
		if !m.orphaned() {
			before()
		}
	}
	if m.Do != nil && !m.orphaned() {
		m.Do()
	}
}

func (m *Move) orphaned() bool { return m.Owner != nil && m.Owner.Dead() }

// A Queue holds the moves that are possible.
type Queue struct {
	moves [ranks][]*Move
	made  int
	// heldUntil is the number of moves by which every hold that counts moves has ended.
	heldUntil int
}

// Push makes a move possible.
func (q *Queue) Push(m *Move) { q.moves[m.Rank] = append(q.moves[m.Rank], m) }

// Made counts the moves so far.
func (q *Queue) Made() int { return q.made }

// Hold keeps a move back for a while, and lets that many others go first.
func (q *Queue) Hold(m *Move, others int, d time.Duration) {
	m.afterMoves = max(m.afterMoves, q.made+others)
	q.heldUntil = max(q.heldUntil, m.afterMoves)
	if until := time.Now().Add(d); d > 0 && until.After(m.NotBefore) {
		m.NotBefore = until
	}
}

// Holding reports whether a move may still be letting others go first.
func (q *Queue) Holding() bool { return q.made < q.heldUntil }

// Release ends the holds of all moves that are not pinned, and drops what was to come before them.
func (q *Queue) Release() {
	for m := range q.all {
		if !m.Pinned {
			m.afterMoves, m.NotBefore, m.Before = 0, time.Time{}, nil
		}
	}
}

// Drop removes the moves for which gone holds.
func (q *Queue) Drop(gone func(*Move) bool) {
	for rank := range q.moves {
		q.moves[rank] = slices.DeleteFunc(q.moves[rank], gone)
	}
}

// Waiting returns the name of a move that has yet to be made, if there is one.
func (q *Queue) Waiting() (name string, ok bool) {
	for m := range q.all {
		return m.Name, true
	}
	return "", false
}

func (q *Queue) all(yield func(*Move) bool) {
	for _, moves := range q.moves {
		for _, m := range moves {
			if !yield(m) {
				return
			}
		}
	}
}

// next returns the move to make now, or nil.
func (q *Queue) next(now time.Time) *Move {
	var yielding *Move
	for m := range q.all {
		switch {
		case now.Before(m.NotBefore) || m.Blocked != nil && m.Blocked():
		case q.made >= m.afterMoves:
			return m
		case yielding == nil || m.afterMoves < yielding.afterMoves:
			yielding = m
		}
	}
	return yielding
}

func (q *Queue) take(m *Move) {
	moves := q.moves[m.Rank]
	if moves[0] == m && len(moves) > 1 {
		q.moves[m.Rank] = moves[1:]
	} else {
		i := slices.Index(moves, m)
		q.moves[m.Rank] = slices.Delete(moves, i, i+1)
	}
	q.made++
}

// firstRelease returns when the first hold ends, if that is before limit.
func (q *Queue) firstRelease(now, limit time.Time) time.Time {
	for m := range q.all {
		if m.NotBefore.After(now) && m.NotBefore.Before(limit) {
			limit = m.NotBefore
		}
	}
	return limit
}
