package rest

import "time"

const (
	// freeWork is how much may happen under one fault, for each object that the steps
	// ask for, before requests slow down.
	freeWork  = 30
	throttled = time.Second + time.Nanosecond
)

// Latency returns how long a request takes now, given how long it usually does.
//
// A cluster throttles a client that keeps it busy, which here also bounds the moves
// that a loop makes. Once rest is overdue a request takes no time, so that pollers
// which are too many for their period leave an idle moment.
func (t *Tracker) Latency(usual time.Duration) time.Duration {
	waited, excess := time.Since(t.QuietSince()), t.loops.excused-freeWork*(1+t.loops.demand)
	switch {
	case t.loops.endless:
		return throttled
	case waited >= t.quiet && (!t.progress.patient || waited >= t.Patience()):
		return 0
	case excess > 0:
		return min(usual<<min(excess/2, 20), throttled)
	default:
		return usual
	}
}
