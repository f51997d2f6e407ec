package cause

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/reconsim/reconsim/sim/internal/schedule"
	"github.com/reconsim/reconsim/sim/internal/trace"
)

const builders = `package p
func chained() error {
	return New(mgr).For(&v1.Widget{}, builder.WithPredicates(predicate.LabelChangedPredicate{})).
		Watches(&v1.Pod{}, handler).
		WithEventFilter(predicate.GenerationChangedPredicate{}).
		Complete(r)
}
func stepwise() error {
	b := New(mgr).For(&v1.Widget{})
	b = b.Owns(&v1.Pod{}, builder.WithPredicates(filters...))
	return b.Complete(r)
}
func delegated() error {
	return watches(mgr).Complete(r)
}`

func TestAPredicateIsFoundWhereItIsSet(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "setup.go")
	g.Expect(os.WriteFile(file, []byte(builders), 0o600)).To(Succeed())
	for _, c := range []struct {
		end             int
		kind, predicate string
		want            int
	}{
		{6, "Pod", "GenerationChangedPredicate", 5},
		{6, "Widget", "GenerationChangedPredicate", 5},
		{6, "Widget", "LabelChangedPredicate", 3},
		{6, "Widget", "predicate", 0},
		{11, "Pod", "predicate", 10},
		{11, "Widget", "predicate", 0},
		{14, "Pod", "predicate", 0},
	} {
		g.Expect(optionLine(trace.Frame{File: file, Line: c.end}, c.kind, c.predicate)).To(Equal(c.want), "%+v", c)
	}
}

func TestADroppedReplacementIsTheCauseRatherThanTheLagThatBroughtIt(t *testing.T) {
	widget, pod, pass := trace.Ref{Kind: "Widget", Name: "w"}, trace.Ref{Kind: "Pod", Name: "w"}, &trace.Reconcile{}
	stack, made := []trace.Frame{{File: "widget.go", Line: 1}}, &trace.Change{Object: pod, New: &corev1.Pod{}, By: &trace.Writer{}}
	for replaced, want := range map[bool]string{true: "predicate", false: "stale-read"} {
		cause := Explain(Case{
			Check: "missed-wakeup", Object: pod, Departures: []schedule.Departure{{Type: "watch-expire", At: "an event"}},
			Trace: []*trace.Entry{
				{Kind: trace.Read, Object: widget, Reconcile: pass, Stack: stack, Behind: []*trace.Change{{Object: widget}}},
				{Kind: trace.Request, Verb: "create", Object: pod, Reconcile: pass, Stack: stack, Changes: []*trace.Change{made}},
				{Kind: trace.Filter, Verb: "update", Object: widget, Stack: stack, Replaced: replaced},
			},
			Try: func([]schedule.Departure, trace.Twist) ([]*trace.Entry, bool) { return nil, true },
		}).Cause
		NewWithT(t).Expect(cause).To(HaveField("Kind", want))
	}
}
