package hunt

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/internal/crdschema"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/vary"
	"github.com/reconsim/reconsim/sim/internal/worker"
)

// Options say what a hunt does. Their Runs are its budget.
type Options struct {
	campaign.Options
	Given *workload.Given
	// Inherited holds the samples of an earlier release whose cluster is upgraded, or is nil.
	Inherited *workload.Given
	// Definitions has an entry for each given object of a custom kind.
	Definitions map[*unstructured.Unstructured]*crdschema.Definition
	// Language is the one in which workloads and rules are printed.
	Language workload.Language
	// Thrifty ends the hunt before its budget is spent, once its mixes seldom reach anything new.
	Thrifty bool
	// Shard, if set, is the share of the sweeps that this hunt takes.
	Shard *reports.Shard
}

// Objects returns all that a hunt's workloads are made from.
func (o Options) Objects() []*unstructured.Unstructured {
	objects := slices.Concat(o.Given.All(), o.Given.Versions)
	if o.Inherited != nil {
		objects = append(objects, o.Inherited.All()...)
	}
	return objects
}

type order = worker.Order[errand, result]

// A hunt plans errands from the results of earlier ones. It makes no run itself.
type hunt struct {
	Options
	crew *worker.Crew[errand, result]

	// common and told are read wherever an errand is begun.
	common atomic.Pointer[common]
	told   atomic.Pointer[map[string]bool]

	// spent is the number of runs that the budget has paid for, and paid names those that it pays for only once.
	spent  int
	paid   map[uint64]bool
	sweeps sweeps
	// sound holds the changes that an operator follows, there and back, with nothing to remark.
	sound []vary.Change
	// installed is the survey of the plain install, and nil if that fails.
	installed *survey
	// raced counts the edits that races were made of.
	raced int
	// met holds what has been swept, so that its like is not.
	met map[string]bool
	// pool holds the workloads that mixes start from.
	pool []*candidate
	// seen holds the behaviour that mixes have reached.
	seen  map[uint64]bool
	yield yield
	notes []string
	book  book
}

// Run makes a hunt, or with a replay file only its run. If ctx ends first, it returns the report so far. test may be empty.
func Run(ctx context.Context, test string, options Options) (*reports.Report, error) {
	if options.Replay != nil {
		return replay(ctx, test, options.Options)
	}
	return worker.Search[errand, result]{
		Options: options.Options, Steps: options.Given.Install().Steps, Perform: options.perform,
		Lead: func(crew *worker.Crew[errand, result]) (*reports.Report, error) {
			h := &hunt{Options: options, crew: crew, paid: map[uint64]bool{}, met: map[string]bool{}, seen: map[uint64]bool{}}
			return h.lead()
		},
	}.Run(ctx, test)
}

// replay keeps a question one, since its file does not hold what made the hunt take it so.
func replay(ctx context.Context, test string, options campaign.Options) (*reports.Report, error) {
	r, err := worker.Explore(ctx, test, options, nil)
	if err == nil && options.Replay.Question {
		r.Questions, r.Findings = append(r.Findings, r.Questions...), nil
		r.Conclude()
	}
	return r, err
}

func (h *hunt) lead() (*reports.Report, error) {
	h.common.Store(&common{})
	h.told.Store(&map[string]bool{})
	installed := h.install()
	begun := installed != nil && h.crew.Err() == nil
	if installed != nil {
		h.plan(installed)
		h.sweep()
		h.mix()
	}
	report, err := h.crew.Report()
	if err != nil {
		return nil, err
	}
	h.complete(report)
	switch err, stopped := h.crew.Err(), h.Interrupted(report.Runs); {
	case err == nil || report.Runs >= h.Runs:
	case !errors.Is(err, context.DeadlineExceeded): // A deadline is a budget in time.
		report.Unfinished = append(report.Unfinished, stopped)
	case !begun:
		stopped.Message = "the time was up before the hunt had got past the samples as they are; give it more"
		report.Unfinished = append(report.Unfinished, stopped)
	}
	report.Conclude()
	return report, nil
}

// complete adds to the errands' report what only the whole hunt knows.
func (h *hunt) complete(report *reports.Report) {
	report.Runs, report.Explored.Covered = min(h.spent, h.Runs), h.sweeps.coverage()
	report.Findings, report.Questions = append(h.book.findings, report.Findings...), h.book.listQuestions(h.Language)
	report.Notes = append(report.Notes, h.notes...)
	isUnmatched := func(w reports.Finding) bool { return w.Check == string(check.Unmatched) }
	if h.installed == nil {
		report.Warnings = slices.DeleteFunc(report.Warnings, isUnmatched)
	}
	for i, w := range report.Warnings {
		if isUnmatched(w) {
			report.Warnings[i].Count = report.Runs
		}
	}
}

func (h *hunt) over() bool {
	return h.crew.Over() || h.spent >= h.Runs || h.FailFast && len(h.book.findings) > 0
}

func (h *hunt) place(e errand) *order {
	return h.crew.Place(func() errand {
		e.Common, e.Told = *h.common.Load(), *h.told.Load()
		return e
	})
}

// collect waits for an errand, pays for it, and books what it found.
func (h *hunt) collect(o *order) (r result, whole bool) {
	if h.Progress != nil {
		h.Progress(h.Seed, min(h.spent, h.Runs), len(h.book.findings))
	}
	r, whole = h.crew.Collect(o)
	// One in which the lab remembered every run is charged one, so that the hunt ends.
	runs := r.Bill.Runs
	for key, once := range r.Bill.Once {
		if !h.paid[key] {
			h.paid[key], runs = true, runs+once
		}
	}
	h.spent += max(runs, 1)
	if whole {
		h.common.Store(&r.Common)
	}
	for _, n := range r.Unjudged {
		if h.isNew("note " + n.Key) {
			h.notes = append(h.notes, n.Text)
		}
	}
	for _, s := range r.Sightings {
		h.book.enter(s)
	}
	h.told.Store(h.book.names())
	return r, whole
}

func (h *hunt) do(e errand) result {
	r, _ := h.collect(h.place(e))
	return r
}

// isNew reports whether the key comes for the first time.
func (h *hunt) isNew(key string) bool {
	defer func() { h.met[key] = true }()
	return !h.met[key]
}
