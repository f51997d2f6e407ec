//go:build release

package release_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/mod/semver"

	"github.com/reconsim/reconsim/internal/release"
)

func TestRelease(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Installation")
}

// An outsider is a user's module, in a folder outside the checkout.
type outsider struct {
	dir string
	env []string
	// version is the one of reconsim that env makes available.
	version string
	// source sets the variable by which the docs name the archive or the mirror.
	source string
}

func newOutsider() *outsider {
	o := &outsider{dir: GinkgoT().TempDir()}
	o.env = []string{"RECONSIM_SEED=1", "RECONSIM_RUNS=100", "GOWORK=off", "GOBIN=" + o.dir, "GONOSUMDB=" + release.Module}
	o.run("go", "mod", "init", "example.com/outside")
	return o
}

func (o *outsider) run(name string, args ...string) string {
	GinkgoHelper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = o.dir, append(os.Environ(), o.env...), &stderr
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred(), "%s\n%s%s", cmd, out, &stderr)
	return strings.TrimSpace(string(out))
}

func (o *outsider) write(name, text string) {
	GinkgoHelper()
	Expect(os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600)).To(Succeed())
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func checkout() string { return must(filepath.Abs("../..")) }

func (o *outsider) useGit() {
	repository := filepath.Join(GinkgoT().TempDir(), "reconsim.git")
	o.run("git", "init", "--quiet", "--bare", "--initial-branch=main", repository)
	o.run("git", "-C", repository, "fetch", "--quiet", "--update-shallow", checkout(), "HEAD:refs/heads/main")
	o.version = o.run("git", "-C", repository, "rev-parse", "main")
	o.source = "MIRROR=file://" + repository
	o.env = append(o.env, "GONOPROXY="+release.Module, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+release.Module)
}

func (o *outsider) useArchive() {
	proxy := GinkgoT().TempDir()
	o.version = must(release.WriteProxy(GinkgoT().Context(), checkout(), proxy))
	o.source = "ARCHIVE=" + proxy
	o.env = append(o.env, "GOPROXY=file://"+proxy+","+o.run("go", "env", "GOPROXY"))
}

// installCommand follows the docs, with none of the variables that they do not set themselves.
func (o *outsider) installCommand() {
	GinkgoHelper()
	name, _, _ := strings.Cut(o.source, "=")
	plain := outsider{dir: o.dir, env: []string{o.source, "GOBIN=" + o.dir, "GIT_CONFIG_GLOBAL=" + filepath.Join(o.dir, "gitconfig")}}
	plain.run("sh", "-ec", firstBlock("sh", "$"+name))
}

func (o *outsider) addLibrary() {
	GinkgoHelper()
	o.write("webapp_test.go", string(must(os.ReadFile("testdata/webapp_test.go"))))
	o.run("go", "mod", "edit", "-require", release.Module+"@"+o.version)
	o.run("go", "mod", "tidy")
}

// minors returns the minor version of each module of Kubernetes in the build list.
func (o *outsider) minors() map[string]string {
	minors := map[string]string{}
	for line := range strings.Lines(o.run("go", "list", "-m", "k8s.io/...", "sigs.k8s.io/controller-runtime")) {
		fields := strings.Fields(line)
		minors[fields[0]] = semver.MajorMinor(fields[1])
	}
	return minors
}

var _ = DescribeTable("the library and the command run outside the checkout",
	func(source func(*outsider)) {
		o := newOutsider()
		source(o)
		o.addLibrary()
		Expect(o.run("go", "test", "-vet=off", "-count=1", "-v", ".")).To(ContainSubstring("--- PASS: TestWebApp"))

		o.installCommand()
		reconsim := filepath.Join(o.dir, "reconsim")
		Expect(o.run(reconsim, "--version")).To(ContainSubstring(o.run("go", "list", "-m", "-f={{.Version}}", release.Module)))
		Expect(o.run(reconsim, "completion", "bash")).To(ContainSubstring("complete "))

		examples := filepath.Join(o.run("go", "list", "-m", "-f={{.Dir}}", release.Module), "scenarios", "examples")
		o.run(reconsim, "run", examples, "--runs=20", "--seed=1", "--report=out")
		Expect(string(must(os.ReadFile(filepath.Join(o.dir, "out", "report.json"))))).To(MatchRegexp(`"verdict": ?"passed"`))
	},
	Entry("from a local git URL", (*outsider).useGit),
	Entry("from a module archive", (*outsider).useArchive),
)

var _ = DescribeTable("adding reconsim moves no module of Kubernetes to another minor version",
	func(controllerRuntime string) {
		o := newOutsider()
		o.useArchive()
		o.write("operator.go", "package outside\n\nimport _ \"sigs.k8s.io/controller-runtime\"\n")
		o.run("go", "get", "sigs.k8s.io/controller-runtime@"+controllerRuntime)
		o.run("go", "mod", "tidy")
		before := o.minors()
		Expect(before).To(HaveKey("k8s.io/client-go"))

		o.addLibrary()
		after := o.minors()
		for name, minor := range before {
			Expect(after).To(HaveKeyWithValue(name, minor))
		}
	},
	EntryDescription("on controller-runtime %s"),
	Entry(nil, "v0.23.0"),
	Entry(nil, "v0.24.0"),
	Entry(nil, "v0.25.0"),
)
