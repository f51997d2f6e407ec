package schedule

import "time"

// A Pace says when the plain schedule makes each step.
type Pace string

// The paces.
const (
	WhenCalm Pace = "calm"    // once nothing has changed for two seconds
	AtRest   Pace = "at-rest" // once the cluster is at rest
	AtOnce   Pace = "at-once" // before the operator can react to the step before
)

// Timing is what sets one plain schedule apart from another.
type Timing struct {
	Pace Pace
	// Latency is the virtual time that each request takes.
	Latency time.Duration
	// SlowUpdates makes the replies to some updates take a second, which keeps
	// alive a loop that writes the time.
	SlowUpdates bool
}

// TimingOf returns the timing of a seed's run. Its latency is an odd number of
// nanoseconds, so that moves do not fall on the same instant as round timers.
func TimingOf(seed uint64) Timing {
	d := Dice(Hash(seed, "timing"))
	return Timing{
		Pace:        WhenCalm,
		Latency:     time.Duration(d.scale(float64(300*time.Microsecond), float64(8*time.Millisecond))) | 1,
		SlowUpdates: d.Chance(0.1),
	}
}
