//go:build unix

package main

import (
	"fmt"
	"time"
)

const yardstickRuns = 500

func measureRate() ([]row, error) {
	theirs, err := onEnvtest(yardstick)
	if err != nil {
		return nil, err
	}
	var moves int
	ours, err := medianOf(3, func(int) (time.Duration, error) {
		spent, err := campaign{Workload: yardstick, Runs: yardstickRuns}.measure()
		moves = spent.Moves / yardstickRuns
		return spent.Time / yardstickRuns, err
	})
	if err != nil {
		return nil, err
	}
	measured := fmt.Sprintf("%s a run of %d moves; envtest %s", took(ours), moves, took(theirs))
	return []row{atLeast(30, ratio(theirs, ours), "Runs in the time of one on envtest", measured)}, nil
}
