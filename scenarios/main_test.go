package scenarios_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/reconsim/reconsim/reports"
)

// patience only ends a test that hangs.
const patience = 8 * time.Minute

// start runs a shell line in a folder, where $RUN is a program that calls Main.
func start(dir, line string) *gexec.Session {
	GinkgoHelper()
	self, err := os.Executable()
	Expect(err).NotTo(HaveOccurred())
	command := exec.Command("sh", "-c", "exec "+line)
	command.Dir, command.Env = dir, append(os.Environ(), asProgram+"=main", "RUN="+self)
	session, err := gexec.Start(command, GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill() })
	return session
}

// run returns all that a shell line printed, once it has exited with a code.
func run(dir, line string, code int) string {
	GinkgoHelper()
	session := start(dir, line).Wait(patience)
	Expect(session.ExitCode()).To(Equal(code))
	return string(session.Out.Contents()) + string(session.Err.Contents())
}

func labelled(output, label string) string {
	GinkgoHelper()
	match := regexp.MustCompile(label + `: (.*)`).FindStringSubmatch(output)
	Expect(match).NotTo(BeNil(), output)
	return match[1]
}

func readReport(dir string) *reports.Report {
	GinkgoHelper()
	report, err := reports.Read(dir)
	Expect(err).NotTo(HaveOccurred())
	return report
}

var surplus = scenario("operators: [replicas-no-expectations]", "crds: [$CRDS]",
	`invariants: [{cel: "cluster.list('Pod').size() <= 2", message: too many Pods}]`,
	"steps: [{apply: {file: $EXAMPLES/manifests/workerpool.yaml}}]")

var _ = Describe("Main", func() {
	It("passes the examples under go run, and tells the bug that one expects with a line that repeats it", func() {
		output := run("..", "go run ./cmd/reconsim run scenarios/examples --seed 1 --runs 10", 0)
		Expect(output).To(And(ContainSubstring("more Pods than replicas"), ContainSubstring("creates Pod")))
		repeat := labelled(output, "repeat")
		Expect(repeat).To(HavePrefix("go run ./cmd/reconsim run scenarios/examples/workers-without-expectations.yaml --seed "))
		Expect(run("..", repeat, 0)).To(ContainSubstring("more Pods than replicas"))
	})

	It("keeps a replay file when it writes no report", func() {
		dir, cache := folder("s.yaml", surplus), GinkgoT().TempDir()
		output := run(dir, "env HOME="+cache+" XDG_CACHE_HOME="+cache+` "$RUN" s.yaml --seed 1 --runs 10`, 1)
		Expect(labelled(output, "replay")).To(HavePrefix(cache))
		Expect(run(dir, labelled(output, "rerun"), 1)).To(ContainSubstring("too many Pods"))
	})

	It("prints a line and saves a file that each repeat a finding", func() {
		dir := folder("it's here/s.yaml", steps("settle")+"---\nmetadata: {name: too many}\n"+surplus)
		output := run(dir, `"$RUN" run "it's here" --seed 1 --runs 10 --report out`, 1)
		found := readReport(filepath.Join(dir, "out")).Findings[0]

		run(dir, labelled(output, "repeat")+" --report again", 1)
		Expect(readReport(filepath.Join(dir, "again"))).To(And(HaveField("Runs", 1), HaveField("Findings", ContainElement(HaveField("Seed", found.Seed)))))

		By("running the replay file from another folder")
		Expect(run(filepath.Join(dir, "out"), `"$RUN" `+found.ReplayFile, 1)).To(ContainSubstring("too many Pods"))
	})

	It("reports the runs so far on Ctrl-C", func() {
		dir := folder("s.yaml", steps("settle"))
		session := start(dir, `"$RUN" . --seed 1 --runs 100000000 --jobs 1 --report out`)
		Eventually(session.Err, patience).Should(gbytes.Say("under way"))
		Expect(session.Interrupt().Wait(patience)).To(And(gexec.Exit(3), gbytes.Say("INCONCLUSIVE")))
		Expect(readReport(filepath.Join(dir, "out"))).To(And(HaveField("Verdict", reports.Inconclusive), HaveField("Runs", BeNumerically(">", 0))))
	})

	const applyWebApp = "steps: [{apply: {file: $EXAMPLES/manifests/webapp.yaml}}]"
	DescribeTable("names the cause of bad input, and exits with 2", func(text, arguments, want string) {
		output := run(folder("s.yaml", text, "empty/.keep", ""), `"$RUN" --jobs 1 `+arguments, 2)
		Expect(output).To(And(MatchRegexp(want), Not(ContainSubstring("goroutine "))))
	},
		Entry("a step's missing CRD", scenario(applyWebApp), "s.yaml", "s.yaml:4.*WebApp"),
		Entry("an operator's missing CRD", scenario("operators: [webapp]", "steps: [settle]"), "s.yaml", "CustomResourceDefinition.*WebApp"),
		Entry("a type that the scheme lacks", scenario("operators: [unregistered]", "steps: [settle]"), "s.yaml", "scheme"),
		Entry("a setup that fails", scenario("operators: [unlicensed]", "steps: [settle]"), "s.yaml", "unlicensed.*no licence key"),
		Entry("a refused step", steps("{apply: "+configMap("Not_A_Name", "")+"}"), "s.yaml", "s.yaml:4.*Not_A_Name"),
		Entry("an unknown verb", steps("{\"\\e[2J\": {}}"), "s.yaml", `unknown verb "\\x1b\[2J"`),
		Entry("an empty folder", "", "empty", "empty: the folder holds no scenario files.*name its replay file"),
		Entry("an operator that is not compiled in", scenario("operators: [shop]", "steps: [settle]"), "s.yaml", `unknown operator "shop".*\n.*reconsim run --main`),
		Entry("nesting past the limit", steps(strings.Repeat("[", 300)+strings.Repeat("]", 300)), "s.yaml", "s.yaml:4:.*over the limit of 200 levels"),
		Entry("standard input", "", "/dev/stdin", "cannot be a pipe"),
		Entry("no path", "", "", "name at least one"),
		Entry("no runs", steps("settle"), "s.yaml --runs 0", "--runs is 0"),
		Entry("an unknown flag", "", "s.yaml --sead 1", "unknown flag: --sead\n.*--help"),
		Entry("a report folder that is a file", steps("settle"), "s.yaml --report s.yaml", "--report: "),
	)
})

var _ = Describe("Test", func() {
	It("fails only the subtest of the scenario that fails, and follows the environment", func() {
		dir := folder("fine.yaml", steps("settle"), "surplus.yaml", surplus+"  seed: 1\n", ".tmp/.keep", "")
		test := func(variables string) string {
			return run(dir, `env TMPDIR="$PWD/.tmp" `+asProgram+"=test "+variables+` "$RUN" -test.v`, 1)
		}
		output := test("RECONSIM_RUNS=10")
		Expect(output).To(And(ContainSubstring("--- PASS: TestFiles/fine"), ContainSubstring("--- FAIL: TestFiles/surplus")))

		seed, command, _ := strings.Cut(labelled(output, "repeat"), " ")
		Expect(command).To(Equal("go test -run '^TestFiles$/^surplus$'"))
		Expect(test(seed)).To(ContainSubstring("too many Pods"))
		Expect(test("RECONSIM_RUNS=1 RECONSIM_REPLAY=" + labelled(output, "replay"))).To(ContainSubstring("repeat: RECONSIM_REPLAY="))
	})
})
