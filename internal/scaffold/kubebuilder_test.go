//go:build kubebuilder

package scaffold_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// These specs need kubebuilder, controller-gen and reconsim on PATH, and
// KUBEBUILDER_ASSETS for the scaffolded suite: see `make test-init`.
func TestKubebuilder(t *testing.T) {
	t.Setenv("RECONSIM_SEED", "1")
	t.Setenv("RECONSIM_RUNS", "30")
	RegisterFailHandler(Fail)
	RunSpecs(t, "reconsim init")
}

// A workspace is a project's folder.
type workspace string

func (w workspace) try(line string) (string, error) {
	words := strings.Fields(line)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = string(w)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (w workspace) run(lines ...string) (out string) {
	GinkgoHelper()
	for _, line := range lines {
		var err error
		out, err = w.try(line)
		Expect(err).NotTo(HaveOccurred(), "%s\n%s", line, out)
	}
	return out
}

func read(path string) string {
	GinkgoHelper()
	data, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

func (w workspace) write(path, text string) {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(string(w), path), []byte(text), 0o600)).To(Succeed())
}

// edit replaces a text in a file, and returns what undoes that.
func (w workspace) edit(path, old, text string) (undo func()) {
	GinkgoHelper()
	before := read(filepath.Join(string(w), path))
	Expect(before).To(ContainSubstring(old))
	w.write(path, strings.Replace(before, old, text, 1))
	return func() { w.write(path, before) }
}

// generate does what the project's `make generate manifests` does.
func (w workspace) generate() {
	GinkgoHelper()
	w.run("controller-gen object rbac:roleName=manager-role crd webhook paths=./api/... paths=./internal/... output:crd:artifacts:config=config/crd/bases")
}

func checkout() string {
	GinkgoHelper()
	path, err := filepath.Abs("../..")
	Expect(err).NotTo(HaveOccurred())
	return path
}

// shareBuild gives the project the versions of an example on the same
// controller-runtime minor, so that Kubernetes is not compiled once more.
func (w workspace) shareBuild() {
	GinkgoHelper()
	minor := regexp.MustCompile(`controller-runtime v\d+\.\d+\.`).FindString(read(filepath.Join(string(w), "go.mod")))
	w.write("go.mod", read("../../examples/kuberay/go.mod"))
	w.write("go.sum", read("../../examples/kuberay/go.sum"))
	Expect(read(filepath.Join(string(w), "go.mod"))).To(ContainSubstring(minor))
	w.run("go mod edit -module example.com/shop -droprequire " + module + " -dropreplace " + module)
}

// followDocs runs the commands that the docs give for a kubebuilder project.
func (w workspace) followDocs(replacements ...string) string {
	GinkgoHelper()
	script := regexp.MustCompile("(?s)```sh\n(reconsim init.*?)```").FindStringSubmatch(read("../../docs/getting-started.md"))
	Expect(script).NotTo(BeNil())
	w.write("docs.sh", strings.NewReplacer(replacements...).Replace(script[1]))
	GinkgoT().Setenv("RECONSIM", checkout())
	GinkgoT().Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -vet=off")
	return w.run("sh -e docs.sh")
}

const (
	start      = "kubebuilder init --domain example.com --repo example.com/shop --project-name shop --fetch-deps=false"
	module     = "github.com/reconsim/reconsim"
	roleFile   = "config/rbac/role.yaml"
	controller = "internal/controller/site_controller.go"
)

var _ = Describe("in a project with a webhook", Ordered, ContinueOnFailure, func() {
	var w workspace
	var firstOutput string
	const suite = "go test -vet=off -count=1 ./internal/controller -run TestControllers -v -ginkgo.no-color"

	BeforeAll(func() {
		w = workspace(GinkgoT().TempDir())
		w.run(start,
			"kubebuilder create api --group web --version v1 --kind Site --resource --controller --make=false",
			"kubebuilder create webhook --group web --version v1 --kind Site --defaulting --programmatic-validation --make=false")
		w.write(controller, read("testdata/site_controller.go.txt"))
		w.edit("cmd/main.go", "flag.Parse()", "var tag string\nflag.StringVar(&tag, \"tag\", \":1\", \"\")\nflag.Parse()")
		w.edit("cmd/main.go", "Scheme: mgr.GetScheme(),", "Scheme: mgr.GetScheme(),\nTag: tag,")
		w.generate()
		w.shareBuild()
		firstOutput = w.followDocs()
	})

	It("passes the scenario, by the commands of the docs", func() {
		Expect(firstOutput).To(ContainSubstring("--- PASS: TestReconsimScenarios/"))
	})

	It("passes inside the project's own suite", func() {
		Expect(w.run(suite)).To(ContainSubstring("2 Passed"))
	})

	fails := func(texts ...string) {
		GinkgoHelper()
		out, err := w.try(suite)
		Expect(err).To(HaveOccurred(), out)
		for _, text := range texts {
			Expect(out).To(ContainSubstring(text))
		}
		GinkgoWriter.Print(out)
	}

	It("catches a removed Owns()", func() {
		defer w.edit(controller, "Owns(&appsv1.Deployment{}).", "")()
		fails("missed-wakeup", "1 Passed | 1 Failed")
	})

	It("catches a missing RBAC verb", func() {
		defer w.edit(roleFile, "  - create\n", "")()
		fails("forbidden", "create", "deployments", "1 Passed | 1 Failed")
	})

	It("calls the webhook", func() {
		defer w.edit("internal/webhook/v1/site_webhook.go", "return nil, nil", "return nil, context.Canceled")()
		fails("vsite-v1.kb.io", "context canceled")
	})
})

var _ = It("passes in a project with several groups, one namespace and no webhook", func() {
	w := workspace(GinkgoT().TempDir())
	w.run(start+" --multigroup --namespaced",
		"kubebuilder create api --group web --version v1 --kind Site --resource --controller --make=false",
		"kubebuilder create api --group data --version v1alpha1 --kind Store --resource --controller --make=false",
		"kubebuilder create api --group apps --version v1 --kind Deployment --resource=false --controller --make=false")
	w.generate()
	w.shareBuild()
	Expect(w.followDocs("./internal/controller", "./internal/controller/apps")).To(ContainSubstring("--- PASS: TestReconsimScenarios/"))
})
