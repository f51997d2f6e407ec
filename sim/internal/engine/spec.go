package engine

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/sim/internal/apiserver"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/builtin"
	"github.com/reconsim/reconsim/sim/internal/checks"
	"github.com/reconsim/reconsim/sim/internal/host"
	"github.com/reconsim/reconsim/sim/internal/rbac"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// A Condition says why the cluster is not as it should be.
type Condition = func(context.Context, client.Reader) error

// A World is what all the runs of a campaign share. sim.Config documents most of it.
type World struct {
	Scheme      *runtime.Scheme
	Definitions *apiserver.Definitions
	Mapper      meta.RESTMapper
	Builtins    builtin.Config
	Operators   []host.Operator
	// Policy is nil if operators may do anything.
	Policy     *rbac.Policy
	Converged  Condition
	Invariants []Condition
	Rules      checks.Rules
	Quiet      time.Duration
	Reactors   []clienttesting.Reactor
	BeforeRun  func()
	// Externals returns what exists outside the cluster. It may be nil.
	Externals func() state.Snapshot
}

// Discover sets the world's Mapper.
func (w *World) Discover() (err error) {
	w.Mapper, err = host.Discover(direct{apiserver.New(apiserver.Config{Definitions: w.Definitions})})
	return err
}

// A Spec is all that one run depends on.
type Spec struct {
	*World
	Steps  []*step.Step
	Seed   uint64
	Timing schedule.Timing
	// Begin is when the run begins. If it is zero, the seed decides.
	Begin time.Time
	// Schedule is used up by the run.
	Schedule *schedule.Schedule
	// Undisturbed leaves out the faults that steps place.
	Undisturbed bool
	// Yardstick is nil until there are undisturbed runs to compare with.
	Yardstick *checks.Yardstick
	// Inline answers requests on their callers' goroutines, and starts one
	// reconcile at a time, for operators that hold a mutex across a request.
	Inline bool
	// Verbose also records logs and cache reads, and Actions the requests as actions.
	Verbose, Actions bool
}

// A Result is how a run went. At most one of its first four fields is set; with
// none, the run passed its own checks and has an Outcome.
type Result struct {
	Failure *checks.Failure
	// Err is about the configuration or a step.
	Err error
	// Unfinished says why the run came to no conclusion.
	Unfinished error
	Hang       *bubble.Hang

	Outcome  *checks.Outcome
	Warnings []*checks.Failure
	// Unhooked says why the reconciles of some controllers were not moves.
	Unhooked []string

	Trace      []*trace.Entry
	History    []*trace.Change
	Departures []schedule.Departure
	Survey     schedule.Survey
	Actions    []clienttesting.Action
	Fired      map[schedule.Type]int
	// Converge is the longest virtual time from a step to the last change before rest.
	Converge time.Duration
}

// A StepError is a step that could not be made.
type StepError struct {
	Step *step.Step
	Err  error
}

func (e *StepError) Error() string { return fmt.Sprintf("%s: %v", e.Step.Title(), e.Err) }
func (e *StepError) Unwrap() error { return e.Err }

// An Escape is a way out of the user's test code that is not a return: a failed
// assertion, as a rule. The caller of the campaign has to pass it on.
type Escape struct {
	// Where names the code.
	Where string
	// Value is that of the panic. It is nil after runtime.Goexit.
	Value any
	Stack string
}

func (e *Escape) Error() string {
	if e.Value == nil {
		return e.Where + " ended its goroutine, as t.Fatal does"
	}
	return fmt.Sprintf("%s panicked: %v", e.Where, e.Value)
}
