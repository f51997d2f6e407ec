package rest

import (
	"fmt"
	"strings"
	"time"
)

// A run may make baseMoves, and more as far as its steps ask for objects or for time.
const (
	baseMoves      = 300_000
	movesPerObject = 2_000
	movesPerHour   = 50_000

	// LongestWait is the virtual time after which a wait for rest is given up.
	LongestWait = 7 * 24 * time.Hour
)

// An Unfinished is why a run came to no conclusion.
type Unfinished struct {
	What string
	// Reasons say what was still pending.
	Reasons []string
}

func (u *Unfinished) Error() string {
	if len(u.Reasons) == 0 {
		return u.What
	}
	return u.What + ": " + strings.Join(u.Reasons, "; ")
}

type budget struct {
	moves int
	// allowed is the virtual time that was let pass on purpose.
	allowed time.Duration
}

// Allow says that virtual time is let pass on purpose, in which pollers make moves.
func (t *Tracker) Allow(d time.Duration) { t.budget.allowed += max(d, 0) }

func (t *Tracker) spendMove() {
	limit := baseMoves + movesPerObject*t.loops.demand + int(t.budget.allowed.Hours()*movesPerHour)
	if t.budget.moves++; t.budget.moves > limit {
		t.giveUp(fmt.Sprintf("the run made %d moves without coming to its end", limit))
	}
}

func (t *Tracker) checkTime(waited time.Duration) {
	if waited > LongestWait {
		t.giveUp(fmt.Sprintf("the cluster was still not at rest after %s of virtual time", LongestWait))
	}
}

func (t *Tracker) giveUp(what string) {
	t.scheduler.Stop(&Unfinished{What: what, Reasons: t.Reasons()})
}
