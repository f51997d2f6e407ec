package engine

import "time"

// A workqueue's first retry comes after firstBackoff by default, and each later
// one takes twice as long. Operators that bring their own rate limiter, which
// cannot be seen, begin with up to slowFirstBackoff.
const (
	firstBackoff     = 5 * time.Millisecond
	slowFirstBackoff = 10 * time.Second
	maxBackoff       = 1000 * time.Second
)

// backoffAfter bounds the delay of a retry that has that many earlier ones behind it.
func backoffAfter(retries int) time.Duration {
	return min(slowFirstBackoff<<min(retries, 10), maxBackoff)
}

// A hiddenQueue is what can be told of the queues that the hooks cannot see.
type hiddenQueue struct {
	// failures counts the signs of failed work since the last rest, and events those of the watches.
	failures, events int
	// retryBy bounds when the last failure is retried.
	retryBy time.Time
}

// failed allows for handlers that enqueue with AddRateLimited, where each event doubles the delay too.
func (q *hiddenQueue) failed() {
	withEvents := min(firstBackoff<<min(q.failures+q.events, 30), maxBackoff)
	q.retryBy = time.Now().Add(max(backoffAfter(q.failures), withEvents))
	q.failures++
}

// noteFailure takes in an error of a process that came from no hooked reconcile. One
// that is routine for some operators, such as AlreadyExists, counts only if a stale cache may be behind it.
func (r *run) noteFailure(p *process, routine bool) {
	if p.Opaque() && (!routine || len(r.behind(p)) > 0) {
		p.hidden.failed()
	}
}
