package cause

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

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
