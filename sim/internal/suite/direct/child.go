package direct

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/compat"
	"github.com/reconsim/reconsim/sim/internal/suite/early"
	"github.com/reconsim/reconsim/sim/internal/suite/trial"
)

// An outcome is how a run went.
type outcome struct {
	plan trial.Plan
	// specs are in the order in which they began.
	specs []*trial.Spec
	// output is the end of what the process printed, if it failed.
	output string
}

// spec returns an empty one for a spec that did not run.
func (o *outcome) spec(name string) *trial.Spec {
	if i := slices.IndexFunc(o.specs, func(s *trial.Spec) bool { return s.Name == name }); i >= 0 {
		return o.specs[i]
	}
	return &trial.Spec{Name: name}
}

// died returns the spec in which the process ended, or nil.
func (o *outcome) died() *trial.Spec {
	for _, s := range slices.Backward(o.specs) {
		if !s.Ended {
			return s
		}
	}
	return nil
}

// runChild makes a run in a process of its own.
func runChild(ctx context.Context, p trial.Plan) (*outcome, error) {
	folder, err := os.MkdirTemp("", "reconsim-envtest-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	data, err := json.Marshal(p)
	if err == nil {
		err = os.WriteFile(filepath.Join(folder, trial.PlanFile), data, 0o600)
	}
	if err != nil {
		return nil, err
	}
	// The timeout is in virtual time, and only ends a spec that waits for ever.
	cmd := exec.CommandContext(ctx, os.Args[0], append([]string{"-test.timeout=10m"}, slices.DeleteFunc(slices.Clone(os.Args[1:]), isTimeout)...)...)
	cmd.Env = append(os.Environ(), early.Role+"="+p.Begin.Format(time.RFC3339), trial.Folder+"="+folder, "TMPDIR="+folder)
	output, err := cmd.CombinedOutput()
	if exited := (*exec.ExitError)(nil); ctx.Err() != nil || err != nil && !errors.As(err, &exited) {
		return nil, errors.Join(ctx.Err(), err)
	}
	o := &outcome{plan: p}
	if err != nil {
		o.output = lastLines(string(output))
	}
	results, err := os.ReadFile(filepath.Join(folder, trial.ResultFile))
	if err != nil {
		return nil, errors.New("the tests did not start: " + o.output)
	}
	return o, o.read(results, string(output))
}

func isTimeout(arg string) bool { return strings.HasPrefix(arg, "-test.timeout=") }

func (o *outcome) read(results []byte, output string) error {
	for decoder := json.NewDecoder(bytes.NewReader(results)); decoder.More(); {
		s := &trial.Spec{}
		if err := decoder.Decode(s); err != nil {
			return err
		}
		switch earlier := o.spec(s.Name); {
		case !slices.Contains(o.specs, earlier):
			o.specs = append(o.specs, s)
		case !earlier.Ended || len(earlier.Failures) == 0: // Two specs may have one name.
			*earlier = *s
		}
	}
	if s := o.died(); s != nil && s.Unfinished == "" {
		s.Failures = append(s.Failures, death(output))
		if len(s.Departures) == 0 {
			s.Departures = o.plan.Departures[s.Name]
		}
	}
	return nil
}

// death is the failure of a spec in which the process has ended.
func death(output string) reports.Finding {
	if value, g, ok := compat.FatalPanic(output); ok {
		frame := g.UserFrame()
		return reports.Finding{Check: string(check.Panic), Key: "panic: " + frame, Stack: g.Trimmed(), Message: "the process died in " + frame + ": " + value}
	}
	return reports.Finding{Check: trial.Assertion, Key: trial.Assertion + ": exit", Message: "the process ended in the middle of it", Stack: lastLines(output)}
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-30):], "\n")
}
