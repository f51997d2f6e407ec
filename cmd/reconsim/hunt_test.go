package main

import (
	"os"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/reconsim/reconsim/internal/launch"
)

func TestMistakesAreRefusedBeforeTheBuild(t *testing.T) {
	t.Chdir(t.TempDir()) // Outside a module, a build fails in other words.
	g := gomega.NewWithT(t)
	g.Expect(os.WriteFile("file", nil, 0o600)).To(gomega.Succeed())
	refuses := func(line, want string) {
		command := newRootCommand()
		command.SilenceErrors, command.SilenceUsage = true, true
		command.SetArgs(strings.Fields(line))
		g.Expect(command.Execute()).To(gomega.MatchError(gomega.ContainSubstring(want)), line)
	}
	for flag, want := range map[string]string{
		"--runs 0":                "--runs is 0",
		"--jobs -1":               "--jobs is -1",
		"--seed 9007199254740992": "--seed is 9007199254740992",
		"--known missing.json":    "missing.json: no such file",
		"--report file":           "--report: ",
	} {
		refuses("hunt "+flag, want)
		refuses("run --main . file "+flag, want)
	}
	refuses("hunt samples/app.yaml", "give samples to --samples")
	refuses("hunt a.replay.json", "reconsim run --main")
}

func TestAHuntUnderGoToolIsNotRepeatedFromGosCache(t *testing.T) {
	given := os.Args
	t.Cleanup(func() { os.Args = given })
	os.Args = []string{"/cache/ab/" + strings.Repeat("ab", 32) + "-d/reconsim"}
	var options launch.Options
	launching(newHuntCommand(), nil, &options)
	gomega.NewWithT(t).Expect(options.Command).To(gomega.HavePrefix("go run "))
}
