// Package gotest holds what campaigns under `go test` share: the environment
// variables that steer them, the line that repeats a finding, and Ctrl-C.
package gotest

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/reconsim/reconsim/internal/exact/seeded"
	"github.com/reconsim/reconsim/internal/known"
	"github.com/reconsim/reconsim/internal/shell"
	"github.com/reconsim/reconsim/reports"
)

// Settings are the parts of a campaign that the environment can override.
type Settings struct {
	Seed                  uint64
	Runs                  int
	ReplayFile, ReportDir string
	// Hunt is set for a hunt, whose budget a seed leaves as it is.
	Hunt bool
}

// Override applies the environment to the settings of the named test:
//
//	RECONSIM_SEED    the first seed; alone, it makes one run
//	RECONSIM_RUNS    the number of runs
//	RECONSIM_REPLAY  a replay file, for the test that it came from
//	RECONSIM_REPORT  a folder, in which each test gets one for its reports
func (s *Settings) Override(test string) (err error) {
	if text := os.Getenv("RECONSIM_SEED"); text != "" {
		if s.Seed, err = strconv.ParseUint(text, 10, 53); err != nil || s.Seed == 0 {
			return fmt.Errorf("RECONSIM_SEED is %q; set it to a whole number above 0 and below 2^53", text)
		}
		if !s.Hunt {
			s.Runs = 1
		}
	}
	if text := os.Getenv("RECONSIM_RUNS"); text != "" {
		if s.Runs, err = strconv.Atoi(text); err != nil || s.Runs < 1 {
			return fmt.Errorf("RECONSIM_RUNS is %q; set it to a whole number above 0", text)
		}
	}
	if dir := os.Getenv("RECONSIM_REPORT"); dir != "" {
		s.ReportDir = filepath.Join(dir, fileName(test))
	}
	if path := os.Getenv("RECONSIM_REPLAY"); path != "" {
		replay, err := reports.ReadReplay(path)
		if err != nil {
			return fmt.Errorf("RECONSIM_REPLAY: %w", err)
		}
		if replay.Scenario == test {
			s.ReplayFile = path
		}
	}
	return nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func fileName(test string) string {
	name := []rune(unsafeInName.ReplaceAllString(test, "_"))
	return string(name[:min(len(name), 60)])
}

var goTestName = regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)\S*$`)

// Command returns the shell command that runs only the named test or Ginkgo spec.
func Command(test string) string {
	command := "go test"
	if seeded.Active() {
		command = "reconsim test"
	}
	if !goTestName.MatchString(test) {
		return command + " . -ginkgo.focus " + shell.Quote(regexp.QuoteMeta(test))
	}
	return command + " -run " + shell.Quote(runPattern(test))
}

func runPattern(test string) string {
	parts := strings.Split(test, "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	return strings.Join(parts, "/")
}

// RepeatHunt returns the shell command that makes the whole hunt of the named test again.
func RepeatHunt(test string, seed uint64, runs int) string {
	return fmt.Sprintf("RECONSIM_RUNS=%d %s", runs, Repeat(test, seed))
}

// Repeat returns the shell command that makes one seed of the named test again.
func Repeat(test string, seed uint64) string {
	return fmt.Sprintf("RECONSIM_SEED=%d %s", seed, Command(test))
}

// Finish names the report after the test, says how to repeat each finding, sets
// the known ones aside, and writes the report into dir. With no dir, it saves only
// the replay files, in a new temporary folder.
func Finish(report *reports.Report, test, dir string, accepted *known.Flags) error {
	report.Name = test
	for _, findings := range [][]reports.Finding{report.Findings, report.Unfinished, report.Questions} {
		for i := range findings {
			if f := &findings[i]; f.Repeat == "" {
				f.Repeat = Repeat(test, f.Seed)
			}
			if f := &findings[i]; f.Replay != nil && f.Replay.Fatal && !strings.HasPrefix(f.Repeat, "RECONSIM_REPLAY") {
				f.Repeat = "RECONSIM_JOBS=2 " + f.Repeat // Else it would end the test's own process.
			}
			if replay := findings[i].Replay; replay != nil && replay.Scenario == "" {
				replay.Scenario = test
			}
			if findings[i].Replay != nil {
				findings[i].Rerun = "RECONSIM_REPLAY={} " + Command(test)
			}
		}
	}
	if err := accepted.Apply(report); err != nil {
		return err
	}
	if dir != "" {
		return report.WriteDir(dir)
	}
	return saveReplays(report, test)
}

func saveReplays(report *reports.Report, test string) (err error) {
	dir := ""
	for i := range report.Findings {
		f := &report.Findings[i]
		if f.Replay == nil || f.Expected {
			continue
		}
		if dir == "" {
			if dir, err = os.MkdirTemp("", "reconsim-"); err != nil {
				return fmt.Errorf("saving a replay file: %w", err)
			}
		}
		f.ReplayFile = filepath.Join(dir, fmt.Sprintf("%s-%s-%d.json", fileName(test), f.Check, i+1))
		if err := f.Replay.Write(f.ReplayFile); err != nil {
			return err
		}
	}
	return nil
}

// InSuite is set in a test binary that `reconsim envtest` runs, all of which is one simulation.
var InSuite bool

// LeaveOut skips a test that is about to make a campaign, if no campaign can start in this process, and reports whether it has.
func LeaveOut(t interface{ Logf(string, ...any) }) bool {
	if InSuite {
		t.Logf("reconsim: a campaign cannot start inside `reconsim envtest`; run this test with go test")
		if skipper, ok := t.(interface{ SkipNow() }); ok {
			skipper.SkipNow()
		}
	}
	return InSuite
}

var interrupted atomic.Bool

// Context returns a context that Ctrl-C ends. After that, every later one has
// ended too, so the tests that are left make no run.
func Context() (ctx context.Context, stop func()) {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt)
	if interrupted.Load() {
		release()
	}
	return ctx, func() {
		if ctx.Err() != nil {
			interrupted.Store(true)
		}
		release()
	}
}

// RepeatReplay returns the shell command that has the named test run a replay file.
func RepeatReplay(test, path string) string {
	return fmt.Sprintf("RECONSIM_REPLAY=%s %s", shell.Quote(path), Command(test))
}
