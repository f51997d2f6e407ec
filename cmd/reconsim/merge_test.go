package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/reconsim/reconsim/reports"
)

// asProgram makes the test binary the command, so that no second one has to be linked.
const asProgram = "RECONSIM_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	m.Run()
}

func TestShardsAsTheManualShowsThem(t *testing.T) {
	g, folder := gomega.NewWithT(t), t.TempDir()
	self, err := os.Executable()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	shell := func(script string) (string, int) {
		command := exec.Command("sh", "-ec", `reconsim() { "$SELF" "$@"; }; `+script)
		command.Dir, command.Env = folder, append(os.Environ(), asProgram+"=1", "SELF="+self)
		output, _ := command.CombinedOutput()
		return string(output), command.ProcessState.ExitCode()
	}
	manual, err := os.ReadFile("../../docs/ci.md")
	g.Expect(err).NotTo(gomega.HaveOccurred())
	commands := string(regexp.MustCompile("(?s)```sh\n([^`]*reconsim merge.*?)```").FindSubmatch(manual)[1])

	output, code := shell(`mkdir scenarios
echo '{apiVersion: reconsim/v1, kind: Scenario, spec: {steps: [settle]}}' > scenarios/idle.yaml
` + strings.ReplaceAll(commands, "3000", "7"))
	g.Expect(code).To(gomega.BeZero(), output)
	g.Expect(reports.Read(filepath.Join(folder, "report"))).To(gomega.HaveField("Runs", 7))

	// Neither an earlier result among the shards nor a shard's folder as the target changes what is merged.
	output, code = shell(`cp -r shards again; reconsim merge again --report again; rm -r again/2; reconsim merge again`)
	g.Expect(output).To(gomega.ContainSubstring("shard 2/3 is missing"))
	g.Expect(code).To(gomega.Equal(2))
	output, code = shell(`cp -r shards/2 again; reconsim merge again --report again/1`)
	g.Expect(code).To(gomega.BeZero(), output)

	for paths, want := range map[string]string{
		"shards/1 shards/3": "shard 2/3 is missing",
		"shards shards/2":   "shard 2/3 is given twice",
		"scenarios":         "scenarios/report.json: no such file",
		"":                  "name the reports",
	} {
		output, code := shell("reconsim merge " + paths)
		g.Expect(output).To(gomega.ContainSubstring(want))
		g.Expect(code).To(gomega.Equal(2), paths)
	}
}
