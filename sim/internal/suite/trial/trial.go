// Package trial is what the director of a campaign and one run of a suite tell each other.
//
// A run is a process. A spec is a Ginkgo spec, a Go test or a subtest, and is named by
// the path of those that it is in, as in "TestControllers/A Guestbook follows an edit".
package trial

import (
	"slices"
	"strings"
	"time"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// Folder is the variable that names a run's folder, which has these files.
const (
	Folder   = "RECONSIM_ENVTEST_RUN"
	PlanFile = "plan.json"
	// ResultFile gets a [Spec] when one begins, and again when it has ended.
	ResultFile = "result.jsonl"
)

// The checks that only a suite has.
const (
	// Assertion is a spec's own failure.
	Assertion = "spec"
	// Flaky is one that depends on how fast the operator is.
	Flaky = "flaky-test"
)

// Faults are those that a suite's operator gets. A suite starts its manager itself, so that cannot be restarted.
var Faults = []schedule.Type{"lag", "watch-drop", "watch-expire", "resync", "api-error", "lost-reply", "conflict", "slow"}

// A Pace says how long a spec waits for the operator after each of its writes.
type Pace string

// The paces. The zero value is the spec's own.
const (
	Calm   Pace = "calm"    // until nothing has changed for a moment
	AtRest Pace = "at-rest" // until the cluster is at rest and the controllers' timers have run
)

// A Plan is all that decides a run.
type Plan struct {
	Seed  uint64
	Begin time.Time
	// Only, if set, are the specs that run. Without are those that do not.
	Only, Without []string
	// Plain runs the suite as `reconsim envtest` does with no campaign.
	Plain bool
	// Target, if set, is the one spec that is judged. That takes longer, and its failures get stories.
	Target string
	Pace   Pace
	// A spec makes its Departures, or else draws them from its survey in Draws.
	Departures map[string][]schedule.Departure
	Draws      map[string]schedule.Survey
}

// Runs reports whether a spec runs, or holds one that does.
func (p *Plan) Runs(name string) bool {
	leadsTo := func(wanted string) bool { return wanted == name || strings.HasPrefix(wanted, name+"/") }
	return !slices.Contains(p.Without, name) && (p.Only == nil || slices.ContainsFunc(p.Only, leadsTo))
}

// A Spec is how one went.
type Spec struct {
	Name string
	// Group is the same for specs that may depend on those before them.
	Group string
	// Ended is not set if the process died in the spec. Parent is set if it holds others.
	Ended, Skipped, Parent bool
	// Failures holds each kind once. Their Key is their symptom.
	Failures []reports.Finding
	// Busy is set if a controller had work or a timer that was not waited for when the spec's assertion failed.
	Busy bool
	// Unfinished says why the run could not go on.
	Unfinished string

	Survey      schedule.Survey
	Departures  []schedule.Departure
	Fired       map[schedule.Type]int
	Moves       int
	Order, Hash uint64
	Controllers []reports.ControllerCount
	Notes       []string
}

// Failure returns the one with the key, or nil.
func (s *Spec) Failure(key string) *reports.Finding {
	return s.first(func(f reports.Finding) bool { return f.Key == key })
}

// Assertion returns the spec's own failure, or nil.
func (s *Spec) Assertion() *reports.Finding {
	return s.first(func(f reports.Finding) bool { return f.Check == Assertion })
}

func (s *Spec) first(fits func(reports.Finding) bool) *reports.Finding {
	if i := slices.IndexFunc(s.Failures, fits); i >= 0 {
		return &s.Failures[i]
	}
	return nil
}
