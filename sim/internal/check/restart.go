package check

import (
	"fmt"
	"slices"

	"github.com/reconsim/reconsim/sim/internal/state"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

// Restart fails when a restart with nothing changed makes new Secret data, rolls Pods or deletes
// something, or when the operator cannot start again. If an upgrade does such harm, that is a question.
const Restart Name = "restart"

var restart = &Check{Name: Restart, OptIn: true, Judge: harmfulUpgrade, Probes: []ProbeKind{RestartProbe}, Probed: func(v *View, p *Probe) *Failure {
	for _, l := range v.Rest.CrashLoops() {
		if l.Err != nil {
			f := crashLoop(l)
			f.Check, f.Message = Restart, "after a restart with nothing changed, "+f.Message
			return f
		}
	}
	for _, c := range p.Changes {
		if !prompted(c) {
			continue
		}
		harm, differences := harmOf(c)
		differences = v.Rules.sift(Restart, slices.DeleteFunc(differences, v.Rest.Heartbeats().Cover))
		if len(differences) > 0 {
			return &Failure{
				Check: Restart, Cause: c.Object.Kind, Object: c.Object, Field: differences[0].Path, Diff: state.RenderSides("expected, as before the restart", "found after it", differences), Version: c.Version,
				Message: fmt.Sprintf("with nothing changed, a restart made %s %s", c.By.Name, harm),
				// What the operator keeps for itself, or what a timer would have done later, may be meant.
				Question: v.Outcome.FarTimer || state.OwnerOf(c.Latest()) == nil && v.Ledger.Get(c.Object).Creator != trace.ByOperator,
			}
		}
	}
	return nil
}}

// harmfulUpgrade looks at what a new release does to a cluster at rest, until the user changes something.
func harmfulUpgrade(o *Outcome, lab Lab) []*Failure {
	if !slices.ContainsFunc(o.Plan.Steps, func(s *step.Step) bool { return s.Verb == step.Inherit || s.Verb == step.Upgrade }) {
		return nil
	}
	o = faultless(o, lab)
	atRest, upgraded := true, false
	for _, e := range o.Trace {
		switch s := e.Step; {
		case e.Kind == trace.Note && e.Actor == "probe":
			return nil
		case s == nil:
		case s.Settles():
			atRest = true
		case s.Verb == step.Inherit || s.Verb == step.Upgrade:
			upgraded = atRest
			continue
		case len(e.Changes) > 0 && e.Changes[0].Object.Kind != "CustomResourceDefinition":
			atRest, upgraded = false, false
		}
		for _, c := range e.Changes {
			harm, differences := harmOf(c)
			if differences = lab.Rules().sift(Restart, slices.DeleteFunc(differences, o.Heartbeats.Cover)); upgraded && prompted(c) && len(differences) > 0 {
				return []*Failure{{
					Check: Restart, Cause: "upgrade " + c.Object.Kind, Object: c.Object, Field: differences[0].Path, Run: o, Version: c.Version, Question: true, Compared: true,
					Message: fmt.Sprintf("with nothing else changed, the upgrade made %s %s", c.By.Name, harm), Diff: state.RenderSides("before the upgrade", "after it", differences),
				}}
			}
		}
	}
	return nil
}

// harmOf says what a change does that users feel, if anything.
func harmOf(c *trace.Change) (string, []state.Difference) {
	if startsDeletion(c) {
		return "delete " + c.Object.String(), []state.Difference{{Object: c.Object, Was: 1}}
	}
	if c.New == nil || c.Old == nil && c.Object.Kind != "Secret" {
		return "", nil
	}
	within := func(fields ...string) []state.Difference {
		return slices.DeleteFunc(state.Changed(c), func(d state.Difference) bool {
			return !slices.ContainsFunc(fields, func(field string) bool { return state.Within(d.Path, field) })
		})
	}
	switch c.Object.Group + "/" + c.Object.Kind {
	case "/Secret":
		return "write new data into " + c.Object.String(), within("data")
	case "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet":
		return "roll the Pods of " + c.Object.String(), within("spec.template")
	default:
		return "", nil
	}
}
