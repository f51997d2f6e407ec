package hunt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// The faults that sweeps place by name.
const (
	apiError        schedule.Type = "api-error"
	lostReply       schedule.Type = "lost-reply"
	conflict        schedule.Type = "conflict"
	watchExpire     schedule.Type = "watch-expire"
	outage          schedule.Type = "outage"
	podFailure      schedule.Type = "pod-failure"
	nodeLoss        schedule.Type = "node-loss"
	tamper          schedule.Type = "tamper"
	staleReplica    schedule.Type = "stale-replica"
	platformWebhook schedule.Type = "platform-webhook"
)

const (
	// away is how long a swept process is down, or a swept watch lags. It outlasts a Pod's start.
	away = 15 * time.Second
	// longAway outlasts all the retries of a controller that counts them.
	longAway = 20 * time.Minute
)

// planFaults sweeps the work that a run did on each step of a workload, unless work of
// the same shape has been swept. It reports whether there was any that had not.
func (h *hunt) planFaults(t trial, made *survey) (novel bool) {
	for _, s := range t.Steps {
		points := made.Points[s.Index]
		shape := fmt.Sprint(t.Steps[0].Verb, shapeOf(s, points))
		if !s.Acts() || t.Hurried || t.Change != nil && s.Verb != step.Patch || !h.isNew(shape) {
			continue
		}
		novel = true
		// What comes after the next Settle would only cost time.
		cut := t
		cut.Steps = t.Steps[:s.Index+1+slices.IndexFunc(t.Steps[s.Index:], (*step.Step).Settles)]
		h.planTurn(cut, s)
		h.planPoints(cut, points)
	}
	return novel
}

func shapeOf(s *step.Step, points []schedule.Visit) string {
	var writes []string
	for _, v := range points {
		if v.Class.Has(schedule.Write) {
			writes = append(writes, phrase.Gist(v.Shape))
		}
	}
	slices.Sort(writes)
	return fmt.Sprint(s.Verb, s.Options.PropagationPolicy != nil, slices.Compact(writes))
}

// planTurn has the user make a step while the operator cannot see it.
func (h *hunt) planTurn(t trial, s *step.Step) {
	if s.Index > 0 {
		h.planStrikes(&h.sweeps.disturbances, "an absence of the operator while "+t.Doing, t, schedule.Visit{Point: schedule.Point{Name: schedule.BeforeStep(s.Index)}},
			schedule.Departure{Type: fault.Crash, For: away}, schedule.Departure{Type: watchExpire, For: away}, schedule.Departure{Type: outage, For: away})
	}
}

// planAmnesia has the operator start again just before the last act of a workload, so that it has forgotten what it has given out.
func (h *hunt) planAmnesia(w workload.Workload) {
	h.planStrikes(&h.sweeps.neighbours, "a crash before "+w.Doing, trial{Workload: w}, schedule.Visit{Point: schedule.Point{Name: schedule.BeforeStep(len(w.Steps) - 2)}},
		schedule.Departure{Type: fault.Crash, For: away})
}

func (h *hunt) planPoints(t trial, points []schedule.Visit) {
	last := len(points) - 1
	for last >= 0 && !points[last].Class.Has(schedule.Write) {
		last--
	}
	cutOff := map[bool]bool{}
	for i, v := range points {
		if v.Class.Has(schedule.Event) {
			// A stale read matters only if a write follows it, or if it hides the operator's own.
			if i < last || v.Class.Has(schedule.Echo) {
				h.planLag(t, v)
			}
			continue
		}
		if !v.Class.Has(schedule.Write) {
			h.planStrikes(&h.sweeps.liveReads, v.Name, t, v, schedule.Departure{Type: apiError, Variant: "500"})
			continue
		}
		strikes := []schedule.Departure{
			{Type: fault.Crash, For: away, Variant: schedule.After}, {Type: apiError, Variant: "500"}, {Type: lostReply, Variant: "timeout"},
		}
		if v.Class.Has(schedule.Update) {
			strikes = append(strikes, schedule.Departure{Type: conflict})
		}
		h.planStrikes(&h.sweeps.writes, v.Name, t, v, strikes...)
		if v.Kind == "Job" && strings.Contains(v.Shape, " create ") && h.isNew(fmt.Sprint("a failed Job ", t.Steps[v.Step].Verb, v.Name, v.Nth)) {
			h.planStrikes(&h.sweeps.disturbances, "a failure of the Job of "+v.Name, t, v, jobFailure)
		}
		if outside := v.Kind == ""; !cutOff[outside] {
			cutOff[outside] = true
			h.planStrikes(&h.sweeps.disturbances, "an outage at "+v.Name, t, v, schedule.Departure{Type: outage, For: longAway})
		}
	}
}

func (h *hunt) planLag(t trial, event schedule.Visit) {
	h.planStrikes(&h.sweeps.reads, event.Name, t, event, schedule.Departure{Type: schedule.Lag, For: away})
}

// planDisturbances has strangers, the kubelet and the platform act on each thing that an install made, once in a hunt.
func (h *hunt) planDisturbances(w workload.Workload, installed *survey) {
	for _, d := range installed.Targets {
		if title := strings.TrimSpace(fmt.Sprint(d.Type, " ", d.Variant, " ", d.Target)); h.isNew(phrase.Gist(title)) {
			h.planStrikes(&h.sweeps.disturbances, title, trial{Workload: w}, schedule.Visit{Point: schedule.Point{Name: d.At}}, d)
		}
	}
}

// planBlind keeps each event from the operator while the user hurries on, and leaves other faults to the mixes.
func (h *hunt) planBlind(w workload.Workload) {
	t := trial{Workload: w}
	h.add(&h.sweeps.neighbours, surveying(t, func(made *survey) {
		h.pool = append(h.pool, &candidate{trial: t, promise: 1})
		for _, s := range t.Steps {
			for _, v := range made.Points[s.Index] {
				if v.Class.Has(schedule.Event) {
					h.planLag(t, v)
				}
			}
		}
	}))
}

// mostPasts is how many moments of a deletion an operator is taken back to.
const mostPasts = 3

// planTimeTravel restarts the operator at the end of a workload, with an API server that still has what was deleted in it.
func (h *hunt) planTimeTravel(w workload.Workload) {
	if !slices.Contains(h.Faults, staleReplica) || !slices.Contains(h.Faults, fault.Crash) {
		return
	}
	e := errand{Action: striking, Trials: []trial{{Workload: w}}}
	for n := range mostPasts {
		strike := []schedule.Departure{{Type: fault.Crash, At: schedule.IdleAfter(len(w.Steps) - 2), For: time.Second}}
		for _, replica := range h.installed.Writers {
			strike = append(strike, fault.WhileTerminating(n, schedule.RestartOf(replica), away))
		}
		e.Departures = append(e.Departures, strike)
	}
	h.add(&h.sweeps.disturbances, fixed("a stale API server after "+w.Doing, e))
}

// planStrikes adds a job with one run for each of the departures that the hunt's faults allow, placed at a point.
func (h *hunt) planStrikes(s *sweep, name string, t trial, at schedule.Visit, departures ...schedule.Departure) {
	if t.Steps[0].Verb == step.Inherit {
		s = &h.sweeps.upgrades
	}
	e := errand{Action: striking, Trials: []trial{t}}
	for _, d := range departures {
		if d.At, d.Nth = at.Name, at.Nth; slices.Contains(h.Faults, d.Type) {
			e.Departures = append(e.Departures, []schedule.Departure{d})
		}
	}
	if len(e.Departures) > 0 {
		h.add(s, fixed(name, e))
	}
}

func (r *runner) strike() {
	p := r.disturbable(r.Trials[0])
	for _, p.Departures = range r.Departures {
		if !r.over() {
			r.disturbed(r.Trials[0], p)
		}
	}
}
