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

// addReconsim gives the project this checkout, and the versions of an example
// on the same controller-runtime minor, whose build it then shares.
func (w workspace) addReconsim() {
	GinkgoHelper()
	checkout, err := filepath.Abs("../..")
	Expect(err).NotTo(HaveOccurred())
	minor := regexp.MustCompile(`controller-runtime v\d+\.\d+\.`).FindString(read(filepath.Join(string(w), "go.mod")))
	w.write("go.mod", read("../../examples/kuberay/go.mod"))
	w.write("go.sum", read("../../examples/kuberay/go.sum"))
	Expect(read(filepath.Join(string(w), "go.mod"))).To(ContainSubstring(minor))
	w.run("go mod edit -module example.com/shop -replace github.com/reconsim/reconsim=" + checkout)
}

const (
	start      = "kubebuilder init --domain example.com --repo example.com/shop --project-name shop --fetch-deps=false"
	goTest     = "go test -mod=mod -vet=off -count=1 "
	controller = "internal/controller/site_controller.go"
)

var _ = Describe("in a project with a webhook", Ordered, ContinueOnFailure, func() {
	var w workspace
	const suite = goTest + "./internal/controller -run TestControllers -v -ginkgo.no-color"

	BeforeAll(func() {
		w = workspace(GinkgoT().TempDir())
		w.run(start,
			"kubebuilder create api --group web --version v1 --kind Site --resource --controller --make=false",
			"kubebuilder create webhook --group web --version v1 --kind Site --defaulting --programmatic-validation --make=false")
		w.write(controller, read("testdata/site_controller.go.txt"))
		w.edit("cmd/main.go", "flag.Parse()", "var tag string\nflag.StringVar(&tag, \"tag\", \":1\", \"\")\nflag.Parse()")
		w.edit("cmd/main.go", "Scheme: mgr.GetScheme(),", "Scheme: mgr.GetScheme(),\nTag: tag,")
		w.generate()
		w.run("reconsim init")
		w.addReconsim()
	})

	It("passes inside the project's own suite", func() {
		Expect(w.run(suite)).To(ContainSubstring("2 Passed"))
	})

	It("passes the scenario", func() {
		Expect(w.run(goTest + "./internal/controller -run Reconsim -v")).To(ContainSubstring("--- PASS: TestReconsimScenarios/"))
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

const roleFile = "config/rbac/role.yaml"

var _ = It("passes in a project with several groups, one namespace and no webhook", func() {
	w := workspace(GinkgoT().TempDir())
	w.run(start+" --multigroup --namespaced",
		"kubebuilder create api --group web --version v1 --kind Site --resource --controller --make=false",
		"kubebuilder create api --group data --version v1alpha1 --kind Store --resource --controller --make=false",
		"kubebuilder create api --group apps --version v1 --kind Deployment --resource=false --controller --make=false")
	w.generate()
	w.run("reconsim init")
	w.addReconsim()
	Expect(w.run(goTest + "./internal/controller/apps -run Reconsim -v")).To(ContainSubstring("--- PASS: TestReconsimScenarios/"))
})
