//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

const (
	searchTest, huntTest = "TestBugsAreFound", "TestBugsAreHunted"
	// longestHunt is when a hunt that has found nothing is stopped.
	longestHunt = 20 * time.Second
)

var bugNames = sync.OnceValues(func() (names []string, err error) {
	output, err := bugTest(context.Background(), "^"+searchTest+"$", "-test.v").Output()
	for _, line := range regexp.MustCompile(`(?m)^=== RUN +`+searchTest+`/(\S+)$`).FindAllSubmatch(output, -1) {
		names = append(names, string(line[1]))
	}
	if err != nil || len(names) == 0 {
		return nil, errors.Join(errors.New(`the bugs were not all found: see "make bugs"`), err)
	}
	return names, nil
})

// measureBugs starts a process for each bug. Its test finds and shrinks the bug,
// and then repeats it twice, so the figure errs on the slow side.
func measureBugs() ([]row, error) {
	theirs, startErr := envtestStart()
	names, err := bugNames()
	if err := errors.Join(startErr, err); err != nil {
		return nil, err
	}
	ours, err := medianOf(len(names), func(i int) (time.Duration, error) {
		spent, err := timed(bugTest(context.Background(), "^"+searchTest+"$/^"+names[i]+"$"))
		return spent.Time, err
	})
	if err != nil {
		return nil, err
	}
	measured := fmt.Sprintf("%s for the median of %d bugs; envtest starts in %s", took(ours), len(names), took(theirs))
	return []row{atMost(1, ratio(ours, theirs), "From nothing to a shrunk finding, in envtest starts", measured)}, nil
}

// measureHunted does the same from one sample. A bug that gives no finding counts as the slowest.
func measureHunted() ([]row, error) {
	theirs, startErr := envtestStart()
	names, err := bugNames()
	if err := errors.Join(startErr, err); err != nil {
		return nil, err
	}
	found := 0
	ours, err := medianOf(len(names), func(i int) (time.Duration, error) {
		ctx, cancel := context.WithTimeout(context.Background(), longestHunt)
		defer cancel()
		began := time.Now()
		if output, _ := bugTest(ctx, "^"+huntTest+"$/^"+names[i]+"$").Output(); !bytes.Contains(output, []byte("1 bugs gave a finding")) {
			return longestHunt, nil
		}
		found++
		return time.Since(began), nil
	})
	if err != nil || found <= len(names)/2 {
		return nil, errors.Join(fmt.Errorf(`only %d bugs gave a finding within %s: see "make hunt-bugs"`, found, longestHunt), err)
	}
	measured := fmt.Sprintf("%s for the median of %d bugs, of which %d gave a finding within %s; envtest starts in %s",
		took(ours), len(names), found, took(longestHunt), took(theirs))
	return []row{{what: "The same by a hunt", measured: measured, ratio: ratio(ours, theirs)}}, nil
}

func bugTest(ctx context.Context, pattern string, args ...string) *exec.Cmd {
	program, _ := filepath.Abs(*bugTests) // if there is no working folder, running it says so
	cmd := exec.CommandContext(ctx, program, append(args, "-test.run", pattern)...)
	cmd.Dir = "reconcilers"
	return cmd
}
