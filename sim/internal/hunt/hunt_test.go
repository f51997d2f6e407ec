package hunt_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestHunt(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "hunt")
}

var shop = app(map[string]any{"image": "app:1"})

// config has no faults, so that a small budget reaches the workloads.
func (h habit) config(runs int) sim.Config {
	return sim.Config{CRDs: []string{"testdata"}, Operators: []sim.Operator{h.operator()}, Seed: 1, Runs: runs, FailFast: true, Faults: sim.NoFaults()}
}

func hunt(config sim.Config, samples ...client.Object) *reports.Report {
	GinkgoHelper()
	report, err := sim.Hunt(context.Background(), config, samples...)
	Expect(err).NotTo(HaveOccurred())
	GinkgoWriter.Println(report)
	return report
}

func about(check, text string) OmegaMatcher {
	return And(HaveField("Check", check), HaveField("Message", ContainSubstring(text)))
}

var _ = Describe("A hunt", func() {
	It("has nothing to say of a correct operator, and says what it covered", func() {
		config := plain.config(150)
		config.Faults = sim.AllFaults().Without("tamper")
		report := hunt(config, shop)
		Expect(report.Verdict).To(Equal(reports.Passed))
		Expect(report.Questions).To(BeEmpty())
		Expect(report.Runs).To(Equal(150))
		Expect(report.Explored.Covered).To(ContainElement(reports.Coverage{Name: "fields", Tried: 3, Total: 3}))
	})

	It("finds a removed field that stays, with a replay file and a scenario", func() {
		config := mergesSelector.config(60)
		config.ReportDir = GinkgoT().TempDir()
		findings := hunt(config, shop).Findings
		Expect(findings).To(ConsistOf(about("history", `nodeSelector.kubernetes.io/os of ReplicationController shop is "linux", but unset in a fresh install`)))
		Expect(findings[0].Workload).To(And(ContainSubstring("enableChecks: [history]"), ContainSubstring("spec: {nodeSelector: null}")))

		config.ReplayFile, config.ReportDir = findings[0].ReplayFile, ""
		Expect(hunt(config, shop).Findings).To(ConsistOf(HaveField("Message", findings[0].Message)))
	})

	It("says what a small budget left out", func() {
		Expect(hunt(plain.config(8), shop).Explored.Covered).To(ContainElement(And(HaveField("Name", "fields"), HaveField("LeftOut", ContainElement("App spec.secretName")))))
	})

	It("is inconclusive if a sample names an object that nothing makes", func() {
		report := hunt(plain.config(8), app(map[string]any{"image": "app:1", "secretName": "login"}))
		Expect(report.Verdict).To(Equal(reports.Inconclusive))
		Expect(report.String()).To(ContainSubstring("a sample names the secrets login, which nothing makes"))
	})

	It("blames the operator for a missing object only if that is named after a sample", func() {
		report := hunt(needsSettings.config(8), shop)
		Expect(report.Verdict).To(Equal(reports.Inconclusive))
		Expect(report.String()).To(ContainSubstring("the operator needs the ConfigMap platform, which nothing makes"))
		Expect(hunt(forgetsSettings.config(8), shop).Findings).To(ConsistOf(about("error-loop", "shop-settings")))
	})

	It("says how to end a Pod for which the samples may be waiting", func() {
		config, advice := awaitsTask.config(8), ContainElement(ContainSubstring("give it the outcome succeed"))
		Expect(hunt(config, shop).Notes).To(advice)
		config.Pods = []sim.PodBehavior{{Name: "task", Outcome: sim.PodSucceed}}
		Expect(hunt(config, shop).Notes).NotTo(advice)
	})

	It("says when nothing works on the samples", func() {
		config, note := plain.config(4), ContainElement(MatchRegexp("^The operator did nothing .* No controller reconciled them"))
		Expect(hunt(config, shop).Notes).NotTo(note)
		config.Operators = []sim.Operator{sim.Manager("idle", func(ctrl.Manager) error { return nil })}
		Expect(hunt(config, shop).Notes).To(note)
	})

	It("finds an operator that cannot start a second time", func() {
		config := plain.config(4)
		config.Operators = append(config.Operators, creatingAtStart(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "defaults"}}, func(err error) error { return err }))
		Expect(hunt(config, shop).Findings).To(ConsistOf(about("restart", `exits each time that it is started: configmaps "defaults" already exists`)))
	})

	It("only asks about a deleted sample that the operator makes whenever it starts", func() {
		config := plain.config(12)
		config.Operators = append(config.Operators, creatingAtStart(shop, client.IgnoreAlreadyExists))
		report := hunt(config, shop)
		Expect(report.Findings).To(BeEmpty())
		Expect(report.Questions).To(ContainElement(about("missed-wakeup", "created App shop")))
	})

	It("goes on without a sample that fails as it is", func() {
		picky := app(map[string]any{"image": "app:1", "nodeSelector": map[string]any{"kubernetes.io/os": "linux"}})
		picky.SetName("picky")
		config := refusesSelectors.config(30)
		config.FailFast = false
		report := hunt(config, shop, picky)
		Expect(report.Findings).To(ConsistOf(about("error-loop", "default/picky")))
		Expect(report.Notes).To(ContainElement("The hunt went on without the samples that fail as they are: App picky."))
	})

	It("goes on with a sample that only a failing one names", func() {
		config := refusesSelectors.config(30)
		config.FailFast = false
		picky := app(map[string]any{"image": "shop", "nodeSelector": map[string]any{"kubernetes.io/os": "linux"}})
		picky.SetName("picky")
		Expect(hunt(config, shop, picky).Notes).To(ContainElement("The hunt went on without the samples that fail as they are: App picky."))
	})

	It("only asks about a sample that fails while another is held back", func() {
		primary := app(map[string]any{"image": "app:1"})
		primary.SetName("primary")
		report := hunt(needsPrimary.config(40), primary, shop)
		Expect(report.Findings).To(BeEmpty())
		Expect(report.Questions).To(ContainElement(about("error-loop", "after making App primary last")))
	})

	DescribeTable("goes on after a failure that lets the operator work", func(h habit, check string) {
		config := h.config(60)
		config.FailFast = false
		report := hunt(config, shop)
		Expect(report.Findings).To(ConsistOf(HaveField("Check", check)))
		Expect(report.Explored.Covered).To(ContainElement(reports.Coverage{Name: "fields", Tried: 3, Total: 3}))
	},
		Entry(nil, editsCache, "cache-mutation"),
		Entry(nil, stampsChild, "hot-loop"),
	)

	It("keeps the values of Secrets out of its reports", func() {
		config := givesUpOnSecret.config(60)
		config.ReportDir = GinkgoT().TempDir()
		secret := app(nil)
		secret.Object = map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "login"}, "stringData": map[string]any{"password": "hunter2"}}
		Expect(hunt(config, secret, app(map[string]any{"image": "app:1", "secretName": "login"})).Findings).To(ConsistOf(HaveField("Workload", ContainSubstring("stand-in-1"))))
		Expect(os.ReadFile(filepath.Join(config.ReportDir, "report.json"))).NotTo(ContainSubstring("hunter2"))
	})

	DescribeTable("refuses", func(want string, samples ...client.Object) {
		_, err := sim.Hunt(context.Background(), plain.config(5), samples...)
		Expect(err).To(MatchError(ContainSubstring(want)))
	},
		Entry("no sample", "a hunt needs a sample"),
		Entry("only a Namespace", "only Namespaces", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}}),
		Entry("a sample that its schema does not allow", "spec.image: Required value", app(map[string]any{})),
	)
})

var _ = It("The check history fails a test that names it", func() {
	config := mergesSelector.config(1)
	steps := []sim.Step{
		sim.Apply(shop), sim.Settle(), sim.Patch(shop, `{"spec":{"nodeSelector":{"disk":"ssd"}}}`), sim.Settle(), sim.Patch(shop, `{"spec":{"nodeSelector":null}}`),
	}
	Expect(sim.Explore(context.Background(), config, steps...)).To(HaveField("Verdict", reports.Passed))
	config.EnableChecks = []string{"history"}
	Expect(sim.Explore(context.Background(), config, steps...)).To(HaveField("Findings", ConsistOf(about("history", `is "ssd", but unset`))))
})
