package checks

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// loopAttempts is how many failures after healing make a loop.
	loopAttempts = 4
	// backoffGrowth is how much the gaps between logged errors must have grown
	// for them to be retries, and not a complaint at every resync.
	backoffGrowth = 16
)

// An Attempt is a failure that its operator may retry.
type Attempt struct {
	// Who and What say which work failed, and together identify it.
	Who, What string
	Object    trace.Ref
	Began     time.Time
	Err       error
	Sign      Sign
}

// A Sign is how a failure shows.
type Sign uint8

// The signs. Only a failed reconcile is certain to be retried.
const (
	FailedReconcile Sign = iota
	RefusedRequest
	LoggedError
)

// Retries follows the work that has failed and not yet succeeded.
type Retries struct {
	failing map[string]*streak
	healed  time.Time
}

type streak struct {
	Attempt
	// count is of the attempts begun since healed.
	count         int
	healed        time.Time
	firstGap, gap time.Duration
}

// Disturbed says that a step or a fault lasts until then. Attempts before that prove nothing.
func (r *Retries) Disturbed(until time.Time) { r.healed = until }

// Failed counts a failure.
func (r *Retries) Failed(a Attempt) {
	if r.failing == nil {
		r.failing = map[string]*streak{}
	}
	s := r.failing[a.Who+" "+a.What]
	if s == nil {
		s = &streak{Attempt: a}
		r.failing[a.Who+" "+a.What] = s
	}
	if s.gap = a.Began.Sub(s.Began); s.firstGap == 0 || s.gap < s.firstGap {
		s.firstGap = s.gap
	}
	if s.Attempt = a; !s.healed.Equal(r.healed) {
		s.count, s.healed = 0, r.healed
	}
	if a.Began.After(r.healed) {
		s.count++
	}
}

// Succeeded forgets the failures of some work.
func (r *Retries) Succeeded(who, what string) {
	if len(r.failing) > 0 {
		delete(r.failing, who+" "+what)
	}
}

// Forget drops the failures for which of holds.
func (r *Retries) Forget(of func(who string) bool) {
	maps.DeleteFunc(r.failing, func(_ string, s *streak) bool { return of(s.Who) })
}

// Pending reports whether a retry is still to come that may yet succeed, given
// that nothing has changed since before calm.
func (r *Retries) Pending(now, calm time.Time) bool {
	for _, s := range r.failing {
		if !r.loops(s, calm) && s.expected(now) {
			return true
		}
	}
	return false
}

// expected reports whether another attempt is to be waited for. A queue that
// cannot be seen is given time to double its last delay.
func (s *streak) expected(now time.Time) bool {
	if s.Sign == FailedReconcile {
		return true
	}
	return s.retried() && now.Before(s.Began.Add(s.gap*5/2))
}

func (s *streak) retried() bool {
	return s.Sign != LoggedError || s.firstGap > 0 && s.gap >= backoffGrowth*s.firstGap
}

func (r *Retries) loops(s *streak, calm time.Time) bool {
	return s.healed.Equal(r.healed) && s.count >= loopAttempts && !s.Began.Before(calm) && s.retried()
}

// Loops returns the work that still failed when nothing had changed for a quiet
// period, which ended at calm.
func (r *Retries) Loops(calm time.Time) []Attempt {
	var loops []Attempt
	for _, key := range slices.Sorted(maps.Keys(r.failing)) {
		if s := r.failing[key]; r.loops(s, calm) {
			loops = append(loops, s.Attempt)
		}
	}
	slices.SortStableFunc(loops, func(a, b Attempt) int { return int(a.Sign) - int(b.Sign) })
	return loops
}

// Failure describes an attempt that loops.
func (a Attempt) Failure() *Failure {
	return &Failure{
		Check: ErrorLoop, Cause: a.Who, Object: a.Object,
		Message: fmt.Sprintf("%s: %s goes on failing with no fault left: %v", a.Who, a.What, a.Err),
	}
}
