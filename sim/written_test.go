package sim_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func handWritten(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	obj := new(unstructured.Unstructured)
	if err := yaml.Unmarshal([]byte("{"+fields+"}"), obj); err != nil {
		t.Fatal(err)
	}
	return obj
}

func secretOf(value string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "login"}, StringData: map[string]string{"password": value}}
}

func TestWrittenMistakesAreShortErrorsWithNoSecret(t *testing.T) {
	const webApp = "apiVersion: example.com/v1, kind: WebApp, metadata: {name: a}"
	leak := sim.Do("log in", func(ctx context.Context, c client.Client) error {
		_ = c.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "token", Namespace: "default"}, StringData: map[string]string{"a": "hunter3"}})
		return fmt.Errorf("hunter2 and hunter3 are wrong\x1b[2J%s", strings.Repeat("!", 1<<20))
	})
	wide := secretOf("hunter2")
	for i := range 20_000 {
		wide.Finalizers = append(wide.Finalizers, fmt.Sprint("not a name ", i))
	}
	for want, step := range map[string]sim.Step{
		`Invalid value: "not a name 0"`:                                       sim.Apply(wide),
		`status: unknown field "readyReplica"; did you mean "readyReplicas"?`: sim.Error(handWritten(t, webApp+", status: {readyReplica: 2}")),
		"did you mean Deployment in apps/v1?":                                 sim.Error(handWritten(t, "apiVersion: v1, kind: Deployment")),
		"did you mean WebApp in example.com/v1?":                              sim.Delete(handWritten(t, strings.Replace(webApp, "WebApp", "Webapp", 1))),
		`(apply Secret a\nPASSED)`:                                            sim.Apply(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "a\nPASSED"}}),
		`spec: unknown field "replica"`:                                       sim.Patch(handWritten(t, webApp), `{"spec": {"replica": 2}}`),
		"stringData.pin: it must be text":                                     sim.Apply(handWritten(t, "apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: 7351}")),
		`(redacted) and (redacted) are wrong\x1b[2J`:                          leak,
	} {
		dir := t.TempDir()
		g := gomega.NewWithT(t)
		g.Expect((&reports.Report{Verdict: reports.Passed}).WriteDir(dir)).To(gomega.Succeed())
		_, err := sim.Explore(t.Context(), sim.Config{CRDs: []string{apis.CRDs()}, Runs: 1, ReportDir: dir}, sim.Apply(secretOf("hunter2")), step)
		g.Expect(err).To(gomega.MatchError(gomega.And(gomega.ContainSubstring(want), gomega.Not(gomega.MatchRegexp("7351|hunter|!{999}")))))
		g.Expect(os.ReadDir(dir)).To(gomega.BeEmpty())
	}
}

func TestWrittenSelectorsThatMatchNothingAreWarnings(t *testing.T) {
	const set = "apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}"
	config := sim.Config{Runs: 2, Seed: 1, Pods: []sim.PodBehavior{
		{Image: "nginx", Outcome: sim.PodCrash}, {Image: "nginx:*", Outcome: sim.PodReady}, {Name: "db-0", Outcome: sim.PodCrash},
	}}
	shop := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	steps := []sim.Step{
		sim.Apply(handWritten(t, set+", spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: 'nginx:1'}]}}}")),
		sim.Error(&appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: "db"}}),
		sim.Error(handWritten(t, "apiVersion: v1, kind: Pod, status: {conditions: [{type: Ready, status: 'True'}]}")),
		sim.Error(handWritten(t, "apiVersion: v1, kind: Pod, status: {conditions: [{type: Ready, status: 'False'}]}")),
		sim.Delete(handWritten(t, set)), sim.Settle(), sim.Delete(handWritten(t, set)), sim.Delete(secretOf("")),
		sim.Apply(shop), sim.Delete(shop), sim.Error(handWritten(t, "apiVersion: v1, kind: Pod, metadata: {namespace: shop}")),
		sim.Error(handWritten(t, "apiVersion: v1, kind: Pod, metadata: {namespace: shpo}")),
	}
	warning := func(words string) any { return gomega.HaveField("Message", gomega.ContainSubstring(words)) }
	g := gomega.NewWithT(t)
	g.Expect(sim.Explore(t.Context(), config, steps...)).To(gomega.And(gomega.HaveField("Verdict", reports.Passed), gomega.HaveField("Warnings", gomega.ConsistOf(
		warning(`rule 1 for Pods (image "nginx") decided no Pod`), warning("rule 3 for Pods"), warning("step 8 (delete Secret login): in no run"),
		warning(`there has never been a namespace "shpo"`),
		warning("is not the zero that its Go type writes"), warning("step 3 (error Pod): it passed only because status.conditions has more items"),
	))))
	config.Ignore, config.Runs = []sim.Ignore{{Check: "unmatched"}}, 1
	g.Expect(sim.Explore(t.Context(), config, steps...)).To(gomega.HaveField("Warnings", gomega.BeEmpty()))
}

func TestHuntsAndGeneratorsAreHeldToTheSameRules(t *testing.T) {
	const pod = "apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: 'nginx:1'}]}"
	config := sim.Config{Runs: 1, Seed: 1, Pods: []sim.PodBehavior{{Image: "ngnix:*", Outcome: sim.PodCrash}, {Image: "nginx:*", Outcome: sim.PodReady}}}
	for name, explore := range map[string]func(client.Object) (*reports.Report, error){
		"hunt": func(obj client.Object) (*reports.Report, error) { return sim.Hunt(t.Context(), config, obj) },
		"generator": func(obj client.Object) (*reports.Report, error) {
			return sim.ExploreGenerated(t.Context(), config, rapid.Just([]sim.Step{sim.Apply(obj)}))
		},
	} {
		g := gomega.NewWithT(t)
		g.Expect(explore(handWritten(t, pod+", status: {phase: Failed}"))).To(gomega.And(
			gomega.HaveField("Warnings", gomega.ConsistOf(gomega.HaveField("Message", gomega.HavePrefix(`rule 1 for Pods (image "ngnix:*") decided no Pod`)))),
			gomega.HaveField("Notes", gomega.ContainElement(gomega.ContainSubstring("its status is not applied")))), name)
		g.Expect(explore(handWritten(t, "apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {pin: 7351}"))).Error().To(
			gomega.MatchError(gomega.HaveSuffix("stringData.pin: it must be text, not a whole number; quote it")), name)
	}
}

func TestWrittenStepsGiveAReplayItsSecretsAndSayWhatHasChanged(t *testing.T) {
	g, dir := gomega.NewWithT(t), t.TempDir()
	absent := func(name string) sim.Step {
		return sim.Error(handWritten(t, "apiVersion: v1, kind: Secret, metadata: {name: "+name+"}"))
	}
	apply := sim.Apply(secretOf("hunter2")).From("a.go:1")
	report, err := sim.Explore(t.Context(), sim.Config{Runs: 1, ReportDir: dir}, apply, absent("login").From("a.go:2"))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	config := sim.Config{ReplayFile: report.Findings[0].ReplayFile}
	g.Expect(os.ReadFile(filepath.Clean(config.ReplayFile))).To(gomega.And(gomega.ContainSubstring(`"login"`), gomega.Not(gomega.MatchRegexp("hunter2|aHVudGVy"))))

	g.Expect(sim.Explore(t.Context(), config, apply, absent("login").From("a.go:2"))).To(gomega.And(
		gomega.HaveField("Notes", gomega.BeEmpty()), gomega.HaveField("Findings", gomega.ConsistOf(gomega.HaveField("Message", gomega.HavePrefix("a.go:2"))))))
	g.Expect(sim.Explore(t.Context(), config, apply, absent("other").From("a.go:2"))).To(gomega.And(
		gomega.HaveField("Notes", gomega.ConsistOf(gomega.HavePrefix("step 2 (error Secret login) has been changed or moved"))),
		gomega.HaveField("Findings", gomega.ConsistOf(gomega.HaveField("Message", gomega.HavePrefix("step 2"))))))
	g.Expect(sim.Explore(t.Context(), config)).Error().To(gomega.MatchError(gomega.ContainSubstring("the file holds no Secret's values")))
}
