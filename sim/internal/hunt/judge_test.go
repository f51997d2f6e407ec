package hunt

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/engine"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/step"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

func TestWhatTheHuntBroughtAboutIsOnlyAskedAbout(t *testing.T) {
	install, edit := workload.Workload{Sort: workload.Lifecycle}, workload.Workload{Sort: workload.Edit}
	partial := (&workload.Given{Samples: []*unstructured.Unstructured{{}}}).PartialInstall()
	for name, test := range map[string]struct {
		trial trial
		check check.Name
		kind  string
		want  verdict
	}{
		"errors with all samples":         {trial{Workload: install, Given: true}, check.ErrorLoop, "", found},
		"errors without some":             {trial{Workload: partial}, check.ErrorLoop, "", asked},
		"a panic without some":            {trial{Workload: partial}, check.Panic, "", found},
		"a panic at the user's own child": {trial{Workload: workload.Workload{Sort: workload.TakenName}}, check.Panic, "", asked},
		"errors in a suspended sample":    {trial{Workload: edit, Fresh: true, Change: &change{Field: "spec.suspend"}}, check.ErrorLoop, "", asked},
		"errors with another value":       {trial{Workload: edit, Fresh: true, Change: &change{Field: "spec.tls"}}, check.ErrorLoop, "", fair},
		"a denial after an edit":          {trial{Workload: edit, Change: &change{}}, check.Forbidden, "ConfigMap", found},
		"a denial of the hunt's own kind": {trial{Workload: edit, Change: &change{Embeds: true}}, check.Forbidden, "ConfigMap", asked},
		"a denial of another kind":        {trial{Workload: edit, Change: &change{Embeds: true}}, check.Forbidden, "Secret", found},
	} {
		if got := verdictOf(test.trial, &check.Failure{Check: test.check, Object: trace.Ref{Kind: test.kind}, Run: &check.Outcome{}}); got != test.want {
			t.Errorf("%s: got verdict %d, want %d", name, got, test.want)
		}
	}
}

func TestASampleThatPosesAsAChildIsOnlyAskedAbout(t *testing.T) {
	child := &unstructured.Unstructured{}
	child.SetOwnerReferences([]metav1.OwnerReference{{Kind: "Shop", Name: "shop"}})
	made := &trace.Change{Object: trace.Ref{Kind: "Till", Name: "shop-1"}, New: child, By: &trace.Writer{Role: trace.ByOperator}}
	for _, c := range []struct {
		named, about string
		check        check.Name
		want         verdict
	}{
		{"shop", "Till", check.MissedWakeup, asked},
		{"other", "Till", check.MissedWakeup, found},
		{"shop", "Secret", check.MissedWakeup, found},
		{"shop", "Till", check.StuckDeletion, found},
	} {
		sample := &unstructured.Unstructured{Object: map[string]any{"kind": "Till", "spec": map[string]any{"shopName": c.named}}}
		run := &check.Outcome{History: []*trace.Change{made}}
		run.Plan.Steps = []*step.Step{{Verb: step.Apply, Object: sample}}
		f := &check.Failure{Check: c.check, Object: trace.Ref{Kind: c.about}, Run: run}
		if got := verdictOf(trial{Workload: workload.Workload{Sort: workload.Lifecycle}}, f); got != c.want {
			t.Errorf("%+v: got verdict %d", c, got)
		}
	}
}

func TestADeletionMayWaitForWhatUsesAChild(t *testing.T) {
	user := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"configMap": "trust"}}}
	r := &runner{given: &workload.Given{Needs: []*unstructured.Unstructured{user}}}
	for child, want := range map[string]bool{"trust": true, "other": false} {
		made := &trace.Change{Object: trace.Ref{Kind: "ConfigMap", Name: child}, By: &trace.Writer{Role: trace.ByOperator}}
		if got := r.isStillNeeded(&check.Failure{Check: check.StuckDeletion, Run: &check.Outcome{History: []*trace.Change{made}}}); got != want {
			t.Errorf("with the child %s: got %t", child, got)
		}
	}
}

func TestTheRuleForAnErrorNamesTheKindOfTheFailingSample(t *testing.T) {
	var samples []*unstructured.Unstructured
	for i, name := range []string{"shop", "till", "shelf"} {
		samples = append(samples, &unstructured.Unstructured{})
		samples[i].SetKind(strings.ToUpper(name))
		samples[i].SetName(name)
	}
	r := &runner{given: &workload.Given{Samples: samples}}
	f := &check.Failure{Check: check.ErrorLoop, Message: "tills: the reconcile of default/till goes on failing with no fault left: no shelf"}
	if rule := r.ruleFor(trial{Workload: r.given.Install()}, f); rule.Kind != "TILL" {
		t.Errorf("the rule is %#v", rule)
	}
}

func TestARecoveryAndAPlainEditAreToldApart(t *testing.T) {
	f := &check.Failure{Check: check.History, Cause: "App status", Field: "status.phase", Question: true, Run: &check.Outcome{}}
	if key := keyOf(trial{Workload: workload.Workload{Sort: workload.Edit}}, f); key == keyOf(trial{Workload: workload.Workload{Sort: workload.Recovery}}, f) {
		t.Errorf("both have the key %q", key)
	}
	recovery := workload.Workload{Sort: workload.Recovery}
	if key := keyOf(trial{Workload: recovery, Change: &change{}}, f); key == keyOf(trial{Workload: recovery, Change: &change{FailsJobs: true}}, f) {
		t.Errorf("with and without a failed Job, the key is %q", key)
	}
}

func TestARefusedParentIsNotTheOperatorsFault(t *testing.T) {
	if got := whyBarred(&check.Outcome{Err: &engine.StepError{}}); !strings.HasPrefix(got, "the CRD or a webhook refuses") {
		t.Errorf("got %q", got)
	}
}

func TestALeadInNeedsTheActThatItNames(t *testing.T) {
	steps := []*step.Step{{Verb: step.Apply}, {Verb: step.Settle, Index: 1}, {Verb: step.Apply, Index: 2}, {Verb: step.Settle, Index: 3}}
	f := &check.Failure{Run: &check.Outcome{Plan: plan.Plan{Steps: steps}, Step: steps[3]}}
	for kept, want := range map[int]bool{0: false, 2: true} {
		told := &reports.Finding{Replay: &reports.Replay{Steps: []reports.ReplayStep{{Index: kept}, {Index: 3}}}}
		if got := keepsItsActs(f, told); got != want {
			t.Errorf("with step %d kept: got %t", kept, got)
		}
	}
}

func TestADeletionForWantOfANewObjectIsOnlyAsked(t *testing.T) {
	service := trace.Ref{Kind: "Service", Name: "wiki"}
	event := &trace.Entry{Kind: trace.Event, Object: service, Version: 1}
	deletion := &trace.Entry{Kind: trace.Request, Changes: []*trace.Change{{Version: 2, By: &trace.Writer{}}}}
	for name, test := range map[string]struct {
		ordinal int
		entries []*trace.Entry
		want    verdict
	}{
		"before its event":               {1, []*trace.Entry{deletion, event}, asked},
		"after its event":                {1, []*trace.Entry{event, deletion}, found},
		"of a kind that none watches":    {1, []*trace.Entry{deletion}, found},
		"that has an earlier one's name": {2, []*trace.Entry{deletion, event}, found},
	} {
		made := &trace.Change{Object: service, Version: 1, Ordinal: test.ordinal, By: &trace.Writer{Role: trace.ByUser}}
		f := &check.Failure{Check: check.WrongDelete, Version: 2, Run: &check.Outcome{Trace: test.entries, History: []*trace.Change{made}}}
		if got := verdictOf(trial{Workload: workload.Workload{Sort: workload.Lifecycle}}, f); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
