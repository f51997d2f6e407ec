package campaign

import (
	"context"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"strings"

	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/lab"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/search"
	"github.com/reconsim/reconsim/sim/internal/selectors"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

const (
	// maxUnfinished is the number of runs without a conclusion at which a campaign gives up.
	maxUnfinished = 2

	interrupted = "interrupted"
	selfCheck   = "self-check"
)

// Options say what a campaign does. sim.Config documents most of them.
type Options struct {
	Setup               *engine.Setup
	Faults              []schedule.Type
	Seed                uint64
	Runs, Jobs          int
	FailFast, SelfCheck bool
	// Repeats is set if the campaign is one chosen seed, or a hunt from one, as on a finding's repeat line.
	Repeats bool
	// Replay, if set, is run in place of the seeds.
	Replay *reports.Replay
	// Terse leaves findings unshrunk and untold, for a caller that only wants their checks.
	Terse    bool
	AfterRun func(seed uint64, actions []clienttesting.Action)
	Progress func(seed uint64, done, findings int)
	// Helpers is nil unless other processes may help to shrink.
	Helpers search.Helpers
}

// A Campaign is one that is under way.
type Campaign struct {
	Options
	Lab *lab.Lab
	// Report is what has been seen so far.
	Report *reports.Report

	// stopped is set when no further run is to be made, and err if that is an error's doing.
	stopped bool
	err     error
	// selectors is nil unless the steps were written by the user.
	selectors *selectors.Tally
	// warnUnmatched warns of the selectors that only the campaign's caller can follow.
	warnUnmatched func(*reports.Report)
}

// An Escape is a way out of the user's test code, such as a failed assertion, in one run.
type Escape struct {
	*world.Escape
	// Seed repeats the run.
	Seed uint64
}

func (e *Escape) Error() string { return fmt.Sprintf("with seed %d, %v", e.Seed, e.Escape) }

// Explore makes a whole campaign of some steps. If ctx ends first, it returns the report so far.
func Explore(ctx context.Context, options Options, steps []*step.Step) (*reports.Report, error) {
	c, err := OpenWritten(ctx, options, steps)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	c.Explore(steps)
	return c.Conclude()
}

// OpenWritten is Open for steps that the user wrote, whose selectors are to match something.
func OpenWritten(ctx context.Context, options Options, steps []*step.Step) (*Campaign, error) {
	c, err := Open(ctx, options)
	if err == nil && c.Replay == nil && !c.Setup.Rules.Cover(check.Unmatched, trace.Ref{}, "") {
		c.selectors = selectors.New(c.Setup.Builtins.Pods, steps)
	}
	return c, err
}

// Open begins a campaign, once no other is under way in this process. It has to be closed.
func Open(ctx context.Context, options Options) (*Campaign, error) {
	l, err := lab.Open(ctx, options.Setup)
	if err != nil {
		return nil, err
	}
	c := &Campaign{Options: options, Lab: l, warnUnmatched: unmatched.WarnerOf(ctx)}
	c.Reset()
	return c, nil
}

// Close lets the next campaign begin.
func (c *Campaign) Close() { c.Lab.Close() }

// Reset forgets what has been seen, and begins a new report.
func (c *Campaign) Reset() {
	c.Report, c.Lab.Seed, c.stopped, c.err = c.NewReport(), c.Seed, false, nil
}

// NewReport returns that of a campaign that has made no run.
func (o *Options) NewReport() *reports.Report {
	return &reports.Report{Version: reports.Version, Seed: o.Seed, Mode: mode(), GoVersion: goruntime.Version()}
}

// Fatal reports whether the campaign replays a run that ends its process, and no debugger is to see that.
func (o *Options) Fatal() bool {
	return o.Replay != nil && o.Replay.Fatal && os.Getenv(breakVariable) == ""
}

func mode() string {
	if seeded.Active() {
		return "exact"
	}
	return "standard"
}

// Explore adds the runs of some steps to the report: the undisturbed ones, and one for each seed.
func (c *Campaign) Explore(steps []*step.Step) {
	if c.Replay != nil {
		c.replay(steps)
		return
	}
	for p := range search.Plans(search.Space{Steps: steps, Draw: c.Begin(steps), Seed: c.Seed, Runs: c.Runs}) {
		if c.Done() {
			return
		}
		c.Try(p)
	}
}

// Begin makes the undisturbed runs of some steps, and reports what they show. It returns what seeds draw from.
func (c *Campaign) Begin(steps []*step.Step) plan.Draw {
	for _, name := range c.Faults {
		c.Report.Explored.AddFault(reports.FaultCount{Name: string(name)})
	}
	c.Lab.Seed = c.Seed
	base := c.Lab.Begin(plan.Of(steps, c.Seed))
	c.Report.Explored.Undisturbed += len(base.Runs)
	if warning := check.OutOfReach(base.Runs[0]); warning != nil && slices.ContainsFunc(c.Faults, func(t schedule.Type) bool { return t != schedule.Lag }) {
		base.Runs[0].Add(warning, c.Setup.Rules)
	}
	for _, o := range base.Runs {
		c.Take(o)
		c.stopped = c.stopped || o.Unfinished != nil
	}
	for _, o := range c.Lab.Cuts(base) {
		c.Take(o)
	}
	return plan.Draw{Faults: c.Faults, Survey: schedule.SurveyOf(base.Runs[0].Points)}
}

// Done reports whether no further run is to be made.
func (c *Campaign) Done() bool {
	return c.stopped || c.Lab.Halted() != nil || c.FailFast && len(c.Report.Findings) > 0
}

// Try makes a run that counts, and puts what it shows into the report.
func (c *Campaign) Try(p plan.Plan) *check.Outcome {
	if c.Progress != nil {
		c.Progress(p.Seed, c.Report.Runs, len(c.Report.Findings))
	}
	o := c.Make(p)
	if c.Lab.Halted() == nil {
		c.Take(o)
	}
	return o
}

// Make makes a run that counts, and leaves what it shows to the caller.
func (c *Campaign) Make(p plan.Plan) *check.Outcome {
	p.Record.Actions = c.AfterRun != nil
	o := c.Lab.Try(p)
	if c.Lab.Halted() != nil {
		return o
	}
	c.Count(o)
	if c.AfterRun != nil {
		c.AfterRun(p.Seed, o.Actions)
	}
	if c.SelfCheck {
		c.selfCheck(o)
	}
	return o
}

// Take puts a run's failure, questions and warnings into the report.
func (c *Campaign) Take(o *check.Outcome) {
	for _, why := range o.Unhooked {
		c.Note(why + ", so its reconciles are seen only through its requests.")
	}
	for _, note := range o.Remarks.Lines() {
		c.Note(note)
	}
	for _, warning := range o.Warnings {
		c.warn(o, warning)
	}
	for _, question := range o.Questions {
		c.Add(question)
	}
	switch escape := (*world.Escape)(nil); {
	case errors.As(o.Err, &escape):
		c.stopped, c.err = true, &Escape{escape, c.Lab.SeedOf(o.Plan)}
	case o.Err != nil:
		c.stopped, c.err = true, redactedErr(o)
	case o.Unfinished != nil && c.Lab.Halted() == nil:
		c.unfinished(reports.Finding{
			Check: "budget", Message: o.Unfinished.Error(), Seed: c.Lab.SeedOf(o.Plan), Count: weight(o), Undisturbed: o.Plan.Undisturbed,
		})
	case o.Failure != nil:
		c.Add(o.Failure)
	}
}

func (c *Campaign) unfinished(f reports.Finding) {
	c.Report.Unfinished = append(c.Report.Unfinished, f)
	c.stopped = c.stopped || GivesUp(c.Report.Unfinished)
}

// GivesUp reports whether a campaign ends at the last of these. One whose runs merely differ does not, nor one whose failures are excused.
func GivesUp(unfinished []reports.Finding) bool {
	unfinished = slices.DeleteFunc(slices.Clone(unfinished), func(f reports.Finding) bool { return strings.HasPrefix(f.Key, excusedKey) })
	return len(unfinished) >= maxUnfinished && unfinished[len(unfinished)-1].Check != selfCheck
}

// Err returns what is wrong with the configuration or a step, if that has ended the campaign.
func (c *Campaign) Err() error { return c.err }

// Conclude returns the report, or else what is wrong with the configuration or a step.
func (c *Campaign) Conclude() (*reports.Report, error) {
	if c.err != nil {
		return nil, c.err
	}
	if c.selectors != nil {
		c.selectors.Warn(c.Report)
	}
	c.warnUnmatched(c.Report)
	for _, note := range c.Lab.Notes {
		c.Note(note)
	}
	if last := c.Lab.Halted(); last != nil {
		c.unfinished(c.halt(last))
	}
	c.Report.Conclude()
	return c.Report, nil
}

func (c *Campaign) halt(last *check.Outcome) reports.Finding {
	if hang := (*bubble.Hang)(nil); errors.As(last.Unfinished, &hang) {
		return reports.Finding{
			Check: "watchdog", Seed: c.Lab.SeedOf(last.Plan), Undisturbed: last.Plan.Undisturbed, Message: hang.Error(), Stack: hang.Goroutine.Trimmed(),
		}
	}
	return c.Interrupted(c.Report.Runs)
}

// Interrupted says that the campaign's context ended after so many runs.
func (o *Options) Interrupted(runs int) reports.Finding {
	return reports.Finding{Check: interrupted, Seed: o.Seed + uint64(runs), Message: fmt.Sprintf("the campaign was stopped after %d of %d runs", runs, o.Runs)}
}
