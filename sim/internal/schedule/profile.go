package schedule

import "slices"

// A profile is the character that a seed gives its run. Seeds differ in kind and
// not only in luck: a run with restarts refreshes its caches, and one with every
// fault at once seldom gets far enough to show a subtle bug.
type profile struct {
	// rates are the faults that strike at random, in the order of the table.
	rates []rate
	// echoLag is the chance that a reply overtakes the event of its own write.
	echoLag float64
	// delay is the chance that a move lets others go first.
	delay float64
	// starve is the share of lanes that move only when no other can.
	starve float64
	// blind is the share of lanes that hear of the operator's own writes only after the user's next step.
	blind float64
	// race is the chance that a step does not wait for calm.
	race float64
	// sweep, if it has a type, is the one fault of the run.
	sweep   Type
	sweepAt place
}

type rate struct {
	fault
	// busy and resting are the chances at a point of work, and between steps.
	busy, resting float64
}

// sweepEvery is the share of seeds that place one fault at one write.
const sweepEvery = 4

func profileOf(seed uint64, allowed []Type, survey *Survey) profile {
	d := dice(Hash(seed, "profile"))
	p := profile{
		echoLag: []float64{0, 0.3, 1}[d.below(3)],
		delay:   []float64{0, 0.05, 0.3}[d.below(3)],
		race:    []float64{0.3, 0.7, 1}[d.below(3)],
	}
	if seed%sweepEvery == 0 && p.planSweep(seed/sweepEvery, allowed, survey, &d) {
		p.delay, p.race = 0, p.race/4
		return p
	}
	switch style := d.fraction(); {
	case style < 0.3:
		p.starve = d.scale(0.15, 0.5)
	case style < 0.5:
		p.blind, p.race = 0.5, p.race/4
	}
	p.planSwarm(allowed, survey, &d)
	return p
}

// planSweep aims the n-th sweeping seed. Every other one walks through the
// writes in order, and the rest favour rare ones.
func (p *profile) planSweep(n uint64, allowed []Type, survey *Survey, d *dice) bool {
	types := slices.DeleteFunc([]Type{Crash, APIError, LostReply, Conflict}, func(t Type) bool {
		return !slices.Contains(allowed, t)
	})
	writes := uint64(len(survey.writes))
	if len(types) == 0 || writes == 0 {
		return false
	}
	if n%2 == 0 {
		write, round := n/2%writes, n/2/writes
		p.sweep, p.sweepAt = types[(write+round)%uint64(len(types))], survey.write(int(write))
	} else {
		p.sweep, p.sweepAt = types[d.below(len(types))], survey.rareWrite(d)
	}
	return true
}

func (p *profile) planSwarm(allowed []Type, survey *Survey, d *dice) {
	share := d.scale(0.2, 0.7)
	on := map[Type]bool{Lag: true}
	for _, f := range faults {
		// Whoever asks for a fault that is off by default wants to see it often.
		if slices.Contains(allowed, f.Type) && (d.chance(share) || f.optIn && d.chance(0.5)) {
			on[f.Type] = true
		}
	}
	on[Crash] = on[Crash] || on[StaleReplica] && slices.Contains(allowed, Crash)
	for _, f := range faults {
		if on[f.Type] {
			p.rates = append(p.rates, rateOf(f, survey, d))
		}
	}
}

func rateOf(f fault, survey *Survey, d *dice) rate {
	expected := d.scale(0.7, 5)
	switch f.Type {
	case Lag:
		expected *= 2
	case Crash, Drift:
		expected /= 2.5
	case StaleReplica:
		return rate{fault: f, busy: 0.8}
	}
	return rate{
		fault:   f,
		busy:    min(0.4, expected/float64(survey.count(f.at))),
		resting: min(0.5, d.scale(0.4, 2)/float64(survey.count(Turn|Idle))),
	}
}
