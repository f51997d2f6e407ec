package scenarios_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/reconsim/reconsim/internal/format"
	"github.com/reconsim/reconsim/internal/input"
	"github.com/reconsim/reconsim/internal/shape"
	"github.com/reconsim/reconsim/scenarios/internal/catalog"
	"github.com/reconsim/reconsim/scenarios/internal/expression"
)

// FuzzScenario requires that any text gives scenarios or settings, or an error that names the file.
// Their objects and expressions are then held against the schemas. No file that the text names is read.
func FuzzScenario(f *testing.F) {
	files, _ := filepath.Glob("examples/*.yaml")
	for _, file := range files {
		text, _ := input.ReadFile(file)
		f.Add(text)
	}
	f.Add([]byte(steps(applyWeb + ", " + assertCEL("cel.bind(a, cluster.list('Pod'), a.all(p, p.?status.orValue({})['phase'] != 'Failed'))"))))
	f.Add([]byte(`{version: 1, samples: a, env: {A: b}, faults: [all], invariants: [{each: {kind: Pod}, cel: has(self.spec)}],
fakes: [{host: a, answers: [{status: 201}]}, {pods: {a: b}, handler: {file: a, func: A}}]}`))
	kinds := catalog.New()
	crds, err := input.Objects("../fixtures/apis/crds")
	if err != nil {
		f.Fatal(err)
	}
	for _, crd := range crds {
		kinds.Learn(crd.Unstructured)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		named := func(err error) bool {
			if err != nil && !strings.HasPrefix(err.Error(), "fuzzed") {
				t.Errorf("the error names no file: %v", err)
			}
			return err == nil
		}
		documents, err := input.Parse(input.Place{File: "fuzzed", Line: 1}, text)
		if !named(err) {
			return
		}
		scenarios, err := format.Decode("fuzzed", documents)
		named(err)
		if settings, err := format.DecodeSettings("fuzzed", documents); named(err) {
			scenarios = append(scenarios, settings.Scenario())
		}
		for _, s := range scenarios {
			holdAgainst(kinds, s.Spec)
		}
	})
}

// holdAgainst may refuse anything, but must not panic.
func holdAgainst(kinds *catalog.Catalog, spec format.Spec) {
	compile := func(condition format.Condition) {
		var each *expression.Selector
		if condition.Each != nil {
			kind, _ := kinds.Named(condition.Each.Kind.Value)
			each = &expression.Selector{Kind: kind}
		}
		if condition.CEL != nil {
			_, _ = expression.Compile(condition.CEL.Value, each, kinds)
		}
	}
	check := func(source *format.Source) {
		for i := 0; source != nil && source.Resource != nil && i < len(source.Resource.Objects); i++ {
			_ = kinds.Shapes.Check(source.Resource.Objects[i].Unstructured, shape.Use{Matched: true})
		}
	}
	for _, rule := range spec.Invariants {
		compile(rule.Condition)
	}
	for _, step := range spec.Steps {
		check(step.Apply)
		check(step.Error)
		if step.Assert != nil {
			check(&step.Assert.Source)
			compile(step.Assert.Condition)
		}
	}
}
