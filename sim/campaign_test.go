package sim_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/internal/gotest"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

var childJobs = map[string]func() string{
	"webapp": func() string {
		config := webappConfig()
		config.Seed, config.Runs = 1, 200
		report, err := sim.Explore(context.Background(), config, webappSteps()...)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(report.Verdict, " ", report.Digest, " ", report.Explored.Schedules.Count() > 150, report.Notes)
	},
}

// A recorder is a test that only notes how it was failed.
type recorder struct{ failure string }

func (*recorder) Helper()             {}
func (*recorder) Name() string        { return "TestWidgets" }
func (*recorder) Logf(string, ...any) {}

func (r *recorder) Fatalf(format string, args ...any) { r.failure = fmt.Sprintf(format, args...) }

// givesUp is mirror, but for taking any error as final.
func givesUp(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
	if _, err := mirror(ctx, c, w); err != nil {
		ctrllog.FromContext(ctx).Info("giving up", "value", w.Spec.Value)
	}
	return ctrl.Result{}, nil
}

var _ = Describe("A campaign", func() {
	It("repeats 200 seeds of webapp in other processes, on one processor or two", func() {
		outputs := make([]strings.Builder, 2)
		var children []*exec.Cmd
		for i := range outputs {
			child := exec.Command(os.Args[0])
			child.Env = append(os.Environ(), childVariable+"=webapp", fmt.Sprint("GOMAXPROCS=", i+1))
			child.Stdout, child.Stderr = &outputs[i], &outputs[i]
			Expect(child.Start()).To(Succeed())
			children = append(children, child)
		}
		for _, child := range children {
			Expect(child.Wait()).To(Succeed())
		}
		Expect(outputs[0].String()).To(MatchRegexp(`^passed \w+ true \[\]$`))
		Expect(outputs[1].String()).To(Equal(outputs[0].String()))
	})

	It("gives different seeds different traces", func() {
		digests := map[string]bool{}
		for seed := range uint64(5) {
			config := calmly(mirrorOperator())
			config.Seed = seed + 1
			digests[passes(config, mirrorSteps()...).Digest] = true
		}
		Expect(digests).To(HaveLen(5))
	})

	It("ends with the report so far when its context does", func() {
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		config := configOf(mirrorOperator())
		config.Progress = func(p sim.Progress) {
			if p.Done == 3 {
				cancel()
			}
		}
		Expect(sim.Explore(ctx, config, mirrorSteps()...)).To(And(HaveField("Runs", 3), HaveField("Verdict", reports.Inconclusive)))
	})

	It("is inconclusive if a condition never returns", func() {
		config := configOf()
		config.Converged = func(context.Context, client.Reader) error { select {} }
		Expect(explore(config).Unfinished).To(ConsistOf(HaveField("Message", ContainSubstring("blocks for ever"))))
	})

	It("takes turns with another", func() {
		alone := passes(configOf(mirrorOperator()), mirrorSteps()...).Digest
		digests := make(chan string)
		for range 3 {
			go func() {
				defer GinkgoRecover()
				digests <- passes(configOf(mirrorOperator()), mirrorSteps()...).Digest
			}()
		}
		for range 3 {
			Eventually(digests, time.Minute).Should(Receive(Equal(alone)))
		}
	})

	It("keeps the values of Secrets out of its findings", func() {
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "s", Namespace: "default"}, StringData: map[string]string{"token": "correct-horse"}}
		finding := fails("error-loop", configOf(widgets(func(ctx context.Context, c client.Client, _ *apis.Widget) (ctrl.Result, error) {
			var read corev1.Secret
			err := c.Get(ctx, client.ObjectKeyFromObject(secret), &read)
			ctrllog.FromContext(ctx).Info("logging in", "token", string(read.Data["token"]))
			return ctrl.Result{}, errors.Join(err, fmt.Errorf("%s was refused", read.Data["token"]))
		})), sim.Apply(secret), sim.Apply(widget("w", "a")), sim.Do("keeps the Secret", func(context.Context, client.Client) error { return nil }))
		finding.Replay = nil
		Expect(fmt.Sprintf("%+v", finding)).NotTo(Or(ContainSubstring("correct-horse"), ContainSubstring("Y29ycmVjdC1ob3JzZQ")))
	})
})

var _ = Describe("A finding", Ordered, func() {
	var finding reports.Finding
	var file string
	buggy := searching(widgets(givesUp))
	steps := []sim.Step{sim.Apply(configMap("unrelated")), sim.Apply(widget("w", "a"))}

	BeforeAll(func() {
		finding = fails("missed-wakeup", buggy, steps...)
		file = filepath.Join(GinkgoT().TempDir(), "replay.json")
		Expect(finding.Replay.Write(file)).To(Succeed())
	})

	It("is shrunk to one fault, with the operator's log beside it", func() {
		Expect(finding.Replay.Departures).To(HaveLen(1))
		Expect(finding.Replay.Steps).To(ConsistOf(HaveField("Index", 1)))
		Expect(finding.Story).To(ContainElement(HaveField("Logs", ContainElement(HavePrefix("giving up")))))
		Expect(finding.Repeatable).To(BeTrue())
	})

	It("comes back from its seed", func() {
		config := buggy
		config.Seed, config.Runs = finding.Seed, 1
		Expect(fails("missed-wakeup", config, steps...).Story).To(Equal(finding.Story))
	})

	It("comes back from its replay file, which passes once the bug is fixed", func() {
		config := buggy
		config.ReplayFile = file
		Expect(fails("missed-wakeup", config).Story).To(Equal(finding.Story))
		config.Operators = []sim.Operator{widgets(mirror)}
		passes(config)
	})

	It("says so when its replay file no longer fits", func() {
		config := configOf(widgets(func(context.Context, client.Client, *apis.Widget) (ctrl.Result, error) { return ctrl.Result{}, nil }))
		config.ReplayFile = file
		report := explore(config)
		Expect(report.Verdict).To(Equal(reports.Inconclusive))
		Expect(report.Unfinished[0].Message).To(ContainSubstring("no longer fits"))
	})

	It("is reported once, with a count", func() {
		config := buggy
		config.Runs = 30
		Expect(explore(config, steps...).Findings).To(ContainElement(And(HaveField("Key", finding.Key), HaveField("Count", BeNumerically(">", 1)))))
	})

	It("fails a test, with the line that repeats it", func() {
		var t recorder
		config := buggy
		config.FailFast, config.ReportDir = true, GinkgoT().TempDir()
		sim.Test(&t, config, steps...)
		Expect(t.failure).To(ContainSubstring("RECONSIM_SEED=%d go test -run '^TestWidgets$'", finding.Seed))
		Expect(filepath.Join(config.ReportDir, "report.json")).To(BeARegularFile())
	})
})

var _ = Describe("Steps", func() {
	w := widget("w", "a")

	It("work in an It, where Eventually and Consistently take virtual time", func() {
		sim.Test(GinkgoT(), configOf(mirrorOperator()), sim.Apply(w), sim.Do("watch the child", func(ctx context.Context, c client.Client) error {
			child := func() error { return c.Get(ctx, client.ObjectKeyFromObject(w), &corev1.ConfigMap{}) }
			Eventually(child, time.Minute, time.Second).Should(Succeed())
			Consistently(child, time.Hour, 10*time.Minute).Should(Succeed())
			return nil
		}))
	})

	It("wait for a target that the operator makes, and for one that is terminating", func() {
		foreground := client.PropagationPolicy(metav1.DeletePropagationForeground)
		passes(configOf(mirrorOperator()), sim.Apply(w), sim.Patch(configMap("w"), `{"metadata":{"labels":{"a":"b"}}}`),
			sim.Delete(w, foreground), sim.Apply(w), sim.Delete(configMap("never there")), sim.Assert(configMap("w")))
	})

	broken := func(err error) sim.Config {
		return configOf(sim.Manager("broken", func(ctrl.Manager) error { return err }))
	}
	without := func(edit func(*sim.Config)) sim.Config {
		config := configOf(mirrorOperator())
		edit(&config)
		return config
	}
	noCRDs, noScheme := without(func(c *sim.Config) { c.CRDs = nil }), without(func(c *sim.Config) { c.Scheme = nil })
	nothing := sim.Settle()

	DescribeTable("and the Config give an error that names the cause",
		func(config sim.Config, step sim.Step, cause string) {
			Expect(sim.Explore(context.Background(), config, step)).Error().To(MatchError(ContainSubstring(cause)))
		},
		Entry("a step's kind has no CRD", noCRDs, sim.Apply(w), "CustomResourceDefinition"),
		Entry("a controller's kind has no CRD", noCRDs, nothing, `no matches for kind "Widget"`),
		Entry("a CRD file is missing", without(func(c *sim.Config) { c.CRDs = []string{"nowhere.yaml"} }), nothing, "nowhere.yaml"),
		Entry("the scheme lacks a step's type", noScheme, sim.Apply(w), "the scheme lacks the type *apis.Widget"),
		Entry("the scheme lacks a controller's type", noScheme, nothing, "AddToScheme"),
		Entry("setup fails", broken(errors.New("no flag given")), nothing, "operator broken: setup failed: no flag given"),
		Entry("the cluster refuses a step", configOf(), sim.Apply(configMap("Not A Name")), "step 1 (apply ConfigMap Not A Name): the cluster refuses it"),
		Entry("a target never comes", configOf(), sim.Patch(w, "{}").From("a.yaml:7"), "a.yaml:7: patch Widget w: Widget w never came to exist"),
		Entry("a patch is no JSON", configOf(), sim.Patch(w, "spec: {}"), "must be a JSON object"),
		Entry("a step is zero", configOf(), sim.Step{}, "the zero Step"),
		Entry("an object is nil", configOf(), sim.Apply((*apis.Widget)(nil)), "is nil"),
		Entry("a function fails", configOf(), sim.Do("x", func(context.Context, client.Client) error { return errors.New("boom") }), `step 1 (do "x"): boom`),
		Entry("a function ends its goroutine", configOf(), sim.Do("x", func(context.Context, client.Client) error { runtime.Goexit(); return nil }), "as t.Fatal does"),
		Entry("a fault is misspelt", without(func(c *sim.Config) { c.Faults = sim.AllFaults().Without("crush") }), nothing, `no fault "crush"`),
		Entry("a check is misspelt", without(func(c *sim.Config) { c.Ignore = []sim.Ignore{{Check: "hotloop"}} }), nothing, `no check "hotloop"`),
		Entry("a seed is too large", without(func(c *sim.Config) { c.Seed = 1 << 53 }), nothing, "below 2^53"),
	)
})

var _ = Describe("Check", func() {
	workload := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) sim.Step {
		w := widget("w", "a")
		w.Spec.Replicas = rapid.Int32Range(0, 100).Draw(t, "replicas")
		return sim.Apply(w)
	}), 1, 4)

	BeforeEach(func() { seedRapid(GinkgoT()) })

	It("passes a correct controller", func() { sim.Check(GinkgoT(), calmly(mirrorOperator()), workload) })

	It("shrinks the workload that fails, and tells its story", func() {
		var t recorder
		config := calmly(widgets(func(_ context.Context, _ client.Client, w *apis.Widget) (ctrl.Result, error) {
			if w.Spec.Replicas >= 7 {
				panic("too many")
			}
			return ctrl.Result{}, nil
		}))
		config.ReportDir = GinkgoT().TempDir()
		sim.Check(&t, config, workload)
		Expect(t.failure).To(And(ContainSubstring("too many"), ContainSubstring("spec.replicas = 7,"), ContainSubstring("-rapid.seed=")))
	})
})

var _ = Describe("A test under reconsim envtest", func() {
	It("makes no campaign, and says why", func() {
		gotest.InSuite = true
		DeferCleanup(func() { gotest.InSuite = false })
		t := &logOnly{}
		sim.Test(t, sim.Config{Runs: -1})
		Expect(t.logged).To(ContainSubstring("run this test with go test"))
	})
})

type logOnly struct {
	sim.TB
	logged string
}

func (*logOnly) Helper()                        {}
func (t *logOnly) Logf(format string, _ ...any) { t.logged += format }
