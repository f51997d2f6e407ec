package sim

import (
	"context"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

const defaultRunsPerWorkload = 5

// Check is Test for generated workloads, on rapid.Check: rapid's flags and fail
// files work as its users expect. Config.Runs counts per workload here, and 0
// stands for 5. With no Config.Seed, rapid draws the seeds too. Shrinking stays on
// the check that failed first: rapid shrinks the workload, and then the faults of
// the smallest one are shrunk as in Test.
func Check(t TB, config Config, workload *rapid.Generator[[]Step]) {
	t.Helper()
	err := config.override(t.Name())
	if err == nil && config.ReplayFile != "" {
		Test(t, config)
		return
	}
	s := &search{workload: workload, drawsSeed: config.Seed == 0}
	if err == nil {
		s.campaign, err = config.campaign(defaultRunsPerWorkload)
	}
	if err != nil {
		t.Fatalf("reconsim: %v", err)
		return
	}
	var stop func()
	s.ctx, stop = gotest.Context()
	defer stop()
	said := &rapidTB{TB: t}
	rapid.Check(said, s.property)
	s.conclude(t, config, said)
}

// A search is the state of one Check.
type search struct {
	ctx       context.Context
	campaign  *campaign.Campaign
	workload  *rapid.Generator[[]Step]
	drawsSeed bool

	workloads int
	// wanted is how the first workload that failed did, and failing the last to fail so.
	wanted  string
	failing *campaign.Campaign
	err     error
}

func (s *search) property(t *rapid.T) {
	c := s.campaign
	if s.drawsSeed {
		// Few bits, since rapid tries to shrink each. It favours small numbers, and a run should not.
		c.Seed = 1 + schedule.Mix(uint64(rapid.Uint16().Draw(t, "seed")), 0)%freshSeeds
	}
	steps := s.workload.Draw(t, "workload")
	if s.ctx.Err() != nil {
		return
	}
	s.workloads++
	outcome, err := s.outcomeOf(steps)
	if outcome == "" || s.wanted != "" && outcome != s.wanted {
		return
	}
	failing := *c
	s.wanted, s.failing, s.err = outcome, &failing, err
	t.Fatalf("%s", outcome)
}

// outcomeOf says how a workload fails, in words that shrinking does not change.
func (s *search) outcomeOf(steps []Step) (outcome string, err error) {
	c := s.campaign
	c.Terse, c.FailFast = true, true
	var report *reports.Report
	if c.Steps, err = prepare(c.World.Scheme, steps...); err == nil {
		report, err = c.Explore(s.ctx)
	}
	if err != nil {
		return "the workload cannot be run", err
	}
	if len(report.Findings) > 0 {
		outcome = "the check " + report.Findings[0].Check + " fails"
	}
	if report.Verdict == reports.Inconclusive && s.ctx.Err() == nil {
		outcome = "the campaign is inconclusive"
	}
	return outcome, nil
}

func (s *search) conclude(t TB, config Config, said *rapidTB) {
	t.Helper()
	switch {
	case s.failing == nil && said.failed:
		t.Fatalf("%s", said.errors.String())
	case s.failing == nil && s.ctx.Err() != nil:
		t.Fatalf("reconsim: inconclusive: stopped after %d workloads, none of which failed", s.workloads)
	case s.failing != nil:
		t.Logf("%s", said.errors.String())
		report, err := s.retell(t.Name(), said)
		conclude(t, config, report, err)
		if err == nil && report.Verdict == reports.Passed {
			t.Fatalf("reconsim: %s for a generated workload, but did not when that was run again; `reconsim test` makes runs repeat exactly", s.wanted)
		}
	}
}

// retell explores the smallest workload again, this time with stories.
func (s *search) retell(test string, said *rapidTB) (*reports.Report, error) {
	if s.err != nil {
		return nil, s.err
	}
	s.failing.Terse = false
	report, err := s.failing.Explore(context.WithoutCancel(s.ctx))
	if err != nil {
		return nil, err
	}
	for _, findings := range [][]reports.Finding{report.Findings, report.Unfinished} {
		for i := range findings {
			findings[i].Repeat = gotest.Command(test) + said.flag()
		}
	}
	return report, nil
}

// A rapidTB keeps rapid from ending the test before the story is told.
type rapidTB struct {
	TB
	errors strings.Builder
	failed bool
}

// flag returns the one that rapid has said reproduces its failure.
func (t *rapidTB) flag() string {
	for _, name := range []string{"-rapid.failfile=", "-rapid.seed="} {
		if _, rest, ok := strings.Cut(t.errors.String(), name); ok {
			return " " + name + strings.TrimRight(strings.Fields(rest)[0], ")")
		}
	}
	return ""
}

func (t *rapidTB) Errorf(format string, args ...any) {
	t.failed = true
	fmt.Fprintf(&t.errors, format+"\n", args...)
}

func (t *rapidTB) Fatalf(format string, args ...any) { t.Errorf(format, args...) }
func (t *rapidTB) Error(args ...any)                 { t.Errorf("%s", fmt.Sprint(args...)) }
func (t *rapidTB) Fatal(args ...any)                 { t.Error(args...) }
func (t *rapidTB) Log(args ...any)                   { t.Logf("%s", fmt.Sprint(args...)) }
func (t *rapidTB) Skipf(format string, args ...any)  { t.Logf(format, args...) }
func (t *rapidTB) Skip(args ...any)                  { t.Log(args...) }
func (t *rapidTB) SkipNow()                          {}
func (t *rapidTB) Fail()                             { t.failed = true }
func (t *rapidTB) FailNow()                          { t.failed = true }
func (t *rapidTB) Failed() bool                      { return t.failed }
