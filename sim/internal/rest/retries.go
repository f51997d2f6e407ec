package rest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/trace"
)

const (
	// hopelessAttempts is how many failures since the last disturbance end the wait for a success.
	hopelessAttempts = 4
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
	// RefusedObject is an informer's, which cannot take one in.
	RefusedObject
)

// retries holds the work that has failed and not yet succeeded.
type retries map[work]*streak

type work struct {
	process   *Process
	who, what string
}

type streak struct {
	Attempt
	// count is of the attempts begun since the disturbance that ended at since.
	count         int
	since         time.Time
	firstGap, gap time.Duration
}

// Failed counts a failure.
func (p *Process) Failed(a Attempt) {
	t, key := p.tracker, work{p, a.Who, a.What}
	s := t.retries[key]
	if s == nil {
		s = &streak{Attempt: a}
		t.retries[key] = s
	}
	if s.gap = a.Began.Sub(s.Began); s.firstGap == 0 || s.gap < s.firstGap {
		s.firstGap = s.gap
	}
	if s.Attempt = a; !s.since.Equal(t.disturbed) {
		s.count, s.since = 0, t.disturbed
	}
	if a.Began.After(t.disturbed) {
		s.count++
	}
}

// Succeeded forgets the failures of some work.
func (p *Process) Succeeded(who, what string) { delete(p.tracker.retries, work{p, who, what}) }

func (r retries) forget(p *Process) {
	maps.DeleteFunc(r, func(w work, _ *streak) bool { return w.process == p })
}

func awaitedRetries(t *Tracker, w wait) string {
	awaited := t.attempts(func(s *streak) bool { return !t.hopeless(s) && s.expected(w.now) })
	if len(awaited) == 0 {
		return ""
	}
	return fmt.Sprintf("%s is yet to retry %s, which failed: %v", awaited[0].Who, awaited[0].What, awaited[0].Err)
}

// Hopeless returns the work that still failed when the last quiet period was over.
func (t *Tracker) Hopeless() []Attempt { return t.attempts(t.hopeless) }

func (t *Tracker) hopeless(s *streak) bool {
	return s.since.Equal(t.disturbed) && s.count >= hopelessAttempts && !s.Began.Before(t.overdue) && s.retried()
}

// attempts returns the last of each streak for which keep holds, the surest signs first.
func (t *Tracker) attempts(keep func(*streak) bool) []Attempt {
	var kept []Attempt
	for _, s := range t.retries {
		if keep(s) {
			kept = append(kept, s.Attempt)
		}
	}
	slices.SortFunc(kept, func(a, b Attempt) int {
		return cmp.Or(cmp.Compare(a.Sign, b.Sign), cmp.Compare(a.Who, b.Who), cmp.Compare(a.What, b.What), a.Began.Compare(b.Began))
	})
	return kept
}

// expected reports whether another attempt is to be waited for. A queue that
// cannot be seen is given time to double its last delay.
func (s *streak) expected(now time.Time) bool {
	return s.Sign == FailedReconcile || s.retried() && now.Before(s.Began.Add(s.gap*5/2))
}

func (s *streak) retried() bool {
	return s.Sign != LoggedError || s.firstGap > 0 && s.gap >= backoffGrowth*s.firstGap
}
