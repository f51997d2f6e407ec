package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// Stored returns the plan as a replay file. Its departures must be written out.
func (p Plan) Stored() *reports.Replay {
	replay := &reports.Replay{
		Kind: reports.ReplayKind, Version: reports.ReplayVersion, Seed: p.Seed, Departures: []reports.Departure{},
		Pace: string(p.Timing.Pace), Latency: p.Timing.Latency, SlowUpdates: p.Timing.SlowUpdates,
		Begin: p.Begin, Inline: p.Inline, Patient: p.Patient, ChecksOff: p.Off, FaultsInWaits: p.Waits != Shielded,
	}
	for _, s := range p.Steps {
		if s.Verb != step.Place || !p.Undisturbed {
			replay.Steps = append(replay.Steps, s.Stored())
		}
	}
	for _, d := range p.Departures {
		replay.Departures = append(replay.Departures, StoredDeparture(d))
	}
	return replay
}

// Restore is the inverse of Stored. It finds functions among the steps own, and
// accepts departures of the known types.
func Restore(replay *reports.Replay, own []*step.Step, known []schedule.Type) (Plan, error) {
	p := Plan{
		Seed: replay.Seed, Begin: replay.Begin, Inline: replay.Inline, Patient: replay.Patient, Off: replay.ChecksOff,
		Timing: schedule.Timing{Pace: schedule.Pace(replay.Pace), Latency: replay.Latency, SlowUpdates: replay.SlowUpdates},
	}
	if p.Begin.IsZero() {
		p.Begin = beginOf(p.Seed, releasedEpoch)
	}
	if replay.FaultsInWaits {
		p.Waits = Exposed
	}
	if !slices.Contains([]schedule.Pace{schedule.WhenCalm, schedule.AtRest, schedule.AtOnce}, p.Timing.Pace) || p.Timing.Latency < 0 || p.Timing.Latency > time.Minute {
		return p, fmt.Errorf("its pace %q or its latency %s is none that a run has", replay.Pace, replay.Latency)
	}
	if year := p.Begin.Year(); year < 2000 || year > 2200 {
		return p, fmt.Errorf("it begins in %d, and a run can begin only between 2000 and 2200", year)
	}
	for i, stored := range replay.Steps {
		s, err := step.Restore(stored, own)
		if err != nil {
			return p, fmt.Errorf("steps[%d]: %w", i, err)
		}
		p.Steps = append(p.Steps, s)
	}
	for i, d := range replay.Departures {
		if !slices.Contains(known, schedule.Type(d.Type)) || d.Moves < 0 || d.For < 0 {
			return p, fmt.Errorf("departures[%d]: its type must be one of %v, and its numbers 0 or more", i, known)
		}
		p.Departures = append(p.Departures, RestoreDeparture(d))
	}
	return p, nil
}

// StoredDeparture returns a departure as a replay file has it.
func StoredDeparture(d schedule.Departure) reports.Departure {
	return reports.Departure{Type: string(d.Type), At: d.At, Nth: d.Nth, Moves: d.Moves, For: d.For, Variant: d.Variant, Target: d.Target}
}

// RestoreDeparture is the inverse of StoredDeparture.
func RestoreDeparture(d reports.Departure) schedule.Departure {
	return schedule.Departure{Type: schedule.Type(d.Type), At: d.At, Nth: d.Nth, Moves: d.Moves, For: d.For, Variant: d.Variant, Target: d.Target}
}
