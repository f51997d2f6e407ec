package campaign

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// maxUnfinished is the number of runs without a conclusion at which a campaign gives up.
const maxUnfinished = 2

// A Campaign is what to run. sim.Config documents most of it.
type Campaign struct {
	World  *engine.World
	Steps  []*step.Step
	Faults []schedule.Type
	Seed   uint64
	Runs   int
	// Replay, if set, is run in place of the seeds.
	Replay              *reports.Replay
	FailFast, SelfCheck bool
	// Terse leaves findings unshrunk and untold, for a caller that only wants their checks.
	Terse    bool
	AfterRun func(seed uint64, actions []clienttesting.Action)
	Progress func(seed uint64, done, findings int)
	// Inline is set once an operator has been seen to hold a mutex across a request.
	Inline bool

	ctx       context.Context
	report    *reports.Report
	witness   *witness
	baselines map[string]*baseline
	collector collector
	// halted is set when no further run is to be made, and err if that is an error's doing.
	halted bool
	err    error
}

// turn is held by the campaign under way: runs share the libraries' global state.
var turn = make(chan struct{}, 1)

// Explore makes the runs. If ctx ends first, it returns the report so far.
func (c *Campaign) Explore(ctx context.Context) (*reports.Report, error) {
	if bubble.Inside() {
		return nil, errors.New("a campaign cannot start inside a run or another synctest bubble; start it from the test itself")
	}
	c.ctx, c.baselines, c.halted, c.err = ctx, map[string]*baseline{}, false, nil
	c.report = &reports.Report{Version: reports.Version, Seed: c.Seed, Mode: mode(), GoVersion: runtime.Version()}
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
		restore, err := host.Prepare()
		if err != nil {
			return nil, err
		}
		defer restore()
		c.witness = callWitness()
		defer c.witness.dismiss()
		defer c.collector.restore()
		defer addBallast()()
		c.explore()
	case <-ctx.Done():
		c.interrupted()
	}
	if c.err != nil {
		return nil, c.err
	}
	c.report.Conclude()
	return c.report, nil
}

func mode() string {
	if seeded.Active() {
		return "exact"
	}
	return "standard"
}

func (c *Campaign) explore() {
	if c.Replay != nil {
		c.replay()
		return
	}
	for _, fault := range c.Faults {
		c.report.Explored.AddFault(reports.FaultCount{Name: string(fault)})
	}
	base := c.takeBaseline(c.Steps)
	for i := range c.Runs {
		if c.halted || c.FailFast && len(c.report.Findings) > 0 {
			break
		}
		seed := c.Seed + uint64(i)
		if c.Progress != nil {
			c.Progress(seed, i, len(c.report.Findings))
		}
		c.runSeed(seed, base)
	}
}

// takeBaseline makes the undisturbed runs, and reports what they show.
func (c *Campaign) takeBaseline(steps []*step.Step) *baseline {
	base := c.baseline(steps)
	c.report.Explored.Undisturbed = len(base.trials)
	for _, t := range base.trials {
		c.take(t)
		if t.Unfinished != nil {
			c.halted = true
		}
	}
	return base
}

func (c *Campaign) runSeed(seed uint64, base *baseline) {
	p := plan{steps: c.Steps, seed: seed, timing: schedule.TimingOf(seed), drawn: true, actions: c.AfterRun != nil}
	t := c.try(p, base)
	if t == nil {
		return
	}
	c.count(t, base)
	if c.AfterRun != nil {
		c.AfterRun(seed, t.Actions)
	}
	if c.SelfCheck {
		c.selfCheck(t)
	}
	c.take(t)
}

// take puts what a run showed into the report.
func (c *Campaign) take(t *trial) {
	for _, why := range t.Unhooked {
		c.note(why + ", so its reconciles are seen only through its requests.")
	}
	c.warn(t)
	switch {
	case t.Err != nil:
		c.halted, c.err = true, t.Err
	case t.Unfinished != nil:
		c.unfinished(reports.Finding{Check: "budget", Message: t.Unfinished.Error(), Seed: c.seedOf(t), Count: t.weight(), Undisturbed: t.plan.undisturbed})
	case t.Failure != nil:
		c.fail(t)
	}
}

// seedOf returns the seed that repeats a run. Every campaign makes the undisturbed ones.
func (c *Campaign) seedOf(t *trial) uint64 {
	if t.plan.undisturbed {
		return c.Seed
	}
	return t.plan.seed
}

func (c *Campaign) unfinished(f reports.Finding) {
	c.report.Unfinished = append(c.report.Unfinished, f)
	c.halted = c.halted || len(c.report.Unfinished) >= maxUnfinished
}

func (c *Campaign) interrupted() {
	c.unfinished(reports.Finding{
		Check: "interrupted", Seed: c.Seed + uint64(c.report.Runs),
		Message: fmt.Sprintf("the campaign was stopped after %d of %d runs", c.report.Runs, c.Runs),
	})
	c.halted = true
}
