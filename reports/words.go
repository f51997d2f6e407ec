package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The phrases in this file are shared by all formats, so that they agree.

// number writes n with commas between thousands.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// clock writes a moment of a run to the millisecond.
func clock(at time.Duration) string {
	at = at.Round(time.Millisecond)
	seconds := (at % time.Minute).Seconds()
	switch {
	case at < time.Minute:
		return fmt.Sprintf("%.3fs", seconds)
	case at < time.Hour:
		return fmt.Sprintf("%dm%06.3fs", at/time.Minute, seconds)
	}
	return fmt.Sprintf("%dh%02dm%06.3fs", at/time.Hour, at%time.Hour/time.Minute, seconds)
}

// summary says what stands behind the verdict.
func (r *Report) summary() string {
	var parts []string
	if len(r.Findings) == 0 {
		parts = append(parts, "no findings")
	}
	standings := map[string]int{}
	for _, f := range r.Findings {
		standings[f.standing()]++
	}
	for _, standing := range []string{"", "known", "expected"} {
		if n := standings[standing]; n > 0 {
			parts = append(parts, count(n, strings.TrimSpace(standing+" finding")))
		}
	}
	if len(r.Questions) > 0 {
		parts = append(parts, count(len(r.Questions), "question"))
	}
	if len(r.Warnings) > 0 {
		parts = append(parts, count(len(r.Warnings), "warning"))
	}
	summary := strings.Join(parts, ", ") + " in " + count(r.Runs, "run")
	if r.Runs == 0 && len(r.Findings) > 0 && r.Findings[0].Undisturbed {
		summary = strings.Join(parts, ", ") + " before the first seeded run"
	}
	if len(r.Scenarios) > 1 {
		return summary + " of " + count(len(r.Scenarios), "scenario")
	}
	summary += fmt.Sprintf(" from seed %d", r.Seed)
	if shard := r.campaigns()[0].Shard; shard != nil {
		summary += ", shard " + shard.String()
	}
	return summary
}

// standing says why a finding does not fail its campaign. It is "" for one that does.
func (f Finding) standing() string {
	switch {
	case f.Expected:
		return "expected"
	case f.Known:
		return "known"
	}
	return ""
}

// gone tells of each known finding that no run had.
func (r *Report) gone() []string {
	var gone []string
	for _, k := range r.Known {
		if k.Gone {
			gone = append(gone, fmt.Sprintf("The known finding %q was in none of %s. If it is fixed, remove it from the file.", k.ID, count(r.Runs, "run")))
		}
	}
	return gone
}

// occurrence says how often and where a finding showed, in a campaign of runs.
func (f Finding) occurrence(runs int) string {
	var where string
	switch {
	case f.missed():
		return ""
	case f.Undisturbed && f.Count > 0 && f.Count <= runs:
		where = fmt.Sprintf("In %s of %s, and with no faults at all; seed %d", number(f.Count), count(runs, "run"), f.Seed)
	case f.Undisturbed:
		where = fmt.Sprintf("In an undisturbed run, with no faults at all; seed %d", f.Seed)
	case f.Count == 0 || f.Count > runs: // a run that never ended is not among the runs
		where = fmt.Sprintf("At seed %d", f.Seed)
	case f.Count > 1:
		where = fmt.Sprintf("In %s of %s, first with seed %d", number(f.Count), count(runs, "run"), f.Seed)
	default:
		where = fmt.Sprintf("In 1 of %s, with seed %d", count(runs, "run"), f.Seed)
	}
	switch {
	case len(f.Story) == 0 || f.Undisturbed:
		return where + "." + f.stepsLeftOut()
	case !f.Repeatable && f.FirstDifference == "" && f.Replay == nil && f.ReplayFile == "": // in real time, a run is made only once
		return where + "."
	case f.Faults == 0:
		return where + ". It needs no fault." + f.stepsLeftOut()
	}
	return where + ". Shrunk to " + count(f.Faults, "fault") + "." + f.stepsLeftOut()
}

// stepsLeftOut names the user's steps that shrinking took from before the story's last. A hunt's are not the user's.
func (f Finding) stepsLeftOut() string {
	if f.Replay == nil || f.Workload != "" || len(f.Story) == 0 {
		return ""
	}
	var missing []string
	next := 0
	for _, s := range f.Replay.Steps {
		for ; next < s.Index && len(missing) <= mostStepsNamed; next++ {
			missing = append(missing, strconv.Itoa(next+1))
		}
		next = s.Index + 1
	}
	switch {
	case len(missing) == 0:
		return ""
	case len(missing) == 1:
		return " Step " + missing[0] + " is left out."
	case len(missing) > mostStepsNamed:
		return " Many steps are left out."
	}
	return " Steps " + strings.Join(missing, ", ") + " are left out."
}

const mostStepsNamed = 8

// caveat warns of a finding whose replay went another way.
func (f Finding) caveat(mode string) string {
	if f.Repeatable || f.FirstDifference == "" {
		return ""
	}
	advice := "The operator may depend on map order, racing goroutines or crypto/rand: \"reconsim test\" runs it in exact mode, which repeats those too."
	if mode == "exact" {
		advice = "The operator may depend on something outside the run: reset what it keeps between runs in BeforeRun."
	}
	return "Not exactly repeatable. The first move that differed: " + f.FirstDifference + "\n" + advice
}

// A fact is one labelled line about a campaign.
type fact struct {
	Label, Value string
}

// facts says what was explored.
func (r *Report) facts() []fact {
	e := r.Explored
	var facts []fact
	add := func(label, value string) { facts = append(facts, fact{label, value}) }
	add("covered", e.covered())
	for _, c := range e.Covered {
		add("left out", c.leftOut())
	}
	if e.Moves > 0 {
		ends := e.EndStates.describe("end state") + ", "
		if e.EndStates.Count() == 0 {
			ends = "" // The runs of an envtest suite have none, and nor have those that fail early.
		}
		add("explored", fmt.Sprintf("%s, %s%s", e.Schedules.describe("distinct schedule"), ends, count(e.Moves, "move")))
	}
	if e.Converge.total() > 0 {
		add("converged", fmt.Sprintf("median %s, worst %s of virtual time", e.Converge.Median(), e.Converge.Worst()))
	}
	add("faults", e.fired())
	if r.Runs > 0 {
		add("never fired", strings.Join(e.neverFired(), ", "))
	}
	for _, c := range e.Controllers {
		add("controller", c.describe())
	}
	return slices.DeleteFunc(append(facts, r.provenance()...), func(f fact) bool { return f.Value == "" })
}

// provenance is what two reports must share to be the same campaign.
func (r *Report) provenance() []fact {
	return []fact{{"mode", strings.Trim(r.Mode+", "+r.GoVersion, ", ")}, {"digest", r.Digest}}
}

func (e *Explored) covered() string {
	var sweeps []string
	for _, c := range e.Covered {
		sweeps = append(sweeps, c.Name+" "+c.share())
	}
	return strings.Join(sweeps, ", ")
}

func (c Coverage) share() string { return number(c.Tried) + " of " + number(c.Total) }

// leftOut names the first few things that a sweep did not reach.
func (c Coverage) leftOut() string {
	const most = 4
	named := c.LeftOut[:min(len(c.LeftOut), most)]
	switch more := c.Total - c.Tried - len(named); {
	case len(c.LeftOut) == 0:
		return ""
	case more > 0:
		return fmt.Sprintf("%s: %s; and %s more", c.Name, strings.Join(named, "; "), number(more))
	}
	return c.Name + ": " + strings.Join(named, "; ")
}

func (e *Explored) fired() string {
	var fired []string
	for _, f := range e.Faults {
		if f.Fired > 0 {
			fired = append(fired, f.Name+" "+number(f.Fired))
		}
	}
	return strings.Join(fired, ", ")
}

func (d Distinct) describe(noun string) string {
	if d.exact() {
		return count(d.Count(), noun)
	}
	return "about " + count(d.Count(), noun)
}

// capital starts one of our own phrases with a capital letter.
func capital(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] }

func (d Distinct) figure() string {
	if d.exact() {
		return number(d.Count())
	}
	return "≈ " + number(d.Count())
}

// describe leaves out reconciles where none were seen, as in a plain client-go program.
func (c ControllerCount) describe() string {
	if c.Reconciles == 0 {
		return c.Name + ": " + count(c.Writes, "write")
	}
	return c.Name + ": " + count(c.Reconciles, "reconcile") + ", " + count(c.Writes, "write")
}
