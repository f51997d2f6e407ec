package direct

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/phrase"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

// A campaign is that of one package.
type campaign struct {
	protocol.Options
	ctx    context.Context
	launch func(context.Context, trial.Plan) (*outcome, error)
	report *reports.Report
	// from and to bound the runs that are this shard's, from 0.
	from, to int
	// err halts the campaign. From then on no spec runs.
	err error

	// base is the undisturbed run, and specs are those of it that get faults.
	base  *outcome
	specs []*trial.Spec
	// made remembers the runs of single specs, and tries counts the suspects of each symptom that were tried.
	made  map[string]*outcome
	tries map[string]int
}

// Explore makes the campaign of the running test binary, which is that of the named package.
// If ctx ends first, it returns the report so far.
func Explore(ctx context.Context, name string, options protocol.Options) (*reports.Report, error) {
	return explore(ctx, name, options, runChild)
}

func explore(ctx context.Context, name string, options protocol.Options, launch func(context.Context, trial.Plan) (*outcome, error)) (*reports.Report, error) {
	c := &campaign{Options: options, ctx: ctx, launch: launch, made: map[string]*outcome{}, tries: map[string]int{}}
	first, runs := c.Shard.Of(c.Seed, c.Runs)
	c.from = int(first - c.Seed) //nolint:gosec // It is below Runs.
	c.to = c.from + runs
	c.report = &reports.Report{
		Version: reports.Version, Name: name, Seed: first, Shard: c.Shard.Mark(c.Seed, c.Runs), Mode: "exact", GoVersion: runtime.Version(),
	}
	if c.Replay != "" {
		c.replay()
	} else if c.survey(); len(c.specs) > 0 {
		c.disturb()
	}
	if ctx.Err() != nil {
		c.unfinished("interrupted", "the campaign was interrupted after "+phrase.Count(c.report.Runs, "run"), "")
	} else if c.err != nil {
		return nil, c.err
	}
	c.report.Conclude()
	return c.report, nil
}

func (c *campaign) run(p trial.Plan) *outcome {
	if c.err == nil {
		var o *outcome
		if o, c.err = c.launch(c.ctx, p); c.err == nil {
			return o
		}
	}
	return &outcome{plan: p}
}

// survey makes the undisturbed run, again without each spec that ends the process.
func (c *campaign) survey() {
	p := trial.Plan{Seed: c.Seed, Begin: plan.Epoch(time.Now())}
	for {
		c.base = c.run(p)
		c.report.Explored.Undisturbed++
		last := c.base.died()
		if last == nil || last.Name == "" || slices.Contains(p.Without, last.Name) {
			break
		}
		c.judgeUndisturbed(last)
		p.Without = append(p.Without, last.Name)
	}
	ran := false
	for _, s := range c.base.specs {
		c.judgeUndisturbed(s)
		ran = ran || !s.Skipped && !s.Parent
		if !s.Parent && !s.Skipped && s.Assertion() == nil && s.Survey.Points > 0 {
			c.specs = append(c.specs, s)
		}
	}
	switch failed := len(c.report.Findings)+len(c.report.Questions)+len(c.report.Unfinished) > 0; {
	case c.base.output != "" && !failed:
		c.unfinished("suite", "the suite fails outside its specs, with no faults", c.base.output)
	case ran && len(c.specs) == 0 && !failed:
		c.report.Warnings = append(c.report.Warnings, reports.Finding{
			Check: "no-faults", Key: "no-faults", Seed: c.Seed, Undisturbed: true,
			Message: "no fault could strike, since no spec gives work to a running manager; a test that calls Reconcile itself gets no faults",
		})
	}
}

// disturb makes the runs, several at a time, and judges them in order.
func (c *campaign) disturb() {
	type made struct {
		*outcome
		err error
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	sweeps := make([][]schedule.Departure, len(c.specs))
	for i, s := range c.specs {
		sweeps[i] = sweepOf(s.Survey)
	}
	var underWay []chan made
	for next := c.from; len(underWay) > 0 || next < c.to && c.err == nil; underWay = underWay[1:] {
		for ; len(underWay) < c.Jobs && next < c.to && c.err == nil; next++ {
			p, done := c.planOf(next, sweeps), make(chan made, 1)
			underWay = append(underWay, done)
			go func() {
				o, err := c.launch(ctx, p)
				done <- made{o, err}
			}()
		}
		if m := <-underWay[0]; m.err != nil || c.err != nil {
			c.err = errors.Join(c.err, m.err)
			cancel()
		} else {
			c.count(m.outcome)
			c.judge(m.outcome)
		}
	}
	c.cover(sweeps)
}

func (c *campaign) planOf(run int, sweeps [][]schedule.Departure) trial.Plan {
	p := c.base.plan
	p.Seed, p.Departures, p.Draws = c.Seed+uint64(run), map[string][]schedule.Departure{}, map[string]schedule.Survey{}
	for i, s := range c.specs {
		if d, ok := target(sweeps[i], i, run); ok {
			p.Departures[s.Name] = []schedule.Departure{d}
		} else {
			p.Draws[s.Name] = s.Survey
		}
	}
	return p
}

func (c *campaign) count(o *outcome) {
	r, explored := c.report, &c.report.Explored
	var order, whole uint64
	fired := map[schedule.Type]int{}
	for _, s := range o.specs {
		order, whole = schedule.Mix(order, s.Order), schedule.Mix(whole, s.Hash)
		explored.Moves += s.Moves
		for _, controller := range s.Controllers {
			explored.AddController(controller)
		}
		for name, n := range s.Fired {
			fired[name] += n
		}
	}
	for _, name := range trial.Faults {
		explored.AddFault(reports.FaultCount{Name: string(name), Enabled: 1, Fired: fired[name]})
	}
	explored.Schedules.Add(order)
	r.Runs, r.Digest = r.Runs+1, reports.AddDigest(r.Digest, o.plan.Seed, whole)
}

// cover counts so that shards add up: the first has the specs, and the last the faults that no run reaches.
func (c *campaign) cover(sweeps [][]schedule.Departure) {
	explored := &c.report.Explored
	if c.Shard.Index <= 1 {
		leaves := slices.DeleteFunc(slices.Clone(c.base.specs), func(s *trial.Spec) bool { return s.Parent || s.Skipped })
		explored.Covered = []reports.Coverage{{Name: "specs", Tried: len(c.specs), Total: len(leaves)}}
	}
	covered := reports.Coverage{Name: "faults at writes"}
	for _, sweep := range sweeps {
		reached := func(runs int) int { return min(len(sweep), swept(runs)) }
		end := reached(c.to)
		if c.Shard.Index == c.Shard.Count {
			end = len(sweep)
		}
		covered.Tried += reached(c.from+c.report.Runs) - reached(c.from)
		covered.Total += end - reached(c.from)
	}
	explored.Covered = append(explored.Covered, covered)
}

func (c *campaign) note(format string, values ...any) {
	if text := fmt.Sprintf(format, values...); !slices.Contains(c.report.Notes, text) {
		c.report.Notes = append(c.report.Notes, text)
	}
}

func (c *campaign) unfinished(check, message, output string) {
	if find(c.report.Unfinished, check) == nil {
		c.report.Unfinished = append(c.report.Unfinished, reports.Finding{Check: check, Key: check, Message: message, Stack: output, Seed: c.Seed})
	}
}

func find(findings []reports.Finding, key string) *reports.Finding {
	if i := slices.IndexFunc(findings, func(f reports.Finding) bool { return f.Key == key }); i >= 0 {
		return &findings[i]
	}
	return nil
}
