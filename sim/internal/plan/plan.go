package plan

import (
	"slices"
	"time"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Plan is all that decides a run.
type Plan struct {
	Steps  []*step.Step `json:"-"`
	Seed   uint64
	Timing schedule.Timing
	// Begin is the date and time at which the run begins.
	Begin time.Time

	// Draw, if set, has the seed draw the departures. Otherwise they are these.
	Draw       *Draw
	Departures []schedule.Departure
	// Undisturbed marks a run that others are compared with. It leaves out the faults that steps place.
	Undisturbed bool

	// Inline serves calls on their callers' goroutines, for operators that hold a mutex across one.
	Inline bool
	// Patient waits for timers that cannot be seen before the end of the run is judged.
	Patient bool
	Waits   Waits
	// Waiters holds the index of each Do step that is known to wait.
	Waiters []int
	// Off names the checks that are left out, beside those that the configuration leaves out.
	Off []string

	// Twist is for the search for a cause. A replay file has none.
	Twist trace.Twist

	// Record decides nothing.
	Record Record
}

// A Draw is what a seed draws departures from.
type Draw struct {
	Faults []schedule.Type
	Survey schedule.Survey
}

// Waits says what happens while a Do step waits.
type Waits uint8

// The ways.
const (
	// Shielded heals all faults until the step returns.
	Shielded Waits = iota
	// Exposed lets faults strike. Once one has, the step's next look at the cluster is put off until rest.
	Exposed
	// Late puts off every look, fault or not. A step that fails then is about a passing state.
	Late
)

// Record says what a run keeps beside its trace.
type Record struct {
	// Verbose is the operators' logs and cache reads, Actions their requests, and Points the points of the schedule.
	Verbose, Actions, Points bool
	// BreakAt counts from 1 the entry of the trace at which a debugger is to stop.
	BreakAt int
}

// Runs begin within beginSpread of each other, so that dates differ among them.
const beginSpread = 30 * 24 * time.Hour

// releasedEpoch is the earliest that a run began whose replay file does not say.
var releasedEpoch = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

// Epoch returns the earliest that a run made now begins: the first day of the next
// month. What was made outside the run, such as a certificate, is then valid in it,
// and a seed keeps its date for weeks.
func Epoch(now time.Time) time.Time {
	year, month, _ := now.UTC().Date()
	return time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
}

func beginOf(seed uint64, epoch time.Time) time.Time {
	return epoch.Add(time.Duration(schedule.Hash(seed, "start") % uint64(beginSpread)))
}

// epoch is that of all runs of this process.
var epoch = Epoch(time.Now())

// Of returns the plain run of some steps under a seed.
func Of(steps []*step.Step, seed uint64) Plan {
	return Plan{Steps: steps, Seed: seed, Timing: schedule.TimingOf(seed), Begin: beginOf(seed, epoch), Waits: Exposed}
}

// Reference returns the n-th undisturbed run, from 0, of the plan's steps in its cluster.
// Runs that wait for rest after each step take turns with runs that make them all at once.
func (p Plan) Reference(n int) Plan {
	r := Of(p.Steps, schedule.Hash(uint64(n), "undisturbed")>>11)
	r.Timing.Pace = []schedule.Pace{schedule.AtRest, schedule.AtOnce}[n%2]
	// Slow updates are there for that check, which is off once they have shown a loop.
	r.Timing.SlowUpdates = n == 2 && !slices.Contains(p.Off, "hot-loop")
	r.Undisturbed, r.Departures, r.Inline, r.Patient, r.Off = true, p.Setup(), p.Inline, p.Patient, p.Off
	return r
}

// Setup returns the departures that belong to the plan's cluster.
func (p Plan) Setup() []schedule.Departure {
	return p.Keeping(func(d schedule.Departure) bool { return d.At == schedule.AtSetup }).Departures
}

// Keeping returns the plan with only those of its departures for which keep holds.
func (p Plan) Keeping(keep func(schedule.Departure) bool) Plan {
	p.Draw, p.Departures = nil, slices.DeleteFunc(slices.Clone(p.Departures), func(d schedule.Departure) bool { return !keep(d) })
	return p
}

// Plain returns the plan in the same cluster with no other departure, and no fault that a step places.
func (p Plan) Plain() Plan {
	p.Draw, p.Departures = nil, p.Setup()
	p.Steps = slices.DeleteFunc(slices.Clone(p.Steps), func(s *step.Step) bool { return s.Verb == step.Place })
	return p
}

// UpTo returns the plan cut short after a step.
func (p Plan) UpTo(last *step.Step) Plan {
	p.Steps = p.Steps[:slices.IndexFunc(p.Steps, func(s *step.Step) bool { return s.Index == last.Index })+1]
	return p
}

// Races reports whether some step may come while the work on an earlier one is under way.
func (p Plan) Races() bool {
	working := false
	for _, s := range p.Steps {
		if s.Acts() && working {
			return true
		}
		working = s.Acts() || working && !s.Settles()
	}
	return false
}
