//go:build exact

package suites_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/reconsim/reconsim/reports"
)

func TestCommand(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "reconsim envtest")
}

var reconsim, project string

// The project has this module's dependencies, so that it shares the build cache.
var _ = BeforeSuite(func() {
	var err error
	reconsim, err = gexec.Build("github.com/reconsim/reconsim/cmd/reconsim", "-ldflags=-w")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(gexec.CleanupBuildArtifacts)

	project = GinkgoT().TempDir()
	Expect(os.CopyFS(project, os.DirFS("testdata/guestbook"))).To(Succeed())
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join("..", "..", name))
		Expect(err).NotTo(HaveOccurred())
		text := strings.Replace(string(data), "module github.com/reconsim/reconsim", "module example.com/guestbook\n\nrequire github.com/stretchr/testify v1.11.1", 1)
		Expect(os.WriteFile(filepath.Join(project, name), []byte(text), 0o600)).To(Succeed())
	}
})

func envtest(code int, args ...string) string {
	GinkgoHelper()
	session := start(args...)
	Eventually(session, time.Hour).Should(gexec.Exit(code))
	return string(session.Out.Contents()) + string(session.Err.Contents())
}

// start starts the command with arguments, of which those like NAME=value are its environment.
// Vet is off, since it would go through all of Kubernetes once more for exact mode.
func start(args ...string) *gexec.Session {
	GinkgoHelper()
	cmd := exec.Command(reconsim, "envtest", "-vet=off")
	cmd.Dir, cmd.Env = project, append(os.Environ(), "KUBEBUILDER_ASSETS="+GinkgoT().TempDir())
	for _, arg := range args {
		if strings.HasPrefix(arg, "GUESTBOOK_") {
			cmd.Env = append(cmd.Env, arg)
		} else {
			cmd.Args = append(cmd.Args, arg)
		}
	}
	session, err := gexec.Start(cmd, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	return session
}

var _ = Describe("In place of go test, the command", func() {
	It("passes a project's suites with no binaries, and covers its code", func() {
		profile := filepath.Join(GinkgoT().TempDir(), "cover.out")
		Expect(envtest(0, "-v", "-coverprofile", profile, "./...", "GUESTBOOK_HABIT=sleep")).To(And(
			MatchRegexp(`(?m)^ok  \texample.com/guestbook/internal/controller\t.*coverage: [789]\d`),
			MatchRegexp(`(?m)^ok  \texample.com/guestbook/test/plain\t`),
			ContainSubstring("Ran 3 of 3 Specs"),
			ContainSubstring("--- PASS: TestHabit (7200.00s)"),
			ContainSubstring("flag --feature-gates=InPlacePodVerticalScaling=true cannot be honoured"),
		))
		Expect(os.ReadFile(profile)).To(ContainSubstring("guestbook_controller.go"))
	})

	It("fails a spec that is wrong", func() {
		Expect(envtest(1, "./internal/controller", "GUESTBOOK_CARELESS_SPECS=1")).To(And(ContainSubstring("is never right"), ContainSubstring("4 Passed")))
	})

	It("runs a built-in controller that is asked for", func() {
		envtest(0, "--enable-builtins", "garbage-collector", "-run", "Habit", "./test/plain", "GUESTBOOK_HABIT=collect")
	})

	It("names a real pipe that holds the clock", func() {
		Expect(envtest(1, "-count=1", "-run", "Habit", "./test/plain", "GUESTBOOK_HABIT=pipe")).To(MatchRegexp(`plain_test.go:\d+\) waits on a real socket, pipe or device`))
	})

	It("names a server in another process", func() {
		outside := httptest.NewServer(http.NotFoundHandler())
		defer outside.Close()
		Expect(envtest(1, "-run", "Habit", "./test/plain", "GUESTBOOK_HABIT=call", "GUESTBOOK_SERVICE="+outside.URL)).To(
			ContainSubstring("nothing in this process listened on " + outside.Listener.Addr().String()))
	})
})

var _ = Describe("A campaign", func() {
	campaign := func(code int, args ...string) *reports.Report {
		GinkgoHelper()
		folder := GinkgoT().TempDir()
		envtest(code, append(args, "--report", folder)...)
		report, err := reports.Read(filepath.Join(folder, "report.json"))
		Expect(err).NotTo(HaveOccurred())
		return report
	}

	It("passes a correct controller, with Ginkgo and with testify", func() {
		report := campaign(0, "--runs", "4", "./...")
		Expect(report.Questions).To(BeEmpty())
		Expect(report.Scenarios).To(HaveLen(2))
		Expect(report.Scenarios).To(HaveEach(HaveField("Explored.Faults", ContainElement(And(
			HaveField("Name", "api-error"), HaveField("Fired", BeNumerically(">", 0)))))))
	})

	It("reports its runs so far when it is told to terminate", func() {
		note := filepath.Join(GinkgoT().TempDir(), "begun")
		session := start("--runs", "100000", "./test/plain", "GUESTBOOK_HABIT=note", "GUESTBOOK_NOTE="+note)
		DeferCleanup(func() { session.Kill() })
		Eventually(note, time.Hour).Should(BeAnExistingFile())
		Eventually(session.Terminate(), 5*time.Minute).Should(gexec.Exit(3))
		Expect(string(session.Out.Contents())).To(ContainSubstring("the campaign was interrupted after"))
	})

	It("is the same in shards", func() {
		var parts []*reports.Report
		for _, shard := range []string{"1/2", "2/2"} {
			parts = append(parts, campaign(0, "--runs", "5", "--shard", shard, "./internal/controller"))
		}
		whole := campaign(0, "--runs", "5", "./internal/controller")
		Expect(reports.Merge(parts...)).To(And(HaveField("Runs", 5), HaveField("Digest", whole.Digest)))
	})

	It("shows the race detector no race of its own", func() {
		report := campaign(1, "--runs", "12", "-race", "./...", "GUESTBOOK_BUG=dropped-conflict")
		Expect(report.Findings).To(ConsistOf(HaveField("Message", ContainSubstring("follows an edit"))))
		Expect(report.Questions).To(BeEmpty())
	})

	It("lists a hasty spec apart from one that fails with no faults", func() {
		report := campaign(1, "--runs", "16", "./internal/controller", "-ginkgo.focus", "nap|never", "GUESTBOOK_CARELESS_SPECS=1")
		Expect(report.Findings).To(ConsistOf(And(HaveField("Message", ContainSubstring("is never right")), HaveField("Undisturbed", true))))
		Expect(report.Questions).To(ConsistOf(And(HaveField("Check", "flaky-test"), HaveField("Message", ContainSubstring("after a nap")))))
	})

	It("finds a dropped conflict, shrinks it to one spec and one fault, and replays it", func() {
		report := campaign(1, "--runs", "16", "./internal/controller", "GUESTBOOK_BUG=dropped-conflict")
		Expect(report.Findings).To(HaveLen(1))
		found := report.Findings[0]
		Expect(found).To(And(HaveField("Check", "spec"), HaveField("Source.File", HaveSuffix(".go")), HaveField("Faults", 1), HaveField("Repeatable", true)))
		Expect(found.Story).To(ContainElement(HaveField("Text", ContainSubstring("is refused: Conflict"))))
		Expect(reports.ReadReplay(found.ReplayFile)).To(HaveField("Steps", HaveLen(1)))

		envtest(1, "--replay", found.ReplayFile, "GUESTBOOK_BUG=dropped-conflict")
		envtest(0, "--replay", found.ReplayFile)
	})
})
