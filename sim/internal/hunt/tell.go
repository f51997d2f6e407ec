package hunt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/fault"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/step"
)

// A cause is the same for failures that one fix would end.
type cause struct{ key, kind, field string }

// causeOf takes the checks that see work left undone for one, if they are about the same field.
func causeOf(f *check.Failure) cause {
	if f.Field != "" && slices.Contains([]check.Name{check.MissedWakeup, check.Divergence, check.History, check.Converged}, f.Check) {
		return cause{kind: f.Object.Kind, field: check.Setting(f.Field)}
	}
	return cause{key: f.Key()}
}

// placeOf returns that of the finding which has a failure's cause, or -1.
func (h *hunt) placeOf(f *check.Failure) int {
	if i, ok := h.causes[causeOf(f)]; ok {
		return i
	}
	return slices.IndexFunc(h.Report.Findings, func(found reports.Finding) bool { return found.Key == f.Key() })
}

// knows reports whether the report has a failure already.
func (h *hunt) knows(t trial, f *check.Failure) bool {
	return h.placeOf(f) >= 0 || slices.ContainsFunc(h.questions, func(q *question) bool { return q.Key == keyOf(t, f) })
}

func (h *hunt) find(t trial, f *check.Failure) {
	if i := h.placeOf(f); i >= 0 {
		h.Report.Findings[i].Count++
		return
	}
	h.causes[causeOf(f)] = len(h.Report.Findings)
	h.Report.Findings = append(h.Report.Findings, h.tell(t, f))
}

// tell makes a finding of a failure. A workload about one thing, with one fault at most, is as small as it gets.
func (h *hunt) tell(t trial, f *check.Failure) reports.Finding {
	before := h.Lab.Runs
	defer func() { h.uncounted += h.Lab.Runs - before }()
	undisturbed, run := len(f.Run.Plan.Departures) == 0, *f.Run
	if slices.Contains(check.Comparisons(), f.Check) {
		// These checks do not judge the runs that others are compared with.
		run.Plan.Undisturbed = false
	}
	copied := *f
	copied.Run = &run
	if !f.Question {
		run.Failure = &copied
	}
	told := h.Told(&copied, t.mixed || len(run.Plan.Departures) > 1 || len(h.given.Samples) > 1)
	told.Seed, told.Count, told.Undisturbed, told.Accept = h.Seed, 1, undisturbed, ""
	if told.Replay != nil {
		told.Workload = h.language.Print(pasteOf(told.Replay, f.Check, run.Step))
	}
	return told
}

// pasteOf returns what a test needs to fail as a replay file does, up to the step at which it did.
func pasteOf(replay *reports.Replay, name check.Name, last *step.Step) (p workload.Paste) {
	for _, stored := range replay.Steps {
		s, err := step.Restore(stored, nil)
		if err != nil {
			panic(fmt.Sprintf("the hunt's step %s cannot be read back: %v", stored.Object, err))
		}
		if last == nil || s.Index <= last.Index {
			p.Steps = append(p.Steps, s)
		}
	}
	if slices.Contains(check.OptIns(), name) {
		p.Checks = []string{string(name)}
	}
	for _, d := range replay.Departures {
		if name := schedule.Type(d.Type); slices.Contains(fault.Types(), name) && fault.Of(name).OptIn && !slices.Contains(p.Faults, d.Type) {
			p.Faults = append(p.Faults, d.Type)
		}
	}
	return p
}

// A question is a group of failures that one rule accepts. The first is told.
type question struct {
	reports.Finding
	rule  check.Ignore
	cases []instance
}

// An instance is one failure of a group.
type instance struct {
	subject, field, message string
	// failure has no run.
	failure *check.Failure
}

// keyOf names a failure's group.
func keyOf(t trial, f *check.Failure) string {
	faults := faultsIn(f.Run)
	switch i := slices.IndexFunc(faults, isDoubtful); {
	case f.Check == check.NoEffect, f.Check == check.Unrepaired && f.Field != "":
		return string(f.Check) + ": " + f.Object.Kind
	case f.Question:
		return f.Key()
	case i >= 0:
		return f.Key() + ", under " + string(faults[i])
	case slices.Contains(faults, outage):
		return f.Key() + ", under " + string(outage)
	case t.fresh:
		return f.Key() + ", in a new sample"
	default:
		return f.Key() + ", in " + string(t.Sort)
	}
}

// ruleFor returns the narrowest rule that accepts a failure. One that has no object of
// its own, as an error has not, is accepted by the sample's field that brought it about.
func (h *hunt) ruleFor(t trial, f *check.Failure) check.Ignore {
	rule := check.Accepting(f)
	if f.Object.Kind == "" {
		rule.Kind = h.sampleOf(t).Kind
	}
	if t.change != nil && (f.Object.Kind == "" || f.Check == check.NoEffect) {
		rule.Field = t.change.Field
	}
	return rule
}

func (h *hunt) ask(t trial, f *check.Failure) {
	rule, one := h.ruleFor(t, f), instanceOf(t, f)
	if f.Object.Kind == "" && h.Setup.Rules.Cover(f.Check, h.sampleOf(t), rule.Field) || h.placeOf(f) >= 0 {
		return
	}
	i := slices.IndexFunc(h.questions, func(q *question) bool { return q.Key == keyOf(t, f) })
	if i < 0 {
		q := &question{Finding: h.tell(t, f), rule: rule, cases: []instance{one}}
		q.Key, q.Message = keyOf(t, f), leadIn(t, f)+q.Message
		if f.Check == check.HotLoop && slices.Contains(addOns, rivalIn(f)) {
			q.Message += fmt.Sprintf("; if the operator does that controller's job, name %q in DisableBuiltins", rivalIn(f))
		}
		h.questions = append(h.questions, q)
		return
	}
	q := h.questions[i]
	q.Count++
	q.rule.Field = sharedPath(q.rule.Field, rule.Field)
	if !t.mixed && !slices.ContainsFunc(q.cases, func(other instance) bool { return other.subject == one.subject && other.field == one.field }) {
		q.cases = append(q.cases, one)
	}
}

// leadIn says what brought a failure about, where its message does not.
func leadIn(t trial, f *check.Failure) string {
	faults := faultsIn(f.Run)
	switch i := slices.IndexFunc(faults, isDoubtful); {
	case f.Check == check.NoEffect || f.Check == check.Unrepaired:
		return ""
	case f.Check == check.NeedlessDelete:
		return "in a disturbed run, "
	case i >= 0:
		return "under the fault " + string(faults[i]) + ", "
	case slices.Contains(faults, outage):
		return "after an outage, "
	case t.mixed:
		return "after several edits, "
	default:
		return "after " + t.DoingAt(f.Run.Step) + ", "
	}
}

func instanceOf(t trial, f *check.Failure) instance {
	one := instance{subject: t.DoingAt(f.Run.Step), field: f.Field, failure: &check.Failure{Check: f.Check, Cause: f.Cause, Object: f.Object, Field: f.Field}}
	switch {
	case f.Check == check.Unrepaired:
		one.subject = cmp.Or(f.Field, f.Object.String())
	case len(f.Run.Plan.Departures) > 0:
		one.subject = cmp.Or(f.Field, f.Object.Kind)
	case f.Check == check.NoEffect:
		one.subject, one.field = t.change.Field, ""
	case t.change != nil:
		one.subject = t.change.Field
	}
	// The message may hold a Secret's value, and only a told one is redacted.
	if one.message = strings.TrimSuffix(leadIn(t, f), ", "); one.message != "" {
		one.message += ": "
	}
	one.message += strings.TrimSpace(f.Object.String() + " " + f.Field)
	return one
}

// sharedPath returns the field that two paths are both within, or "".
func sharedPath(a, b string) string {
	first, second := strings.Split(a, "."), strings.Split(b, ".")
	n := 0
	for n < min(len(first), len(second)) && first[n] == second[n] {
		n++
	}
	return strings.Join(first[:n], ".")
}

// mostListed is how many more of its group a question's message names.
const mostListed = 4

// listQuestions puts them into the report, but for those that a finding has answered since.
func (h *hunt) listQuestions() {
	for _, q := range h.questions {
		if !slices.ContainsFunc(q.cases, func(one instance) bool { return h.placeOf(one.failure) < 0 }) {
			continue
		}
		if more := q.cases[1:]; len(more) > 0 {
			var subjects []string
			lines := []string{q.Diff, "  The same in:"}
			for _, one := range more {
				if lines = append(lines, "    "+one.message); !slices.Contains(subjects, one.subject) {
					subjects = append(subjects, one.subject)
				}
			}
			if len(subjects) > mostListed {
				subjects = append(subjects[:mostListed], "…")
			}
			q.Message += fmt.Sprintf("; %d more like it: %s", len(more), strings.Join(subjects, ", "))
			q.Diff = strings.TrimPrefix(strings.Join(lines, "\n"), "\n")
		}
		if q.Accept = h.language.Rule(q.rule); q.Replay != nil {
			q.Replay.Question = true
		}
		h.Report.Questions = append(h.Report.Questions, q.Finding)
	}
}
