package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/vary"
)

// History fails when the cluster after edits is not as a fresh install of the same
// objects leaves it. Most operators keep something of the past on purpose, so that
// is a question, unless an operator that followed an edit does not follow it back.
const History Name = "history"

var history = &Check{Name: History, OptIn: true, Judge: func(o *Outcome, lab Lab) []*Failure {
	if o = faultless(o, lab); !o.Passed() {
		return nil
	}
	var failures []*Failure
	for _, r := range o.Interim() {
		// Timers run only at the end of a run, so an earlier rest is judged as the end of a shorter one.
		if len(pastDifferences(o, r, 2, lab)) > 0 || misnamedCertificate(o, r, lab) != nil {
			failures = append(failures, judgePast(lab.Recall(o.Plan.UpTo(r.Step)), lab)...)
		}
	}
	return append(failures, judgePast(o, lab)...)
}}

func pastDifferences(o *Outcome, r Rest, installs int, lab Lab) []state.Difference {
	intent, ok := intentAt(o, r)
	steps := stepsUpTo(o, r)
	if !ok || !slices.ContainsFunc(steps[min(len(intent), len(steps)):], (*step.Step).Acts) {
		return nil
	}
	suspension := frozenAt(o, r)
	return unlikeFresh(o, r.State, intent, installs, lab, func(d state.Difference) bool {
		return !lab.Rules().Cover(History, d.Object, d.Path) && !isKeptClaim(o, d) && !isExpiring(o, d) && !isGrownClaim(d) && !isFrozen(o, suspension, d) && !isQuoted(d) && !isReencoded(o, d)
	})
}

func judgePast(o *Outcome, lab Lab) []*Failure {
	if !o.Passed() {
		return appendOne(nil, o.Failure)
	}
	differences := pastDifferences(o, *o.End, freshInstalls, lab)
	if len(differences) == 0 {
		return slices.DeleteFunc([]*Failure{renewedSecret(o, lab.Rules()), stuckPod(o, lab), leftMark(o, lab), misnamedCertificate(o, *o.End, lab)}, func(f *Failure) bool { return f == nil })
	}
	if editNamesNothing(o, lab) {
		return nil
	}
	if !slices.ContainsFunc(differences, func(d state.Difference) bool { return !followsFromHeldRollout(d) }) {
		if pod := stuckPod(o, lab); pod != nil && pod.Cause == heldRollout {
			return []*Failure{pod}
		}
	}
	stuck := slices.IndexFunc(differences, func(d state.Difference) bool { return isStuck(o, d) })
	if stuck > 0 {
		differences[0], differences[stuck] = differences[stuck], differences[0]
	}
	f, d := mostTellingOf(History, o, "a fresh install", differences)
	if f.Message = pastMessage(d); stuck >= 0 {
		f.Question, f.Cause = false, d.Object.Kind+" "+Setting(f.Field)
	}
	if len(differences) > 1 {
		f.Message += fmt.Sprintf(" (%d differences in all)", len(differences))
	}
	return []*Failure{f}
}

// Setting cuts a path into a Pod template short after the setting that it is in, such as the node selector.
func Setting(path string) string {
	setting, ok := strings.CutPrefix(path, podSpec+".")
	if !ok {
		return path
	}
	names := strings.Split(setting, ".")
	if strings.HasSuffix(strings.ToLower(names[0]), "containers") && len(names) > 1 {
		return podSpec + "." + names[0] + "." + names[1]
	}
	return podSpec + "." + names[0]
}

const podSpec = "spec.template.spec"

func pastMessage(d state.Difference) string {
	switch {
	case d.Path != "":
		return fmt.Sprintf("%s of %s is %s, but %s in a fresh install of the same objects", d.Path, d.Object, d.Show(d.Is), d.Show(d.Was))
	case d.Was == nil:
		return fmt.Sprintf("%s is still there, though a fresh install of the same objects has none", d.Object)
	case d.Is == nil:
		return fmt.Sprintf("%s is missing, though a fresh install of the same objects has it", d.Object)
	default:
		return fmt.Sprintf("the cluster has %v × %s, but %v in a fresh install of the same objects", d.Is, d.Object, d.Was)
	}
}

// isStuck reports whether the operator updated a Pod template to have a value, and keeps
// it although the user has taken it out, or corrected it because it could not work.
func isStuck(o *Outcome, d state.Difference) bool {
	removed := d.Was == nil && !strings.Contains(d.Path, ".volumes") // A volume may be kept for its data.
	if !state.Within(d.Path, podSpec) || !removed && !strings.Contains(fmt.Sprint(d.Is), vary.NeverReady) {
		return false
	}
	return slices.ContainsFunc(o.History, func(c *trace.Change) bool {
		return c.Object == d.Object && c.Old != nil && c.New != nil && c.By.Role == trace.ByOperator &&
			slices.ContainsFunc(state.Diff(c.Object, state.Lasting(c.Old), state.Lasting(c.New)), func(written state.Difference) bool {
				return written.Path == d.Path && reflect.DeepEqual(written.Is, d.Is) && (!removed || cameFromAPatch(o, d.Is))
			})
	})
}

// cameFromAPatch reports whether the user wrote a value, or for a list or a map some part of it.
func cameFromAPatch(o *Outcome, value any) bool {
	switch value := value.(type) {
	case string:
		return slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool { return strings.Contains(s.Patch, `"`+value+`"`) })
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return cameFromAPatch(o, item) })
	case state.Fields:
		for _, field := range value {
			if cameFromAPatch(o, field) {
				return true
			}
		}
	}
	return false
}

// renewedSecret compares the end of a run with its first rest, if edits between them were
// all undone. Fresh installs say nothing of random data, which differs in each.
func renewedSecret(o *Outcome, rules Rules) *Failure {
	if len(o.Rests) == 0 {
		return nil
	}
	first, _ := intentAt(o, o.Rests[0])
	last, ok := intentAt(o, *o.End)
	later := o.Plan.Steps[len(stepsUpTo(o, o.Rests[0])):]
	if !ok || !reflect.DeepEqual(first, last) || slices.ContainsFunc(later, func(s *step.Step) bool { return s.Acts() && s.Verb != step.Patch }) {
		return nil
	}
	since := o.History[o.Rests[0].Changes:]
	renewed := rules.sift(History, slices.DeleteFunc(o.Rests[0].State.Changes(o.End.State), func(d state.Difference) bool {
		byUser := func(c *trace.Change) bool { return c.Object == d.Object && c.By.Role == trace.ByUser }
		return !d.Secret() || d.Was == nil || d.Is == nil || slices.ContainsFunc(since, byUser) || !slices.ContainsFunc(since, func(c *trace.Change) bool {
			return c.Object == d.Object && c.Old != nil && c.New != nil && prompted(c) && !reissues(c, d.Path)
		})
	}))
	if len(renewed) == 0 {
		return nil
	}
	f, d := mostTellingOf(History, o, "before the edit", renewed)
	f.Cause, f.Message = "Secret renewed", fmt.Sprintf("%s of %s is not what it was before the edit, which has been undone", d.Path, d.Object)
	return f
}
