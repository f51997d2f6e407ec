package sim

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/internal/plain"
	"github.com/reconsim/reconsim/internal/shape"
	"github.com/reconsim/reconsim/internal/unmatched"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/campaign"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/selectors"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/story"
	"github.com/reconsim/reconsim/sim/internal/trace"
	"github.com/reconsim/reconsim/sim/internal/world"
)

// fit is prepare for steps that the user wrote or generated, which it also holds against the schemas
// of the cluster's kinds. It returns notes on what has no effect.
func fit(setup *engine.Setup, steps ...Step) (prepared []*step.Step, notes []string, err error) {
	if prepared, err = prepare(setup, steps...); err != nil {
		return nil, nil, plain.Error(err)
	}
	var kinds shape.Kinds
	for object := range setup.Definitions.Objects() {
		kinds.Learn(object)
	}
	notes, err = step.Fit(prepared, &kinds)
	return prepared, slices.Concat(notes, idleRules(setup.Rules, &kinds), idleSteps(setup, prepared)), plain.Error(err)
}

// idleSteps returns a note for each step that is meant for an optional controller which does not run.
func idleSteps(setup *engine.Setup, steps []*step.Step) (notes []string) {
	for _, s := range steps {
		if s.Verb != step.Apply && s.Verb != step.Patch {
			continue
		}
		if lacked := setup.Builtins.Lacks(s.Object.GetKind(), fmt.Sprint(s.Object.GetAnnotations(), s.Patch)); lacked != "" {
			notes = append(notes, fmt.Sprintf("%s does nothing unless you enable the built-in controller %q", s.Title(), lacked))
		}
	}
	return notes
}

// idleOperators returns a note if a campaign has passed with custom objects that no manager worked on.
// It leaves alone a report with another note, which may be that a controller's reconciles were not seen.
func idleOperators(report *reports.Report, setup *engine.Setup, steps []*step.Step) []string {
	idle := report.Verdict == reports.Passed && report.Runs > 0 && len(report.Explored.Controllers) == 0 && len(report.Notes) == 0
	if !idle || !slices.ContainsFunc(setup.Operators, func(o world.Operator) bool { return o.Run == nil }) ||
		!slices.ContainsFunc(steps, func(s *step.Step) bool { return s.Verb == step.Apply && isCustom(setup, s.Object) }) {
		return nil
	}
	return []string{"No operator reconciled or wrote anything in any run. Check that it watches the kinds and the namespaces of your objects."}
}

// idleRules returns a note for each ignore rule that names a kind or a field which the cluster lacks.
// It is no error, since such a rule hides nothing.
func idleRules(rules check.Rules, kinds *shape.Kinds) (notes []string) {
	for _, rule := range rules {
		if rule.Kind == "" {
			continue
		}
		if !strings.Contains(rule.Field, ".") {
			rule.Field = "" // Some checks have a word of their own for it.
		}
		if err := kinds.CheckPath(rule.Kind, rule.Field); err != nil {
			notes = append(notes, fmt.Sprintf("the rule that ignores %s may hold nothing back: %v", strings.TrimSpace(rule.Kind+" "+rule.Field), err))
		}
	}
	return notes
}

// fitWritten is fit for the steps of a test or a scenario, which will be there when its replay files are run.
func fitWritten(options *campaign.Options, steps []Step) ([]*step.Step, []string, error) {
	prepared, notes, err := fit(options.Setup, steps...)
	step.Withhold(prepared)
	if options.Replay != nil {
		notes = step.Outdated(options.Replay, prepared)
	}
	return prepared, notes, err
}

// followPods is for a campaign whose steps are generated. It returns a context in which that campaign
// warns of each of the user's rules that decided no Pod. Those are the last of the setup's.
func followPods(ctx context.Context, options *campaign.Options, rules int) context.Context {
	if options.Replay != nil || options.Setup.Rules.Cover(check.Unmatched, trace.Ref{}, "") {
		return ctx
	}
	pods := options.Setup.Builtins.Pods
	tally, warnOfOthers := selectors.Follow(pods[len(pods)-rules:]), unmatched.WarnerOf(ctx)
	return unmatched.WithWarner(ctx, func(report *reports.Report) {
		tally.Warn(report)
		warnOfOthers(report)
	})
}

// presentable gives an error the redaction and the escaping that a report has, and keeps it to a few lines.
func presentable(err error, steps []*step.Step) error {
	if err == nil {
		return nil
	}
	var secrets []*trace.Change
	for _, s := range steps {
		secret := &corev1.Secret{Data: map[string][]byte{}}
		for i, value := range s.Secrets() {
			secret.Data[fmt.Sprint(i)] = []byte(value)
			secret.Data[fmt.Sprint(i, "decoded")], _ = base64.StdEncoding.DecodeString(value) // if it is not base64, it is all there is
		}
		if len(secret.Data) > 0 {
			secrets = append(secrets, &trace.Change{Object: trace.Ref{Name: s.Object.GetName(), Namespace: s.Object.GetNamespace()}, New: secret})
		}
	}
	said := reports.Finding{Message: err.Error()}
	story.Redact(&said, secrets)
	return plain.Reword(err, said.Message)
}
