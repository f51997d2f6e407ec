package suites

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/reconsim/reconsim/internal/exit"
	"github.com/reconsim/reconsim/internal/suites/protocol"
	"github.com/reconsim/reconsim/reports"
)

// Explore makes a campaign of each package among args that uses envtest. The tests of
// the others run once. If those fail, or the build does, what go test printed goes to output.
func Explore(ctx context.Context, options protocol.Options, args []string, output io.Writer) (_ *reports.Report, err error) {
	if options.Replay != "" {
		if args, err = prepareReplay(&options, args); err != nil {
			return nil, err
		}
	}
	if options.Parts, err = os.MkdirTemp("", "reconsim-envtest-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(options.Parts)
	cmd, err := GoTest(ctx, options, append([]string{"-timeout=0"}, args...))
	if err != nil {
		return nil, cmp.Or(interrupted(ctx), err)
	}
	interruptAll(cmd) // Each test binary then leaves its report so far.
	var printed bytes.Buffer
	cmd.Stdout, cmd.Stderr = &printed, &printed
	cmd.Env = append(cmd.Env, protocol.Directing)
	failed := cmd.Run()
	parts, err := protocol.ReadParts(options.Parts)
	if err != nil {
		return nil, err
	}
	if failed != nil && ctx.Err() == nil {
		_, _ = printed.WriteTo(output)
		if len(parts) == 0 {
			return nil, fmt.Errorf("go test failed before any campaign was made: %w", failed)
		}
		parts = append(parts, failedGoTest())
	}
	if len(parts) == 0 {
		return nil, cmp.Or(interrupted(ctx), errors.New("none of these packages has tests that use envtest; name those that do, as in ./..."))
	}
	return reports.Collect(parts...), nil
}

// interrupted returns the error of a campaign that was interrupted before it had a report, or nil.
func interrupted(ctx context.Context) error {
	if ctx.Err() != nil {
		return exit.Inconclusive
	}
	return nil
}

func failedGoTest() *reports.Report {
	report := &reports.Report{Version: reports.Version, Name: "go test", Findings: []reports.Finding{{
		Check: "go-test", Message: "a package did not build, or failed tests that do not use envtest; the output of go test says which",
	}}}
	report.Conclude()
	return report
}

// prepareReplay reads a replay file before the build does its work, and adds the package that it is from.
func prepareReplay(options *protocol.Options, args []string) ([]string, error) {
	replay, err := reports.ReadReplay(options.Replay)
	if err != nil {
		return nil, err
	}
	if replay.Scenario == "" || replay.Scenario[0] == '-' || len(replay.Steps) == 0 || replay.Steps[0].Verb != "spec" {
		return nil, fmt.Errorf("%s is not from reconsim envtest; give it to the test or the command that wrote it", options.Replay)
	}
	options.Package = replay.Scenario
	if options.Replay, err = filepath.Abs(options.Replay); !slices.Contains(args, replay.Scenario) {
		args = append([]string{replay.Scenario}, args...)
	}
	return args, err
}
