package hunt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// The faults that sweeps place by name.
const (
	apiError        schedule.Type = "api-error"
	lostReply       schedule.Type = "lost-reply"
	conflict        schedule.Type = "conflict"
	watchExpire     schedule.Type = "watch-expire"
	outage          schedule.Type = "outage"
	tamper          schedule.Type = "tamper"
	platformWebhook schedule.Type = "platform-webhook"
)

const (
	// away is how long a swept process is down, or a swept watch lags. It outlasts a Pod's start.
	away = 15 * time.Second
	// longAway outlasts all the retries of a controller that counts them.
	longAway = 20 * time.Minute
	// mostAlike is how many writes or events of one shape are swept in the work on one step.
	mostAlike = 3
)

// planFaults sweeps the work that a run did on each step of a workload, unless work of
// the same shape has been swept. It reports whether there was any that had not.
func (h *hunt) planFaults(t trial, o *check.Outcome) (novel bool) {
	for _, s := range t.Steps {
		points := pointsOf(o, s)
		shape := shapeOf(s, points)
		if !s.Acts() || t.Hurried || h.met[shape] || t.change != nil && s.Verb != step.Patch {
			continue
		}
		h.met[shape], novel = true, true
		// What comes after the next Settle would only cost time.
		cut := t
		cut.Steps = t.Steps[:s.Index+1+slices.IndexFunc(t.Steps[s.Index:], (*step.Step).Settles)]
		h.planTurn(cut, s)
		h.planPoints(cut, points)
	}
	return novel
}

// pointsOf returns the first few requests and events of each shape in the work on a step. What timers do later is left to mixes.
func pointsOf(o *check.Outcome, s *step.Step) (points []schedule.Visit) {
	alike := map[string]int{}
	for _, v := range o.Points {
		if v.Step == s.Index && v.Class.Has(schedule.Request|schedule.Event) && !strings.HasPrefix(v.Shape, "watch") && v.Since < 2*time.Minute {
			key := v.Shape + " " + v.Kind
			if v.Class.Has(schedule.Event) {
				key = phrase.Gist(v.Name)
			}
			if alike[key]++; alike[key] <= mostAlike {
				points = append(points, v)
			}
		}
	}
	return points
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
	if s.Index == 0 {
		return
	}
	h.sweeps.disturbances.add("an absence of the operator while "+t.Doing, func() {
		h.strike(t, schedule.Visit{Point: schedule.Point{Name: schedule.BeforeStep(s.Index)}},
			schedule.Departure{Type: fault.Crash, For: away}, schedule.Departure{Type: watchExpire, For: away}, schedule.Departure{Type: outage, For: away})
	})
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
				h.sweeps.reads.add(v.Name, func() { h.strike(t, v, schedule.Departure{Type: schedule.Lag, For: away}) })
			}
			continue
		}
		if !v.Class.Has(schedule.Write) {
			h.sweeps.liveReads.add(v.Name, func() { h.strike(t, v, schedule.Departure{Type: apiError, Variant: "500"}) })
			continue
		}
		strikes := []schedule.Departure{
			{Type: fault.Crash, For: away, Variant: schedule.After}, {Type: apiError, Variant: "500"}, {Type: lostReply, Variant: "timeout"},
		}
		if v.Class.Has(schedule.Update) {
			strikes = append(strikes, schedule.Departure{Type: conflict})
		}
		h.sweeps.writes.add(v.Name, func() { h.strike(t, v, strikes...) })
		if outside := v.Kind == ""; !cutOff[outside] {
			cutOff[outside] = true
			h.sweeps.disturbances.add("an outage at "+v.Name, func() { h.strike(t, v, schedule.Departure{Type: outage, For: longAway}) })
		}
	}
}

// strike makes one run for each of the departures that the hunt's faults allow, placed at a point.
func (h *hunt) strike(t trial, at schedule.Visit, departures ...schedule.Departure) {
	for _, d := range departures {
		if !slices.Contains(h.Faults, d.Type) || h.Done() {
			continue
		}
		// The points of a run have the same names under the same seed and timing.
		p := h.reference(t.Workload)
		d.At, d.Nth = at.Name, at.Nth
		p.Undisturbed, p.Departures, p.Off = false, []schedule.Departure{d}, withoutComparisons(p.Off)
		h.disturbed(t, p)
	}
}

// planDisturbances has strangers, the kubelet and the platform act on each thing that an install made, once in a hunt.
func (h *hunt) planDisturbances(w workload.Workload, installed *check.Outcome) {
	var ledger state.Ledger
	for _, c := range installed.History[:installed.End.Changes] {
		ledger.Add(c, false)
	}
	live, t := ledger.Live(func(*state.Record) bool { return true }), trial{Workload: w}
	idle := schedule.Visit{Point: schedule.Point{Name: schedule.IdleAfter(len(w.Steps) - 2)}}
	// The fewest strikes come first, since a stranger's are many.
	faults := slices.DeleteFunc(fault.All(), func(f *fault.Fault) bool {
		return f.Targets == nil || !f.At.Has(schedule.Idle|schedule.Setup) || !slices.Contains(h.Faults, f.Type)
	})
	slices.SortStableFunc(faults, func(a, b *fault.Fault) int { return len(a.Targets(live)) - len(b.Targets(live)) })
	for _, f := range faults {
		at := idle
		if f.At.Has(schedule.Setup) {
			at.Name = schedule.AtSetup
		}
		for _, d := range f.Targets(live) {
			title := strings.TrimSpace(fmt.Sprint(d.Type, " ", d.Variant, " ", d.Target))
			if key := phrase.Gist(title); !h.met[key] {
				h.met[key] = true
				h.sweeps.disturbances.add(title, func() { h.strike(t, at, d) })
			}
		}
	}
}

// withoutComparisons leaves out the checks that compare workloads, which judge only runs with no faults.
func withoutComparisons(off []string) []string {
	off = slices.Clone(off)
	for _, name := range check.Comparisons() {
		off = append(off, string(name))
	}
	return off
}
