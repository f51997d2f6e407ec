package scenarios_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/replicas"
	"github.com/reconsim/reconsim/reconcilers/webapp"
	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios"
	"github.com/reconsim/reconsim/scenarios/internal/plan"
	"github.com/reconsim/reconsim/sim"
)

// asProgram makes the test binary a program that calls Main or Test, so that no second one has to be linked.
const asProgram = "SCENARIOS_TEST_AS_PROGRAM"

var update = flag.Bool("update", false, "write scenario.schema.json again")

func TestMain(m *testing.M) {
	switch os.Getenv(asProgram) {
	case "main":
		scenarios.Main(announcing(registered()))
	case "test":
		test := func(t *testing.T) { scenarios.Test(t, registered(), ".") }
		testing.Main(regexp.MatchString, []testing.InternalTest{{Name: "TestFiles", F: test}}, nil, nil)
	}
	os.Exit(m.Run())
}

// announcing lets a test wait until a campaign is well under way.
func announcing(config sim.Config) sim.Config {
	config.Progress = func(progress sim.Progress) {
		if progress.Seed == 500 {
			fmt.Fprintln(os.Stderr, "under way")
		}
	}
	return config
}

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "scenarios")
}

// registered holds the operators of `reconsim run`, a webhook, and two that cannot start.
func registered() sim.Config {
	all := config
	all.Operators = slices.Concat(config.Operators, []sim.Operator{
		sim.Process("replicas", replicas.Run),
		sim.Process("replicas-no-expectations", replicas.RunWithoutExpectations),
		sim.Manager("stamp", serveStamp),
		sim.Manager("unlicensed", func(ctrl.Manager) error { return errors.New("no licence key") }),
		sim.Manager("unregistered", webapp.Setup, func(options *ctrl.Options) { options.Scheme = runtime.NewScheme() }),
	})
	return all
}

func serveStamp(mgr ctrl.Manager) error {
	mgr.GetWebhookServer().Register("/stamp", &admission.Webhook{Handler: admission.HandlerFunc(func(context.Context, admission.Request) admission.Response {
		return admission.Patched("", webhook.JSONPatchOp{Operation: "add", Path: "/data", Value: map[string]string{"stamped": "yes"}})
	})})
	return nil
}

const header = "apiVersion: reconsim/v1\nkind: Scenario\n"

// scenario returns a file with the given lines of spec. $CRDS and $EXAMPLES stand for those folders.
func scenario(spec ...string) string {
	examples, _ := filepath.Abs("examples")
	text := header + "spec:\n  " + strings.Join(spec, "\n  ") + "\n"
	return strings.NewReplacer("$CRDS", apis.CRDs(), "$EXAMPLES", examples, "\t", "  ").Replace(text)
}

// folder returns a new folder that holds files, given as names and texts in turn.
func folder(files ...string) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
		Expect(os.WriteFile(path, []byte(file[1]), 0o600)).To(Succeed())
	}
	return dir
}

// explore makes a few runs of a scenario in this process, beside other files.
func explore(text string, files ...string) *reports.Report {
	GinkgoHelper()
	plans, err := plan.Load(registered(), filepath.Join(folder(append(files, "s.yaml", text)...), "s.yaml"))
	Expect(err).NotTo(HaveOccurred())
	return conclude(plans[0])
}

func conclude(p *plan.Plan) *reports.Report {
	GinkgoHelper()
	p.Config.Seed, p.Config.Runs = 1, 3
	report, err := p.Explore(context.Background(), p.Config)
	Expect(err).NotTo(HaveOccurred())
	report.Expect = p.Expect
	report.Conclude()
	return report
}

func expectPass(report *reports.Report) {
	GinkgoHelper()
	Expect(report.Verdict).To(Equal(reports.Passed), report.String())
}

func expectFinding(report *reports.Report, check string, words ...string) {
	GinkgoHelper()
	Expect(report.Verdict).To(Equal(reports.Failed), report.String())
	Expect(report.Findings[0].Check).To(Equal(check), report.String())
	for _, word := range words {
		Expect(report.String()).To(ContainSubstring(word))
	}
}
