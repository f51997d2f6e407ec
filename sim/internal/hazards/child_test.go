package hazards

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"
	"time"

	clienttesting "k8s.io/client-go/testing"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

const orderVariable = "RECONSIM_HAZARD"

// A subject is an operator and what is done to it.
type subject struct {
	sim.Config
	steps []sim.Step
}

// An order tells a child process which campaign to run.
type order struct {
	Subject   string
	Seed      uint64
	Runs      int
	SelfCheck bool
	FailFast  bool
	// Limit, if set, adds an invariant that allows only so many ConfigMaps and Pods.
	Limit int
	// Interrupt, if set, is the real time after which the child interrupts itself.
	Interrupt time.Duration
	Answer    string // the file for the outcome
}

// An outcome is what became of an order.
type outcome struct {
	Report *reports.Report // nil if the child died or Explore refused
	Error  string
	// Requests has a hash of each seed's requests, bodies included.
	Requests map[uint64]string
	output   string
}

func TestMain(m *testing.M) {
	text := os.Getenv(orderVariable)
	if text == "" {
		os.Exit(m.Run())
	}
	var o order
	check(json.Unmarshal([]byte(text), &o))
	check(os.WriteFile(o.Answer, must(json.Marshal(o.carryOut())), 0o600))
}

func (o order) carryOut() outcome {
	s, out := subjects[o.Subject](), outcome{Requests: map[uint64]string{}}
	s.Scheme, s.CRDs = apis.NewScheme(), []string{apis.CRDs()}
	s.Seed, s.Runs, s.SelfCheck, s.FailFast = max(o.Seed, 1), max(o.Runs, 1), o.SelfCheck, o.FailFast
	if o.Limit > 0 {
		s.Invariants = []sim.Condition{atMost(o.Limit)}
	}
	s.AfterRun = func(seed uint64, actions []clienttesting.Action) {
		out.Requests[seed] = fmt.Sprintf("%x", sha256.Sum256(must(json.Marshal(actions))))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if o.Interrupt > 0 {
		time.AfterFunc(o.Interrupt, func() { check(must(os.FindProcess(os.Getpid())).Signal(os.Interrupt)) })
	}
	var err error
	if out.Report, err = sim.Explore(ctx, s.Config, s.steps...); err != nil {
		out.Error = err.Error()
	}
	return out
}

// inChild carries out an order in a fresh process. Only go test's own timeout ends one that hangs.
func inChild(t *testing.T, o order) outcome {
	t.Helper()
	ctx := t.Context()
	if deadline, ok := t.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-5*time.Second))
		defer cancel()
	}
	o.Answer = filepath.Join(t.TempDir(), "outcome.json")
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), orderVariable+"="+string(must(json.Marshal(o))))
	cmd.Path = must(os.Executable())
	output, err := cmd.CombinedOutput()
	if ctx.Err() != nil {
		t.Fatalf("%s hangs:\n%s", o.Subject, output)
	}
	out := outcome{output: string(output)}
	if err == nil {
		check(json.Unmarshal(must(os.ReadFile(o.Answer)), &out))
	}
	return out
}

// String is all that a user would be told.
func (o outcome) String() string {
	var text strings.Builder
	if o.Report != nil {
		check(o.Report.WriteText(&text))
	}
	return text.String() + o.Error + o.output
}

// The verdicts of outcomes that have no report.
const (
	refused reports.Verdict = "refused"
	died    reports.Verdict = "died"
)

func (o outcome) verdict() reports.Verdict {
	switch {
	case o.Error != "":
		return refused
	case o.Report == nil:
		return died
	}
	return o.Report.Verdict
}

// expect demands a verdict, and texts in what the user is told, however that is wrapped.
func (o outcome) expect(t *testing.T, verdict reports.Verdict, texts ...string) {
	t.Helper()
	if o.verdict() != verdict {
		t.Fatalf("got %s, want %s:\n%s", o.verdict(), verdict, o)
	}
	told := strings.Join(strings.Fields(o.String()), " ")
	for _, text := range texts {
		if !strings.Contains(told, text) {
			t.Errorf("want %q in:\n%s", text, o)
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
