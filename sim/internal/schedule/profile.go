package schedule

import (
	"cmp"
	"slices"
)

// A profile is the character that a seed gives its run. Seeds differ in kind and
// not only in luck: a run with restarts refreshes its caches, and one with every
// fault at once seldom gets far enough to show a subtle bug.
type profile struct {
	// rates are the faults that strike at random.
	rates []rate
	// echoLag is the chance that a reply overtakes the event of its own write.
	echoLag float64
	// delay is the chance that a move lets others go first.
	delay float64
	// starve is the share of lanes that move only when no other can.
	starve float64
	// blind is the share of lanes that hear of the operator's own writes only after the user's next step.
	blind float64
	// race is the chance that a step comes before the work on the last one is done.
	race float64
	// sweep, if set, is the one fault of the run.
	sweep   *Odds
	sweepAt place
}

type rate struct {
	Odds
	// busy and resting are the chances at a point of work, and between steps.
	busy, resting float64
}

// sweepEvery is the share of seeds that place one fault at one write.
const sweepEvery = 4

func profileOf(seed uint64, faults []Odds, survey *Survey) profile {
	d := Dice(Hash(seed, "profile"))
	p := profile{
		echoLag: []float64{0, 0.3, 1}[d.Below(3)],
		delay:   []float64{0, 0.05, 0.3}[d.Below(3)],
		race:    []float64{0.3, 0.7, 1}[d.Below(3)],
	}
	if seed%sweepEvery == 0 && p.planSweep(seed/sweepEvery, faults, survey, &d) {
		p.delay, p.race = 0, p.race/4
		return p
	}
	switch style := d.fraction(); {
	case style < 0.3:
		p.starve = d.scale(0.15, 0.5)
	case style < 0.5:
		p.blind, p.race = 0.5, p.race/4
	}
	p.planSwarm(faults, survey, &d)
	return p
}

// planSweep aims the n-th sweeping seed. Every other one walks through the
// writes in order, and the rest favour rare ones.
func (p *profile) planSweep(n uint64, faults []Odds, survey *Survey, d *Dice) bool {
	swept := slices.DeleteFunc(slices.Clone(faults), func(o Odds) bool { return o.Sweep == 0 })
	slices.SortFunc(swept, func(a, b Odds) int { return a.Sweep - b.Sweep })
	writes := uint64(len(survey.Writes))
	if len(swept) == 0 || writes == 0 {
		return false
	}
	if n%2 == 0 {
		write, round := n/2%writes, n/2/writes
		p.sweep, p.sweepAt = &swept[(write+round)%uint64(len(swept))], survey.write(int(write))
	} else {
		p.sweep, p.sweepAt = &swept[d.Below(len(swept))], survey.rareWrite(d)
	}
	return true
}

// planSwarm switches a few of the faults on. Whoever asks for one that is off by
// default wants to see it often, but if many are asked for they have to share.
func (p *profile) planSwarm(faults []Odds, survey *Survey, d *Dice) {
	share := d.scale(0.2, 0.7)
	asked := float64(max(2, len(slices.DeleteFunc(slices.Clone(faults), func(o Odds) bool { return !o.OptIn }))))
	on := map[Type]bool{Lag: true}
	for _, o := range faults {
		if o.OptIn && (d.Chance(share*2/asked) || d.Chance(1/asked)) || !o.OptIn && d.Chance(share) {
			on[o.Type], on[o.Needs] = true, true
		}
	}
	for _, o := range faults {
		if on[o.Type] {
			p.rates = append(p.rates, rateOf(o, survey, d))
		}
	}
}

func rateOf(o Odds, survey *Survey, d *Dice) rate {
	expected := d.scale(0.7, 5) * cmp.Or(o.Weight, 1)
	if o.Chance > 0 {
		return rate{Odds: o, busy: o.Chance, resting: o.Chance}
	}
	return rate{
		Odds:    o,
		busy:    min(0.4, expected/float64(survey.count(o.At))),
		resting: min(0.5, d.scale(0.4, 2)/float64(survey.count(Turn|Idle))),
	}
}
