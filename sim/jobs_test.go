package sim_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"pgregory.net/rapid"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/internal/jobs"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/sim"
)

func TestWorkersGiveTheReportOfOneProcess(t *testing.T) {
	g := NewWithT(t)
	exploreWith := func(workers int) *reports.Report {
		config := configOf(widgets(givesUp))
		config.Runs, config.Jobs = 16, workers
		config.BeforeRun = func() {
			if workers > 1 && !jobs.IsWorker() {
				t.Error("a run was made outside the workers")
			}
		}
		report, err := sim.Explore(t.Context(), config, sim.Apply(widget("w", "a")))
		g.Expect(err).NotTo(HaveOccurred())
		return report
	}
	alone, shared := exploreWith(1), exploreWith(2)
	g.Expect(alone.Findings).NotTo(BeEmpty())
	g.Expect(shared.String()).To(Equal(alone.String()))
}

func TestWorkersLeaveNoTemporaryFolder(t *testing.T) {
	g, config, folder := NewWithT(t), calmly(mirrorOperator()), t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("GOTMPDIR", folder)
	config.Jobs = 2
	g.Expect(sim.Explore(t.Context(), config, sim.Settle())).To(HaveField("Notes", BeEmpty()))
	g.Expect(os.ReadDir(folder)).To(BeEmpty())
}

func TestAWorkerStartsWhereTheTestDid(t *testing.T) {
	t.Chdir("internal")
	config := calmly(mirrorOperator())
	config.Jobs = 2
	NewWithT(t).Expect(sim.Explore(t.Context(), config, sim.Settle())).To(HaveField("Notes", BeEmpty()))
}

func TestAnErrorfInAWorkerFailsTheTest(t *testing.T) {
	const inner = "TEST_THAT_FAILS"
	if os.Getenv(inner) != "" {
		config := calmly(mirrorOperator())
		config.Jobs = 2
		t.Run("row", func(row *testing.T) {
			sim.Test(row, config, sim.Do("look", func(context.Context, client.Client) error {
				t.Errorf("not as it should be")
				return nil
			}))
		})
		return
	}
	t.Setenv(inner, "yes")
	printed, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
	g := NewWithT(t)
	g.Expect(err).To(HaveOccurred())
	g.Expect(string(printed)).To(ContainSubstring("not as it should be"))
}

func TestAWorkerFindsItsOwnRowOfATable(t *testing.T) {
	rows := []string{"first", "second"}
	if jobs.IsWorker() {
		slices.Reverse(rows) // as a range over a map may
	}
	for _, row := range rows {
		t.Run(row, func(t *testing.T) {
			config := calmly(fragileOperator(func() { panic(row) }))
			config.Jobs, config.FailFast = 2, true
			NewWithT(t).Expect(sim.Explore(t.Context(), config, sim.Apply(widget("fragile", "a")))).To(
				HaveField("Findings", ConsistOf(HaveField("Message", ContainSubstring(row)))))
		})
	}
}

// runsByProcess has each process note its runs in a folder, and returns a way to count them.
func runsByProcess(t *testing.T, config *sim.Config) (counts func() []int) {
	if !jobs.IsWorker() {
		t.Setenv("TEST_RUNS", t.TempDir())
	}
	g, folder, runs := NewWithT(t), os.Getenv("TEST_RUNS"), 0
	config.BeforeRun = func() {
		runs++
		_ = os.WriteFile(filepath.Join(folder, strconv.Itoa(os.Getpid())), make([]byte, runs), 0o600)
	}
	return func() (counts []int) {
		files, err := os.ReadDir(folder)
		g.Expect(err).NotTo(HaveOccurred())
		for _, file := range files {
			info, err := file.Info()
			g.Expect(err).NotTo(HaveOccurred())
			counts = append(counts, int(info.Size()))
		}
		return counts
	}
}

func TestWorkersShareTheUndisturbedRunsAndEachIsWarmedOnce(t *testing.T) {
	var asked bool
	g, config := NewWithT(t), calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
		if !asked {
			asked = true
			_ = c.Delete(ctx, configMap("left by an earlier release"))
		}
		return mirror(ctx, c, w)
	}, ownsConfigMaps))
	counts := runsByProcess(t, &config)
	config.Runs, config.Jobs = 48, 3
	shared, err := sim.Explore(t.Context(), config, sim.Apply(widget("w", "a")))
	g.Expect(shared, err).To(HaveField("Verdict", reports.Passed))
	made := counts()
	g.Expect(made).To(HaveLen(3))
	g.Expect(made[0] + made[1] + made[2]).To(Equal(4 + 2 + config.Runs))

	config.Jobs = 1
	g.Expect(sim.Explore(t.Context(), config, sim.Apply(widget("w", "a")))).To(HaveField("Digest", shared.Digest))
}

func TestAnIdleWorkerHelpsToShrink(t *testing.T) {
	g, config := NewWithT(t), calmly(fragileOperator(func() { panic("too fragile") }))
	counts := runsByProcess(t, &config)
	config.Runs, config.Jobs, config.FailFast = 16, 2, true
	count, helped := config.BeforeRun, func() bool { made := counts(); return len(made) == 2 && slices.Min(made) > 1 }
	config.BeforeRun = func() {
		// The shrinker dawdles, so that the other worker is up in time. A sleep would take no real time.
		count()
		for n := 0; n < 5000 && slices.Max(counts()) > 8 && !helped(); n++ {
			runtime.Gosched()
		}
	}
	var steps []sim.Step
	for _, name := range []string{"a", "b", "c", "d", "e", "f", "fragile", "g", "h", "i", "j", "k", "l"} {
		steps = append(steps, sim.Apply(widget(name, "a")))
	}
	shared, err := sim.Explore(t.Context(), config, steps...)
	g.Expect(shared, err).To(HaveField("Findings", ConsistOf(HaveField("Replay.Steps", HaveLen(1)))))
	g.Expect(helped()).To(BeTrue(), "a worker made only the run that warms it")

	config.Jobs, config.BeforeRun = 1, nil
	g.Expect(sim.Explore(t.Context(), config, steps...)).To(HaveField("Findings", ConsistOf(HaveField("Story", shared.Findings[0].Story))))
}

func TestAWorkerThatDiesIsAFinding(t *testing.T) {
	config := configOf(sim.Process("exits", func(context.Context, *rest.Config) error {
		os.Exit(7)
		return nil
	}))
	config.Jobs = 2
	report, err := sim.Explore(t.Context(), config, sim.Settle())
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(report.Findings).To(ConsistOf(And(HaveField("Message", ContainSubstring("exit status 7")), HaveField("Undisturbed", true))))
}

func diesOfAConflict(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
	if w.Status.ObservedGeneration == w.Generation {
		return ctrl.Result{}, nil
	}
	w.Status.ObservedGeneration = w.Generation
	err := c.Status().Update(ctx, w)
	if w.Name == "fragile" && apierrors.IsConflict(err) {
		os.Exit(7)
	}
	return ctrl.Result{}, err
}

func TestARunThatKillsItsWorkerIsShrunkAndReplays(t *testing.T) {
	g, config := NewWithT(t), configOf(widgets(diesOfAConflict))
	config.Runs, config.Jobs, config.FailFast, config.ReportDir = 100, 2, true, t.TempDir()
	config.Faults = sim.NoFaults().With("conflict")
	steps := []sim.Step{sim.Apply(widget("other", "a")), sim.Apply(widget("fragile", "a")), sim.Settle(), sim.Apply(widget("other", "b"))}
	report, err := sim.Explore(t.Context(), config, steps...)
	g.Expect(err).NotTo(HaveOccurred())
	if !jobs.IsWorker() {
		g.Expect(report.Findings).To(ConsistOf(And(
			HaveField("Repeatable", true), HaveField("Faults", 1), HaveField("Replay.Steps", HaveLen(1)), HaveField("Replay.Departures", HaveLen(1)),
			HaveField("Story", ContainElement(And(HaveField("Text", ContainSubstring("is refused: Conflict")), HaveField("Source.File", HaveSuffix("jobs_test.go"))))),
		)), report.String())
		t.Setenv("TEST_REPLAY", report.Findings[0].ReplayFile)
	}

	config.Jobs, config.ReportDir, config.ReplayFile = 0, "", os.Getenv("TEST_REPLAY")
	again, err := sim.Explore(t.Context(), config, steps...)
	g.Expect(again, err).To(HaveField("Findings", ConsistOf(And(
		HaveField("Key", report.Findings[0].Key), HaveField("Seed", report.Findings[0].Seed), HaveField("Story", report.Findings[0].Story),
	))))
}

func TestADeathIsToldIfItComesRightAfterAFault(t *testing.T) {
	config := calmly(widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
		if err := publish(ctx, c, w); err != nil {
			os.Exit(7)
		}
		return ctrl.Result{}, nil
	}))
	config.Jobs = 2
	report, err := sim.Explore(t.Context(), config, sim.Fault(sim.FaultSpec{Type: "crash", On: &sim.Trigger{Verb: "update"}}), sim.Apply(widget("w", "a")))
	NewWithT(t).Expect(report, err).To(HaveField("Findings", ConsistOf(HaveField("Story", ContainElement(HaveField("Fault", true))))))
}

// That test panics in a worker that has to go past its first round.
func TestWorkersServeEveryRoundOfACount(t *testing.T) {
	printed, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestARunThatKillsItsWorkerIsShrunkAndReplays$", "-test.count=2").CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), string(printed))
}

func TestAnUnnamedCampaignUsesNoWorkersUnderParallelGinkgo(t *testing.T) {
	g, config, total := NewWithT(t), calmly(mirrorOperator()), flag.Lookup("ginkgo.parallel.total").Value
	defer func(old string) { _ = total.Set(old) }(total.String())
	g.Expect(total.Set("2")).To(Succeed())
	config.Jobs = 2
	var report *reports.Report
	var spec errgroup.Group // Ginkgo runs each on a goroutine of its own.
	spec.Go(func() (err error) {
		report, err = sim.Explore(t.Context(), config, sim.Settle())
		return err
	})
	g.Expect(spec.Wait()).To(Succeed())
	g.Expect(report).To(And(HaveField("Verdict", reports.Passed), HaveField("Notes", ConsistOf(ContainSubstring("under ginkgo -p")))))
}

// generatedWith draws workloads that differ only within a function, and of which some have the fragile Widget.
func generatedWith(t *testing.T, config sim.Config, workers int) *reports.Report {
	workload := rapid.Custom(func(t *rapid.T) []sim.Step {
		w := widget(rapid.SampledFrom([]string{"a", "fragile", "c", "d"}).Draw(t, "name"), "a")
		return []sim.Step{sim.Do("create", func(ctx context.Context, c client.Client) error { return c.Create(ctx, w.DeepCopy()) })}
	})
	checks := flag.Lookup("rapid.checks").Value
	defer func(old string) { _ = checks.Set(old) }(checks.String())
	NewWithT(t).Expect(checks.Set("24")).To(Succeed())
	config.Runs, config.Jobs = 1, workers
	report, err := sim.ExploreGenerated(t.Context(), config, workload)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return report
}

func TestWorkersShareGeneratedWorkloads(t *testing.T) {
	g, config, here := NewWithT(t), configOf(widgets(mirror)), 0
	config.BeforeRun = func() { here++ }
	shared := generatedWith(t, config, 2)
	g.Expect(here).To(BeZero(), "runs were made outside the workers")
	g.Expect(shared).To(And(HaveField("Verdict", reports.Passed), HaveField("Runs", 24)))
	g.Expect(shared.String()).To(Equal(generatedWith(t, config, 1).String()))
}

func fragileOperator(fail func()) sim.Operator {
	return widgets(func(ctx context.Context, c client.Client, w *apis.Widget) (ctrl.Result, error) {
		if w.Name == "fragile" {
			fail()
		}
		return mirror(ctx, c, w)
	})
}

func TestAGeneratedWorkloadFailsAlikeWithWorkers(t *testing.T) {
	g, config := NewWithT(t), configOf(fragileOperator(func() { panic("too fragile") }))
	shared := generatedWith(t, config, 2)
	g.Expect(shared.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("too fragile"))))
	alone := generatedWith(t, config, 1)
	g.Expect(shared).To(And(HaveField("Digest", alone.Digest), HaveField("Findings", ConsistOf(HaveField("Story", alone.Findings[0].Story)))))
}

func TestWorkersMakeRapidsAttemptsToShrink(t *testing.T) {
	seedRapid(t)
	workload := rapid.Custom(func(t *rapid.T) (steps []sim.Step) {
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "fragile"}), 2, 4).Draw(t, "names") {
			steps = append(steps, sim.Apply(widget(name, "a")))
		}
		return steps
	})
	shrinkWith := func(workers int) (story string, runsHere int) {
		config := calmly(fragileOperator(func() { panic("too fragile") }))
		config.Jobs, config.BeforeRun = workers, func() { runsHere++ }
		report, err := sim.ExploreGenerated(t.Context(), config, workload)
		NewWithT(t).Expect(report, err).To(HaveField("Findings", HaveLen(1)))
		return report.String(), runsHere
	}
	shared, fewer := shrinkWith(2)
	alone, all := shrinkWith(1)
	g := NewWithT(t)
	g.Expect(shared).To(Equal(alone))
	g.Expect(fewer).To(BeNumerically("<", all/2))
}

func TestAGeneratedWorkloadThatKillsItsWorkerIsAFinding(t *testing.T) {
	report := generatedWith(t, configOf(fragileOperator(func() { os.Exit(7) })), 2)
	NewWithT(t).Expect(report.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("exit status 7"))), report.String())
}

func TestSuchAWorkloadIsToldIfItHoldsNoFunction(t *testing.T) {
	config := configOf(fragileOperator(func() { os.Exit(7) }))
	config.Jobs = 2
	workload := rapid.Map(rapid.SampledFrom([]string{"a", "b"}), func(value string) []sim.Step { return []sim.Step{sim.Apply(widget("fragile", value))} })
	NewWithT(t).Expect(sim.ExploreGenerated(t.Context(), config, workload)).To(HaveField("Findings", ConsistOf(HaveField("Story", Not(BeEmpty())))))
}
