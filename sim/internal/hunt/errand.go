package hunt

import (
	"slices"

	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/lab"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// An action is what an errand does with its trials.
type action uint8

const (
	installing action = iota
	plainly           // each with no faults
	varying           // the trials are those of a change
	striking          // once under each list of departures
	racing            // the same, with the user at the operator's heels
	scouting          // to find the moments at which a step can race
	seeding           // under consecutive seeds, each with a list of faults to draw from
)

// An errand is some runs that a hunt wants made and judged, in any process.
type errand struct {
	Action     action
	Trials     []trial
	Departures [][]schedule.Departure `json:",omitempty"`
	Seed       uint64                 `json:",omitempty"`
	Faults     [][]schedule.Type      `json:",omitempty"`
	Common     common
	// Told holds the names of the failures that need no story. It changes nothing else in the result.
	Told map[string]bool
}

// common is what the first runs of a hunt settle for all the others.
type common struct {
	Patient bool
	Off     []string
	// Retains holds the outside kinds that the operator keeps after a plain deletion.
	Retains []string
}

// A result is what an errand showed.
type result struct {
	Bill      lab.Bill
	Common    common
	Sightings []sighting
	// Unjudged holds a note for each reason that kept a run from being judged.
	Unjudged []note
	// Surveys are of the trials that passed with no faults, by their places.
	Surveys map[int]*survey
	// Hopeless is set if the operator cannot work with a change. Barred says why not even its parent works.
	Hopeless bool
	Barred   string
	Landings [][]schedule.Departure
	// Behaviour holds what each seed's run was seen to do.
	Behaviour [][]uint64
}

type note struct{ Key, Text string }

// A trial is a workload, with how the hunt came to it.
type trial struct {
	workload.Workload
	// Change is the one that the workload is about, if there is one.
	Change *change
	// Given is set for the samples as they are, Fresh for a new sample with a change, and Mixed for a mix.
	Given, Fresh, Mixed bool
	// Plain is set for the first lifecycle, which deletes the samples in the usual way.
	Plain bool
	// MadeUp is set if the workload is about a needed object that was not given.
	MadeUp bool
}

// A change is as much of one as it takes to judge its runs.
type change struct {
	Sample                trace.Ref
	Field                 string
	Way                   vary.Way
	Guessed, AsksAnEffect bool
	// Embeds is set if the value holds a whole object that the hunt made up.
	Embeds bool
	// FailsJobs is set for an image that ends with an error.
	FailsJobs bool
	// Twin is set for a list's item that is nearly the same as another.
	Twin bool
}

// A runner does one errand.
type runner struct {
	*campaign.Campaign
	given    *workload.Given
	language workload.Language
	errand
	result
	found bool
}

func (o Options) perform(c *campaign.Campaign, e errand) result {
	r := &runner{Campaign: c, given: o.Given, language: o.Language, errand: e, result: result{Common: e.Common, Surveys: map[int]*survey{}}}
	bill := c.Lab.Bill([]func(){
		installing: r.install, plainly: r.tryEach, varying: r.vary, striking: r.strike, racing: r.strike, scouting: r.scout, seeding: r.seeds,
	}[e.Action])
	bill.Runs += r.Bill.Runs
	r.Bill = bill
	return r.result
}

func (r *runner) over() bool { return r.Done() || r.FailFast && r.found }

// planOf returns the plain run of a workload under a seed.
func (r *runner) planOf(w workload.Workload, seed uint64) plan.Plan {
	p := plan.Of(w.Steps, seed)
	p.Patient, p.Off = r.result.Common.Patient, r.result.Common.Off
	return p
}

// reference returns the undisturbed run by which a workload is judged.
func (r *runner) reference(w workload.Workload) plan.Plan {
	if w.Hurried {
		return r.planOf(w, 0).Reference(1)
	}
	return r.planOf(w, 0).Reference(0)
}

func (r *runner) tryEach() {
	for i := 0; i < len(r.Trials) && !r.over(); i++ {
		r.undisturbed(i)
	}
}

// undisturbed makes a trial with no faults, and compares it with fresh installs.
func (r *runner) undisturbed(place int) *check.Outcome {
	t := r.Trials[place]
	o := r.Lab.Recall(r.reference(t.Workload))
	if r.take(t, o); !o.Passed() {
		return o
	}
	remarks, s := r.compare(t, o, t.comparisons()...), surveyOf(o)
	s.Remarks, s.NoEffect = len(remarks), slices.ContainsFunc(remarks, func(f *check.Failure) bool { return f.Check == check.NoEffect })
	r.Surveys[place] = s
	return o
}

// compare judges a run with no faults by some of the comparisons, and returns their failures.
func (r *runner) compare(t trial, o *check.Outcome, names ...check.Name) []*check.Failure {
	remarks := check.Compare(o, r.Lab, names)
	// What the install leaves a Pod with shows in every workload, and says nothing of this one.
	if i := slices.IndexFunc(remarks, func(f *check.Failure) bool { return f.Check == check.InUse && isAtInstall(t, f) }); i >= 0 && !t.Plain {
		remarks = slices.DeleteFunc(remarks, remarks[i].Like)
	}
	for _, f := range remarks {
		r.judge(t, f)
	}
	return remarks
}

// isAtInstall reports whether a failure comes before the user has done more than make the first objects.
func isAtInstall(t trial, f *check.Failure) bool {
	steps := f.Run.Plan.Steps
	return len(steps) < len(t.Steps) && !slices.ContainsFunc(steps[:len(steps)-1], func(s *step.Step) bool { return s.Verb != step.Apply })
}

// disturbed makes a run with faults, and judges it. If its workload fails without them, that is what counts.
func (r *runner) disturbed(t trial, p plan.Plan) *check.Outcome {
	if len(p.Departures) == 1 {
		p.Off = offUnder(p.Departures[0], p.Off)
	}
	o := r.Make(p)
	if o.Failure != nil && len(o.Plan.Setup()) == 0 {
		if base := r.Lab.Baseline(o.Plan); base.Yardstick == nil {
			o = base.Runs[len(base.Runs)-1]
		}
	}
	r.take(t, o)
	return o
}

// offUnder returns the checks to leave out of a run with just one departure, given those for any run with faults.
func offUnder(d schedule.Departure, off []string) []string {
	withFalseReady := slices.DeleteFunc(slices.Clone(off), func(name string) bool { return name == string(check.FalseReady) })
	switch {
	case d.Type == tamper: // Whatever else a stranger's change brings about follows from its staying.
		return append(off, string(check.MissedWakeup), string(check.Restart), string(check.Divergence), string(check.WrongDelete))
	case failsAJob(d): // Its work is not done, so the run rightly ends otherwise.
		return append(withFalseReady, string(check.Converged), string(check.Divergence), string(check.WrongDelete))
	case d.Type == nodeLoss:
		return withFalseReady
	default:
		return off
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
