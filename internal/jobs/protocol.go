package jobs

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
)

// The parent writes a request to a worker's standard input, as JSON. The worker
// answers on its standard output, which every system can pass to a child but
// which operators may print to as well. So each message is one line of JSON
// behind a token that the parent chose.

// tokenVariable holds the token, and tells a process that it is a worker.
const tokenVariable = "RECONSIM_WORKER"

type request struct {
	Batch span
	Name  string
	// Interrupt, in place of a batch, ends the one under way with its report so far.
	Interrupt bool
}

// A message has one of its fields set.
type message struct {
	Ready  bool    `json:",omitempty"`
	Seed   uint64  `json:",omitempty"` // the run that starts now
	Result *result `json:",omitempty"`
}

type result struct {
	Error  string
	Report *reports.Report
	// Replays are those of the report's findings, which JSON leaves out.
	Replays []*reports.Replay
	// Before and After are the worker's live memory, in bytes.
	Before, After int64
}

func pack(report *reports.Report) *result {
	r := &result{Report: report}
	for _, f := range slices.Concat(report.Findings, report.Unfinished, report.Warnings) {
		r.Replays = append(r.Replays, f.Replay)
	}
	return r
}

func (r *result) report() *reports.Report {
	replays := r.Replays
	for _, list := range [][]reports.Finding{r.Report.Findings, r.Report.Unfinished, r.Report.Warnings} {
		for i := range list {
			list[i].Replay, replays = replays[0], replays[1:]
		}
	}
	return r.Report
}
