package hunt

import (
	"slices"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// leadIn says what brought a failure about, where its message does not. Beside a fault, it names the workload only if that is edited.
func leadIn(t trial, f *check.Failure, edited bool) string {
	doing, edit := "after "+t.DoingAt(stepOf(f)), ""
	if edited {
		edit = doing + ", "
	}
	switch under := excuseIn(f.Run); {
	case f.Check == check.NoEffect || f.Check == check.Unrepaired || f.Check == check.Takeover:
		return ""
	case (f.Check == check.FalseReady || f.Check == check.Downtime) && t.Sort == workload.Recovery:
		return "while " + t.Change.Field + " cannot work, "
	case f.Check == check.Overwritten && t.Plain, t.Plain && isAtInstall(t, f):
		return ""
	case under == outage && edited:
		return doing + " and an outage, "
	case under == outage:
		return "after an outage, "
	case slices.ContainsFunc(f.Run.Plan.Departures, failsAJob):
		return edit + "once a Job has failed, "
	case under != "":
		return edit + "under the fault " + string(under) + ", "
	case f.Question && len(f.Run.Plan.Departures) > 0:
		return edit
	case t.Mixed:
		return "after several edits, "
	default:
		return doing + ", "
	}
}

// stepOf returns the last step in the story of a failure, or nil.
func stepOf(f *check.Failure) *step.Step {
	if f.Version != 0 {
		for _, e := range slices.Backward(trace.UpTo(f.Run.Trace, f.Version)) {
			if e.Kind == trace.Step {
				return e.Step
			}
		}
	}
	return f.Run.Step
}

// asShrunk returns a failure whose plan has only those types of departure that its story has.
func asShrunk(f *check.Failure, told *reports.Finding) *check.Failure {
	shrunk, run := *f, *f.Run
	shrunk.Run, run.Plan = &run, run.Plan.Keeping(func(d schedule.Departure) bool {
		return told.Replay == nil || slices.ContainsFunc(told.Replay.Departures, func(kept reports.Departure) bool { return kept.Type == string(d.Type) })
	})
	return &shrunk
}

// keepsItsActs reports whether shrinking has left in all that the user did after the install and before a failure.
func keepsItsActs(f *check.Failure, told *reports.Finding) bool {
	steps, last := f.Run.Plan.Steps, stepOf(f)
	return told.Replay == nil || !slices.ContainsFunc(steps[slices.IndexFunc(steps, (*step.Step).Settles)+1:], func(s *step.Step) bool {
		return s.Acts() && (last == nil || s.Index <= last.Index) &&
			!slices.ContainsFunc(told.Replay.Steps, func(kept reports.ReplayStep) bool { return kept.Index == s.Index })
	})
}

// showsAnEdit reports whether a failure comes after the one change that its workload is about, and shrinking has left that in.
func showsAnEdit(t trial, f *check.Failure, told *reports.Finding) bool {
	edit := slices.IndexFunc(t.Steps, func(s *step.Step) bool { return s.Verb == step.Patch })
	return t.Sort == workload.Edit && !t.Mixed && edit >= 0 && (f.Run.Step == nil || f.Run.Step.Index > edit) &&
		told.Replay != nil && slices.ContainsFunc(told.Replay.Steps, func(s reports.ReplayStep) bool { return s.Verb == string(step.Patch) })
}
