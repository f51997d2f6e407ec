package hunt

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/crdschema"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// Options say what a hunt does. Their Runs are its budget.
type Options struct {
	campaign.Options
	Given *workload.Given
	// Definitions has an entry for each given object of a custom kind.
	Definitions map[*unstructured.Unstructured]*crdschema.Definition
	// Language is the one in which workloads and rules are printed.
	Language workload.Language
	// Thrifty ends the hunt before its budget is spent, once its mixes seldom reach anything new.
	Thrifty bool
}

type hunt struct {
	*campaign.Campaign
	given       *workload.Given
	definitions map[*unstructured.Unstructured]*crdschema.Definition
	language    workload.Language

	// common is the part of a plan that all of them share.
	common plan.Plan
	// uncounted is the number of the lab's runs that the budget does not pay for.
	uncounted int
	sweeps    sweeps
	// sound holds the changes that an operator follows, there and back, with nothing to remark.
	sound []vary.Change
	// installSize is the length of the plain install's trace, and raced counts the edits that races were made of.
	installSize, raced int
	// met holds what has been swept, so that its like is not.
	met map[string]bool
	// pool holds the workloads that mixes start from.
	pool      []*candidate
	yield     yield
	questions []*question
	causes    map[cause]int
}

// Run makes a hunt, or with a replay file only its run. If ctx ends first, it returns the report so far.
func Run(ctx context.Context, options Options) (*reports.Report, error) {
	c, err := campaign.Open(ctx, options.Options)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	if c.Replay != nil {
		return replay(c)
	}
	h := &hunt{Campaign: c, given: options.Given, definitions: options.Definitions, language: options.Language, met: map[string]bool{}, causes: map[cause]int{}}
	installed := h.install()
	if installed != nil {
		h.plan(installed)
		h.sweep()
		h.mix(options.Thrifty)
	}
	h.Report.Runs, h.Report.Explored.Covered = min(h.spent(), h.Runs), h.sweeps.coverage()
	h.listQuestions()
	report, err := c.Conclude()
	if err == nil && installed != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		// A deadline is a budget in time.
		report.Unfinished = slices.DeleteFunc(report.Unfinished, func(f reports.Finding) bool { return f.Check == "interrupted" })
		report.Conclude()
	}
	return report, err
}

// replay keeps a question one, since its file does not hold what made the hunt take it so.
func replay(c *campaign.Campaign) (*reports.Report, error) {
	c.Explore(nil)
	if r := c.Report; c.Replay.Question {
		r.Questions, r.Findings = append(r.Findings, r.Questions...), nil
	}
	return c.Conclude()
}

// install makes the undisturbed runs of the samples as they are. It returns one that
// passed, or nil if there is none that other workloads could build on.
func (h *hunt) install() *check.Outcome {
	w := h.given.Install()
	for {
		h.announce(h.Seed)
		base := h.Lab.Begin(h.planOf(w))
		last := base.Runs[len(base.Runs)-1]
		h.common.Patient = last.Plan.Patient
		for _, o := range base.Runs {
			h.take(trial{Workload: w, given: true}, o)
		}
		switch f := last.Failure; {
		case last.Passed():
			return h.Lab.Recall(h.reference(w))
		case f != nil && !h.Done() && leavesWorkWhole(f):
			h.common.Off = append(h.common.Off, string(f.Check))
			h.Note("The samples fail " + string(f.Check) + " as they are, so the other workloads went without that check.")
		default:
			if f != nil && !h.Done() {
				h.Note("The samples fail as they are, so no other workload was tried.")
			}
			return nil
		}
	}
}

// leavesWorkWhole reports whether a failure leaves the operator's work as it would be
// without it. Such a failure would otherwise hide every other result.
func leavesWorkWhole(f *check.Failure) bool {
	return f.Check == check.Restart || f.Check == check.MissedWakeup || f.Check == check.Forbidden && f.Object.Kind == "Event"
}

func (h *hunt) spent() int { return h.Lab.Runs - h.uncounted }

func (h *hunt) over() bool { return h.Done() || h.spent() >= h.Runs }

func (h *hunt) announce(seed uint64) {
	if h.Report.Runs = min(h.spent(), h.Runs); h.Progress != nil {
		h.Progress(seed, h.Report.Runs, len(h.Report.Findings))
	}
}

// planOf returns the plain run of a workload that faults start from. The checks that
// compare workloads judge only runs with no faults, so it leaves them out.
func (h *hunt) planOf(w workload.Workload) plan.Plan {
	p := plan.Of(w.Steps, h.Seed)
	p.Patient, p.Off = h.common.Patient, h.common.Off
	return p
}

// reference returns the undisturbed run by which a workload is judged.
func (h *hunt) reference(w workload.Workload) plan.Plan {
	if w.Hurried {
		return h.planOf(w).Reference(1)
	}
	return h.planOf(w).Reference(0)
}
