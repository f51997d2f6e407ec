//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/reconsim/reconsim/reports"
	"github.com/reconsim/reconsim/scenarios"
	"github.com/reconsim/reconsim/sim"
)

// children are the parts that this program plays when its first argument names one.
var children = map[string]func(){
	"campaign": campaignChild,
	"hunt":     huntChild,
	"run":      runChild,
}

// A campaign is a call of sim.Explore in a process of its own, on one processor.
type campaign struct {
	Workload workload
	Runs     int
	// Profile, if set, gets a CPU profile.
	Profile string
	// Checkpoint is the run after which the memory is noted.
	Checkpoint int
}

// A cost is what a campaign took. Memory is the process's peak resident size so far.
type cost struct {
	Time, ProcessorTime      time.Duration
	Moves                    int
	Memory, CheckpointMemory int64
}

func (c campaign) measure() (cost, error) {
	order, err := json.Marshal(c)
	if err != nil {
		return cost{}, err
	}
	cmd := exec.Command(os.Args[0], "campaign", string(order))
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOMAXPROCS=1"), os.Stderr
	answer, err := cmd.Output()
	if err != nil {
		return cost{}, err
	}
	var spent cost
	err = json.Unmarshal(answer, &spent)
	spent.ProcessorTime = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return spent, err
}

func campaignChild() {
	var c campaign
	must(json.Unmarshal([]byte(os.Args[2]), &c))
	if c.Profile != "" {
		file, err := os.Create(c.Profile)
		must(err)
		must(pprof.StartCPUProfile(file))
		defer pprof.StopCPUProfile()
	}
	must(json.NewEncoder(os.Stdout).Encode(c.explore()))
}

// explore counts only a campaign that passed: one that fails does other work.
func (c campaign) explore() cost {
	var spent cost
	config := config(setup)
	config.Seed, config.Runs = 1, c.Runs
	config.Progress = func(p sim.Progress) {
		if p.Done == c.Checkpoint {
			spent.CheckpointMemory = ownPeak()
		}
	}
	began := time.Now()
	report, err := sim.Explore(context.Background(), config, c.Workload.steps()...)
	spent.Time = time.Since(began)
	must(err)
	if report.Verdict != reports.Passed || report.Runs != c.Runs {
		log.Fatal(report)
	}
	spent.Moves, spent.Memory = report.Explored.Moves, ownPeak()
	return spent
}

// runChild is "reconsim run" with the operator compiled in, twice.
func runChild() {
	config := config(setup)
	config.Operators = append(config.Operators, sim.Manager("leaky", func(mgr ctrl.Manager) error {
		go func() {
			<-make(chan struct{})
			runtime.KeepAlive(mgr)
		}()
		return setup(mgr)
	}))
	scenarios.Main(config)
}

// timed runs a program to its end. The memory is the peak resident size of the
// largest among the process and its children.
func timed(cmd *exec.Cmd) (cost, error) {
	began := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	usage, _ := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{Time: time.Since(began), ProcessorTime: cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), Memory: peak(usage)}, nil
}

func ownPeak() int64 {
	var usage syscall.Rusage
	must(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return peak(&usage)
}

func peak(usage *syscall.Rusage) int64 {
	if runtime.GOOS == "darwin" {
		return usage.Maxrss
	}
	return usage.Maxrss << 10
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
