//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const (
	exampleRuns   = 30
	exampleRounds = 3
)

// An example is a test of a public operator that makes all its runs, in the release and now.
type example struct {
	title, folder string
	args          []string
}

var examples = []example{
	{"JobSet", "examples/jobset", []string{"-test.run=^TestCompletesAndIsDeleted$"}},
	{"KubeRay", "examples/kuberay", []string{"-test.run=^TestReplacesFailedPods$", fmt.Sprint("-runs=", exampleRuns)}},
}

// measureOperators runs the examples' wiring in this tree and in the release's.
func measureOperators() (rows []row, err error) {
	scratch, err := os.MkdirTemp("", "reconsim-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if _, err := timed(exec.Command("sh", "-c", `git archive "$0" | tar -x -C "$1"`, *release, scratch)); err != nil {
		return nil, err
	}
	for _, e := range examples {
		spent, err := e.inTurn(scratch, ".", scratch)
		if err != nil {
			return rows, err
		}
		rate := func(tree int) float64 { return exampleRounds * exampleRuns / spent[tree].Seconds() }
		measured := fmt.Sprintf("%.1f runs in a processor-second; the release %.1f", rate(0), rate(1))
		rows = append(rows, atLeast(2, rate(0)/rate(1), e.title+"'s runs, against the last release's", measured))
	}
	return rows, nil
}

// inTurn builds the test of each tree into a folder, and returns the processor time of each in all rounds.
func (e example) inTurn(folder string, trees ...string) ([]time.Duration, error) {
	program := func(tree int) string { return filepath.Join(folder, fmt.Sprint(tree, ".test")) }
	for i, tree := range trees {
		if _, err := timed(exec.Command("go", "-C", filepath.Join(tree, e.folder), "test", "-c", "-vet=off", "-o", program(i))); err != nil {
			return nil, err
		}
	}
	spent := make([]time.Duration, len(trees))
	for range exampleRounds {
		for i, tree := range trees {
			cmd := exec.Command(program(i), e.args...)
			cmd.Dir, cmd.Env = filepath.Join(tree, e.folder), append(os.Environ(), "GOMAXPROCS=1", fmt.Sprint("RECONSIM_RUNS=", exampleRuns))
			round, err := timed(cmd)
			if err != nil {
				return nil, err
			}
			spent[i] += round.ProcessorTime
		}
	}
	return spent, nil
}
