//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"
)

const (
	jobsRuns  = 1000
	jobsPairs = 5
)

// measureJobs alternates the two, because a machine's speed drifts from minute to minute.
func measureJobs() ([]row, error) {
	type pair struct{ one, two time.Duration }
	pairs := make([]pair, jobsPairs)
	for i := range pairs {
		one, err := runScenario(yardstick, "bench", jobsRuns, 1)
		if err != nil {
			return nil, err
		}
		two, err := runScenario(yardstick, "bench", jobsRuns, 2)
		if err != nil {
			return nil, err
		}
		pairs[i] = pair{one.Time, two.Time}
	}
	gain := func(p pair) float64 { return ratio(p.one, p.two) }
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(gain(a), gain(b)) })
	median := pairs[jobsPairs/2]
	measured := fmt.Sprintf("%.0f runs a second, against %.0f; the pairs range from %.2f to %.2f",
		jobsRuns/median.two.Seconds(), jobsRuns/median.one.Seconds(), gain(pairs[0]), gain(pairs[jobsPairs-1]))
	return []row{atLeast(1.7, gain(median), "`--jobs 2` against `--jobs 1`", measured)}, nil
}

// runScenario times the whole command, the start of its workers included.
func runScenario(w workload, operator string, runs, jobs int) (cost, error) {
	return runFile(w.scenario(operator), runs, jobs)
}

func runFile(scenario map[string]any, runs, jobs int) (_ cost, err error) {
	file, err := os.CreateTemp("", "reconsim-bench-*.json")
	if err != nil {
		return cost{}, err
	}
	defer func() { err = errors.Join(err, os.Remove(file.Name())) }()
	if err := errors.Join(json.NewEncoder(file).Encode(scenario), file.Close()); err != nil {
		return cost{}, err
	}
	return timed(exec.Command(os.Args[0], "run", file.Name(), "--seed", "1", "--runs", strconv.Itoa(runs), "--jobs", strconv.Itoa(jobs)))
}

// scenario is the workload as a scenario file.
func (w workload) scenario(operator string) map[string]any {
	type object = map[string]any
	var steps []object
	for i := range w.Parents {
		steps = append(steps, object{"apply": object{"resource": parent(i)}})
	}
	for i, replicas := range w.Resizes {
		resized := parent(i % w.Parents)
		resized.Spec.Replicas = replicas
		steps = append(steps, object{"settle": object{}}, object{"patch": object{"resource": resized}})
	}
	return object{
		"apiVersion": "reconsim/v1", "kind": "Scenario", "metadata": object{"name": "bench"},
		"spec": object{"operators": []string{operator}, "steps": steps},
	}
}
