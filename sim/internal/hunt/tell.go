package hunt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/bubble"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// namesOf returns those that a failure shares with others that one fix would end. The
// checks that see work left undone are taken for one, if they are about the same field.
func namesOf(f *check.Failure) []string {
	if f.Field != "" && slices.Contains([]check.Name{check.MissedWakeup, check.Divergence, check.History, check.Converged}, f.Check) {
		return []string{"undone: " + f.Object.Kind + " " + check.Setting(f.Field), f.Key()}
	}
	return []string{f.Key()}
}

// isTold reports whether a failure with one of the names has a story, from this errand or an earlier one.
func (r *runner) isTold(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return r.errand.Told[name] || slices.ContainsFunc(r.Sightings, func(s sighting) bool { return s.Told != nil && slices.Contains(s.names(), name) })
	})
}

func (r *runner) find(t trial, f *check.Failure) {
	s := sighting{Case: instance{Names: namesOf(f)}}
	if r.found = true; !r.isTold(s.Case.Names...) {
		told := r.tell(t, f)
		if told.Faults > 0 && showsAnEdit(t, f, told) {
			told.Message = "after " + t.DoingAt(stepOf(f)) + ", " + told.Message
		}
		s.tell(told)
	}
	r.Sightings = append(r.Sightings, s)
}

func (r *runner) ask(t trial, f *check.Failure, group string) {
	s := sighting{Group: group, Rule: r.ruleFor(t, f), Case: instanceOf(t, f), Mixed: t.Mixed}
	if f.Object.Kind == "" && r.Setup.Rules.Cover(f.Check, r.sampleOf(t, f), s.Rule.Field) || r.isTold(s.Case.Names...) {
		return
	}
	if !r.isTold(s.names()...) {
		if f = r.afterTheWait(f); f == nil {
			return
		}
		told := r.tell(t, f)
		if told.Key = s.Group; told.Faults > 0 || t.Mixed || keepsItsActs(f, told) {
			told.Message = leadIn(t, asShrunk(f, told), showsAnEdit(t, f, told)) + told.Message
		}
		if f.Check == check.HotLoop && slices.Contains(addOns, rivalIn(f)) {
			told.Message += fmt.Sprintf("; if the operator does that controller's job, name %q in DisableBuiltins", rivalIn(f))
		}
		s.tell(told)
	}
	r.Sightings = append(r.Sightings, s)
}

// afterTheWait returns a comparison's question as its replay will meet it, or nil if that does not. The replay waits
// for timers that cannot be seen if any undisturbed run needs that, while the comparison has looked at only one.
func (r *runner) afterTheWait(f *check.Failure) *check.Failure {
	if p := f.Run.Plan; f.Compared && f.Question && len(p.Departures) == 0 && !p.Patient {
		r.Lab.Bill(func() { // The budget does not pay for it.
			if p.Undisturbed = false; r.Lab.Baseline(p).Runs[0].Plan.Patient {
				f = r.Lab.Try(p).Find(f)
			}
		})
	}
	return f
}

// tell makes a finding of a failure. A workload about one thing, with one fault at most, is as small as it gets.
func (r *runner) tell(t trial, f *check.Failure) *reports.Finding {
	undisturbed, run := len(f.Run.Plan.Departures) == 0, *f.Run
	if f.Compared && slices.Contains(check.OptIns(), f.Check) {
		// These checks do not judge the runs that others are compared with.
		run.Plan.Undisturbed = false
	}
	copied := *f
	copied.Run = &run
	if !f.Question {
		run.Failure = &copied
	} else if run.Failure != nil && run.Failure.Run == f.Run {
		beside := *run.Failure
		beside.Run, run.Failure = &run, &beside
	}
	var told reports.Finding
	r.Lab.Bill(func() { // The budget does not pay for it.
		told = r.Campaign.Told(&copied, t.Mixed || len(run.Plan.Departures) > 1 || len(r.given.Samples) > 1)
	})
	if halted := r.Lab.Halted(); halted != nil && !errors.As(halted.Unfinished, new(*bubble.Hang)) {
		r.Note("The hunt was stopped while it examined a failure, which may therefore lack its cause and its lines. Run its replay file to get them.")
	}
	told.Seed, told.Count, told.Undisturbed, told.Accept = r.Options.Seed, 1, undisturbed, ""
	if told.Replay != nil && !slices.ContainsFunc(told.Replay.Steps, func(s reports.ReplayStep) bool { return s.Verb == string(step.Inherit) }) {
		told.Workload = r.language.Print(pasteOf(told.Replay, f))
	}
	return &told
}

// pasteOf returns what a test needs to fail as a replay file does, up to the step at which it did.
func pasteOf(replay *reports.Replay, f *check.Failure) (p workload.Paste) {
	for _, stored := range replay.Steps {
		s, err := step.Restore(stored, nil)
		if err != nil {
			panic(fmt.Sprintf("the hunt's step %s cannot be read back: %v", stored.Object, err))
		}
		if last := f.Run.Step; last == nil || s.Index <= last.Index {
			p.Steps = append(p.Steps, s)
		}
	}
	if slices.Contains(check.OptIns(), f.Check) {
		p.Checks = []string{string(f.Check)}
	}
	for _, d := range replay.Departures {
		if name := schedule.Type(d.Type); d.Variant == fault.FailedJob {
			p.FailedJob = failedJobIn(f.Run)
		} else if slices.Contains(fault.Types(), name) && fault.Of(name).OptIn && !slices.Contains(p.Faults, d.Type) {
			p.Faults = append(p.Faults, d.Type)
		}
	}
	return p
}

// keyOf names a failure's group.
func keyOf(t trial, f *check.Failure) string {
	switch under := excuseIn(f.Run); {
	case f.Check == check.NoEffect, f.Check == check.Unrepaired && f.Field != "":
		return string(f.Check) + ": " + f.Object.Kind
	case f.Check == check.History && t.Sort == workload.Recovery && state.Within(f.Field, "status"):
		// Many operators stay unready then, for another reason than after a plain edit, and for yet another once a Job has failed.
		return fmt.Sprint(keyIn(t.Sort, f), t.Change != nil && t.Change.FailsJobs)
	case f.Question, f.Check == check.StuckDeletion && len(faultsIn(f.Run)) == 0:
		return f.Key()
	case under != "" && fault.Of(under).Intrusion == trace.Mishap:
		return f.Key() + ", after the loss of a Pod"
	case under != "":
		return f.Key() + ", under " + string(under)
	case t.Fresh:
		return f.Key() + ", in a new sample"
	default:
		return keyIn(t.Sort, f)
	}
}

func keyIn(sort workload.Sort, f *check.Failure) string { return f.Key() + ", in " + string(sort) }

// excuseIn returns the fault of a run that can make a question of a failure: a doubtful one, or else an outage. It is empty if there is none.
func excuseIn(o *check.Outcome) schedule.Type {
	faults := faultsIn(o)
	if i := slices.IndexFunc(faults, isDoubtful); i >= 0 {
		return faults[i]
	}
	if slices.Contains(faults, outage) {
		return outage
	}
	return ""
}

// ruleFor returns the narrowest rule that accepts a failure. One that has no object of
// its own, as an error has not, is accepted by the sample's field that brought it about.
func (r *runner) ruleFor(t trial, f *check.Failure) check.Ignore {
	rule := check.Accepting(f)
	if f.Object.Kind == "" {
		rule.Kind = r.sampleOf(t, f).Kind
	}
	if f.Check == check.Takeover {
		rule.Kind = "" // Its one group holds every kind.
	}
	if t.Change != nil && (f.Object.Kind == "" || f.Check == check.NoEffect) {
		rule.Field = t.Change.Field
	}
	return rule
}

func instanceOf(t trial, f *check.Failure) instance {
	one := instance{Subject: t.DoingAt(stepOf(f)), Field: f.Field, Names: namesOf(f)}
	switch {
	case f.Check == check.Unrepaired, f.Check == check.Overwritten, f.Check == check.Takeover:
		one.Subject = cmp.Or(f.Field, f.Object.String())
	case len(f.Run.Plan.Departures) > 0:
		one.Subject = cmp.Or(f.Field, f.Object.Kind)
	case f.Check == check.NoEffect:
		one.Subject, one.Field = t.Change.Field, ""
	case t.Change != nil:
		one.Subject = t.Change.Field
	}
	// The message may hold a Secret's value, and only a told one is redacted.
	one.Message = strings.Trim(strings.TrimSuffix(leadIn(t, f, false), ", ")+": "+f.Object.String()+" "+f.Field, ": ")
	return one
}
