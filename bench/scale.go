//go:build unix

package main

import "fmt"

// scaleRuns is few because a run of 10,000 objects takes seconds. The undisturbed runs count too.
const scaleRuns = 2

func measureScale() ([]row, error) {
	var rows []row
	var smaller cost
	for objects := 100; objects <= 10_000; objects *= 10 {
		// A parent and its children are three objects.
		spent, err := campaign{Workload: workload{Parents: (objects + 2) / 3}, Runs: scaleRuns}.measure()
		if err != nil {
			return rows, err
		}
		if objects > 100 {
			step := fmt.Sprintf("from %d to %d objects", objects/10, objects)
			rows = append(rows,
				atMost(15, ratio(spent.ProcessorTime, smaller.ProcessorTime), "Processor time, "+step,
					took(smaller.ProcessorTime)+" to "+took(spent.ProcessorTime)),
				atMost(12, ratio(spent.Memory, smaller.Memory), "Memory, "+step, megabytes(smaller.Memory)+" to "+megabytes(spent.Memory)))
		}
		smaller = spent
	}
	return rows, nil
}
