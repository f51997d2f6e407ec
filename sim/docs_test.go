package sim_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clienttesting "k8s.io/client-go/testing"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/reconsim/reconsim/fixtures/apis"
	"github.com/reconsim/reconsim/reconcilers/bugs"
	"github.com/reconsim/reconsim/sim"
)

func page(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func blocks(text, language string) []string {
	var found []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// The samples of the pages are in this file, and run.
var _ = Describe("The docs", func() {
	var config sim.Config
	app := &apis.WebApp{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}

	BeforeEach(func() {
		config = webappConfig()
		config.Seed, config.Runs = 1, 2
	})

	It("have only Go samples that are here", func() {
		for _, name := range []string{"README.md", "docs/checks.md", "docs/faults.md", "docs/from-envtest.md"} {
			samples := blocks(page("../"+name), "go")
			Expect(samples).NotTo(BeEmpty())
			for _, sample := range samples {
				sample = strings.TrimPrefix(sample, "func TestWidgets(t *testing.T) {")
				Expect(strings.Contains(squeeze(page("docs_test.go")), squeeze(sample))).To(BeTrue(), "%s has:\n%s", name, sample)
			}
		}
	})

	It("fake a container's commands", func() {
		config.Exec = func(c sim.Command) sim.Output {
			if c.Args[0] == "pg_isready" {
				return sim.Output{Stdout: "accepting connections"}
			}
			return sim.Output{Stderr: "not found", ExitCode: 127}
		}
		sim.Test(GinkgoT(), config, sim.Apply(app))
	})

	It("show the failure that the README's test prints", func() {
		GinkgoT().Setenv("RECONSIM_REPORT", GinkgoT().TempDir())
		var t recorder
		readmeTest(&t)
		Expect(squeeze(t.failure)).To(ContainSubstring(squeeze(blocks(page("../README.md"), "text")[0])), t.failure)
	})

	It("have a page for each check, and name each fault", func() {
		for _, check := range sim.CheckNames() {
			Expect(page("../docs/checks.md")).To(ContainSubstring("(checks/%s.md)", check))
		}
		for _, fault := range sim.FaultNames() {
			Expect(page("../docs/faults.md")).To(ContainSubstring("| `%s` |", fault))
		}
	})

	It("link only to files that exist, and name only make targets that do", func() {
		pages, makefiles := []string{"../README.md"}, page("../Makefile")
		for _, pattern := range []string{"../docs/*.md", "../docs/*/*.md", "../examples/*/README.md", "../mk/*.mk"} {
			paths, _ := filepath.Glob(pattern)
			for _, path := range paths {
				if strings.HasSuffix(path, ".mk") {
					makefiles += "\n" + page(path)
				} else {
					pages = append(pages, path)
				}
			}
		}
		for _, path := range pages {
			for _, link := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(page(path), -1) {
				Expect(filepath.Join(filepath.Dir(path), link[1])).To(BeAnExistingFile(), path)
			}
			for _, target := range regexp.MustCompile("(?m)(?:`|^)make ([a-z][a-z-]*)(?:`| [A-Z#]|$)").FindAllStringSubmatch(page(path), -1) {
				Expect(strings.Contains(makefiles, "\n"+target[1]+":")).To(BeTrue(), "%s names make %s", path, target[1])
			}
		}
	})

	It("hunt from a sample", func() {
		t := GinkgoT()
		config.Runs = 10
		sim.TestSamples(t, config, app)
	})

	It("choose faults and ignore rules", func() {
		config.Faults = sim.Faults{}.With("drift").Without("crash")
		config.Ignore = []sim.Ignore{
			{Check: "wrong-delete"},
			{Check: "divergence", Kind: "WebApp", Field: "status.conditions"},
			{Kind: "ConfigMap", Name: "scratch-*"},
		}
		Expect(passes(config, sim.Apply(app)).Explored.Faults).To(And(ContainElement(HaveField("Name", "drift")), Not(ContainElement(HaveField("Name", "crash")))))
	})

	It("place faults", func() {
		t := GinkgoT()
		sim.Test(t, config,
			sim.Fault(sim.FaultSpec{Type: "lost-reply", Verb: "create", Kind: "Deployment"}),
			sim.Fault(sim.FaultSpec{Type: "crash", On: &sim.Trigger{Verb: "create", Kind: "Service", Change: true}}),
			sim.Apply(app),
		)
	})

	It("add a reactor", func() {
		config.Reactors = []clienttesting.Reactor{&clienttesting.SimpleReactor{
			Verb: "create", Resource: "services",
			Reaction: func(clienttesting.Action) (bool, runtime.Object, error) {
				return true, nil, apierrors.NewForbidden(corev1.Resource("services"), "", errors.New("exceeded quota"))
			},
		}}
		Expect(passes(config, sim.Apply(app)).Explored.Faults).To(ContainElement(HaveField("Name", "reactor")))
	})

	It("makes a Deployment", func() {
		sim.Test(GinkgoT(), config,
			sim.Apply(app),
			sim.Do("wait for it", func(ctx context.Context, c client.Client) error {
				Eventually(func() error {
					return c.Get(ctx, client.ObjectKey{Namespace: "default", Name: app.Name}, &appsv1.Deployment{})
				}, time.Minute, time.Second).Should(Succeed())
				return nil
			}),
		)
	})
})

func readmeTest(t sim.TB) {
	widget := &apis.Widget{ObjectMeta: metav1.ObjectMeta{Name: "w"}}
	sim.Test(t, sim.Config{
		Scheme: scheme,
		CRDs:   []string{"../fixtures/apis/crds"},
		Operators: []sim.Operator{sim.Manager("widgets", func(mgr ctrl.Manager) error {
			return bugs.IgnoredConflict(mgr, bugs.Buggy) // your SetupWithManager
		})},
		Seed: 1,
	}, sim.Apply(widget))
}
