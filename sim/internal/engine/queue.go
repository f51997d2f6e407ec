package engine

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A rank orders the moves that are not held. Within one, the oldest goes first.
// News comes before replies, so in the plain schedule no cache is ever stale.
type rank int

const (
	userRank rank = iota
	newsRank
	replyRank
	workRank
	ranks
)

// A move is something that the scheduler can do.
type move struct {
	rank rank
	// process and lane are what the move belongs to, if anything.
	process *process
	lane    *lane
	call    *call
	// entry is how an event will stand in the trace.
	entry *trace.Entry
	// strikes are the faults that strike when the move is made.
	strikes []*schedule.Departure
	// The move is held until that many moves were made, or nothing else can move;
	// and until that time; and while blocked.
	afterMoves int
	afterTime  time.Time
	blocked    func() bool
	// pinned is set if the hold is one that the user placed.
	pinned bool
	make   func()
}

// A queue holds the moves that are possible.
type queue struct {
	moves [ranks][]*move
	made  int
	// heldUntil is the number of moves by which every hold that counts moves has ended.
	heldUntil int
}

func (q *queue) push(m *move) { q.moves[m.rank] = append(q.moves[m.rank], m) }

// hold applies a departure's delay.
func (q *queue) hold(m *move, d *schedule.Departure) {
	m.afterMoves = max(m.afterMoves, q.made+d.Moves)
	q.heldUntil = max(q.heldUntil, m.afterMoves)
	if d.For > 0 {
		m.afterTime = later(m.afterTime, time.Now().Add(d.For))
	}
}

// next returns the move to make now, or nil.
func (q *queue) next(now time.Time) *move {
	var yielding *move
	for _, moves := range q.moves {
		for _, m := range moves {
			switch {
			case now.Before(m.afterTime) || m.blocked != nil && m.blocked():
			case q.made >= m.afterMoves:
				return m
			case yielding == nil || m.afterMoves < yielding.afterMoves:
				yielding = m
			}
		}
	}
	return yielding
}

func (q *queue) take(m *move) {
	moves := q.moves[m.rank]
	if moves[0] == m && len(moves) > 1 {
		q.moves[m.rank] = moves[1:]
	} else {
		i := slices.Index(moves, m)
		q.moves[m.rank] = slices.Delete(moves, i, i+1)
	}
	q.made++
}

func (q *queue) drop(gone func(*move) bool) {
	for rank := range q.moves {
		q.moves[rank] = slices.DeleteFunc(q.moves[rank], gone)
	}
}

func (q *queue) each(f func(*move)) {
	for _, moves := range q.moves {
		for _, m := range moves {
			f(m)
		}
	}
}

func (q *queue) empty() bool {
	return !slices.ContainsFunc(q.moves[:], func(moves []*move) bool { return len(moves) > 0 })
}

// release returns when the first hold ends, if that is before limit.
func (q *queue) release(now, limit time.Time) time.Time {
	q.each(func(m *move) {
		if m.afterTime.After(now) && m.afterTime.Before(limit) {
			limit = m.afterTime
		}
	})
	return limit
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
