//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/reconsim/reconsim/fixtures/controlplane"
)

const (
	jobSetSuite = "sigs.k8s.io/jobset/test/integration/controller"
	// racySpec expects an update to be refused that nothing in its suite forbids. On envtest it passes at some tries and fails at others.
	racySpec = "rejects updates to parallelism and completions"
)

// measureSuite runs JobSet's own envtest suite on both. Either has to pass the specs that the other does.
func measureSuite() ([]row, error) {
	command, err := filepath.Abs(*reconsim)
	if err != nil {
		return nil, err
	}
	ours, err := runSuite(command, "envtest")
	if err != nil {
		return nil, err
	}
	theirs, err := runSuite("go", "test")
	if err != nil {
		return nil, err
	}
	if !slices.Equal(ours.failed, theirs.failed) {
		err = fmt.Errorf("the specs that fail here are %q, and on envtest %q", ours.failed, theirs.failed)
	}
	measured := fmt.Sprintf("%s, with %s specs passed; envtest %s, with %s", took(ours.time), ours.passed, took(theirs.time), theirs.passed)
	return []row{atLeast(100, ratio(theirs.time, ours.time), "JobSet's own suite is faster than on envtest", measured)}, err
}

type suiteRun struct {
	time   time.Duration
	passed string
	failed []string
}

var (
	// A package's last line has the real time of its test program, without the build.
	packageLine = regexp.MustCompile(`(?m)^(?:ok  |FAIL)\t` + jobSetSuite + `\t(\S+)$`)
	passedSpecs = regexp.MustCompile(`(\d+) Passed`)
	failedSpec  = regexp.MustCompile(`(?m)^  \[FAIL\] (.*)$`)
)

func runSuite(program, verb string) (run suiteRun, err error) {
	server, err := controlplane.Binary("kube-apiserver")
	if err != nil {
		return run, err
	}
	cmd := exec.Command(program, verb, "-v", "-vet=off", "-count=1", "-timeout=1h", jobSetSuite, "-ginkgo.no-color", "-ginkgo.skip="+racySpec)
	cmd.Dir, cmd.Env = "examples/jobset-main", append(os.Environ(), "KUBEBUILDER_ASSETS="+filepath.Dir(server))
	output, err := cmd.CombinedOutput()
	last, passed := packageLine.FindSubmatch(output), passedSpecs.FindSubmatch(output)
	if last == nil || passed == nil {
		return run, fmt.Errorf("%s %s did not finish the suite: %w\n%s", program, verb, err, output[max(0, len(output)-2000):])
	}
	for _, spec := range failedSpec.FindAllSubmatch(output, -1) {
		run.failed = append(run.failed, string(spec[1]))
	}
	slices.Sort(run.failed)
	run.passed = string(passed[1])
	run.time, err = time.ParseDuration(string(last[1]))
	return run, err
}
