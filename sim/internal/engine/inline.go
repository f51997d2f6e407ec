package engine

import (
	"net/http"

	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// serveInline answers a call on its caller's goroutine, which may hold a mutex
// that another waits for. Only the faults that take no time can strike here.
func (r *run) serveInline(c *call) answer {
	c.entry = r.entryOf(c)
	r.post(func() { r.current = r.record(c.entry) })
	r.recordAction(c)
	fault := r.inlineFault(c)
	switch {
	case c.denied != nil:
		r.post(func() { r.report(c.denied.failure(c)) })
		return r.answerError(c, c.denied.StatusError)
	case fault != nil && fault.Type == schedule.APIError:
		r.post(func() { r.fired(fault, c.entry) })
		return r.answerFault(c, fault)
	}
	a, succeeded := r.callInline(c)
	if fault != nil && succeeded {
		r.post(func() { r.fired(fault, c.entry) })
		return r.answerFault(c, fault)
	}
	return a
}

func (r *run) callInline(c *call) (a answer, succeeded bool) {
	if c.effect != nil {
		c.entry.Err = r.callEffect(c)
		return answer{err: c.entry.Err}, c.entry.Err == nil
	}
	c.sign()
	response := r.server.Serve(c.request)
	r.post(func() { r.served(c, response) })
	return answer{response: httpResponse(response)}, response.Code < http.StatusBadRequest
}

func (r *run) inlineFault(c *call) *schedule.Departure {
	if r.healed.Load() {
		return nil
	}
	p := c.point()
	if r.Undisturbed {
		r.post(func() { r.Survey.Add(p) })
	}
	for _, d := range r.Schedule.Decide(p).Departures {
		// After a 429 the client would sleep, with the mutex held.
		if d.Type == schedule.LostReply || d.Type == schedule.APIError && d.Variant != schedule.TooManyRequests {
			return d
		}
	}
	return nil
}
