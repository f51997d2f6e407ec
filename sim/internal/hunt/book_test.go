package hunt

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/hunt/workload"
)

func TestFailuresWithOneCauseAreToldOnce(t *testing.T) {
	finding := func(name, cause string, line int) sighting {
		told := &reports.Finding{Key: name, Count: 1, Cause: &reports.Cause{Text: cause, Sources: []reports.Source{{File: "app.go", Line: line}}}}
		return sighting{Case: instance{Names: []string{name}}, Told: told}
	}
	question := func(name, cause, kind string) sighting {
		s := finding(name, cause, 1)
		s.Group, s.Rule = name, check.Ignore{Check: "history", Kind: kind}
		return s
	}
	for name, test := range map[string]struct {
		sightings []sighting
		want      []string
	}{
		"findings":                    {[]sighting{finding("a", "reconcile 1", 1), finding("b", "reconcile 2", 1), {Case: instance{Names: []string{"b"}}}}, []string{"a"}},
		"findings on other lines":     {[]sighting{finding("a", "dropped", 1), finding("b", "dropped", 2)}, []string{"a", "b"}},
		"findings in one helper":      {[]sighting{finding("a", "a Pod", 1), finding("b", "a Job", 1)}, []string{"a", "b"}},
		"a question before a finding": {[]sighting{question("a", "dropped", "Pod"), finding("b", "dropped", 1)}, []string{"b"}},
		"a question after a finding":  {[]sighting{finding("a", "dropped", 1), question("b", "dropped", "Pod")}, []string{"a"}},
		"questions of one rule":       {[]sighting{question("a", "dropped", "Pod"), question("b", "dropped", "Pod")}, []string{"a"}},
		"questions of two rules":      {[]sighting{question("a", "dropped", "Pod"), question("b", "dropped", "Job")}, []string{"a", "b"}},
	} {
		var b book
		for _, s := range test.sightings {
			b.enter(s)
		}
		var told []string
		for _, f := range append(b.findings, b.listQuestions(workload.Scenario{})...) {
			told = append(told, f.Key)
		}
		NewWithT(t).Expect(told).To(Equal(test.want), name)
	}
}

func TestSharedPath(t *testing.T) {
	for _, test := range [][3]string{
		{"spec.template.spec.volumes", "spec.template.metadata", "spec.template"},
		{"metadata.labels.app.kubernetes.io/name", "metadata.labels.app.kubernetes.io/version", "metadata.labels"},
		{"metadata.labels.app.kubernetes.io/name", "metadata.labels.app.kubernetes.io/name", "metadata.labels.app.kubernetes.io/name"},
		{"data.app.conf", "data.app.env", "data"},
		{"metadata.name", "spec", ""},
	} {
		if got := sharedPath(test[0], test[1]); got != test[2] {
			t.Errorf("%s and %s: got %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func TestAQuestionIsNotListedAsLikeItself(t *testing.T) {
	for other, want := range map[string]string{"spec.image": "told; 1 more like it", "spec.port": "told; 1 more like it: spec.port"} {
		b := book{questions: []*question{{Finding: reports.Finding{Message: "told"}, cases: []instance{{Subject: "spec.image"}, {Subject: other}}}}}
		NewWithT(t).Expect(b.listQuestions(workload.Scenario{})).To(ConsistOf(HaveField("Message", want)))
	}
}
