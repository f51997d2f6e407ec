package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"

	"github.com/reconsim/reconsim/reports"
)

var (
	token = os.Getenv(tokenVariable)
	// The program may replace os.Stdin and os.Stdout before it calls Run.
	fromParent, toParent = os.Stdin, os.Stdout
)

// IsWorker reports whether [Run] started this process.
func IsWorker() bool { return token != "" }

// serve is a worker's life. It returns the exit code.
func serve(campaigns []Campaign) int {
	// Ctrl-C reaches the whole process group, and is the parent's to act on.
	signal.Ignore(os.Interrupt)
	_ = os.Unsetenv(tokenVariable) // at worst, an operator's own children see it
	requests, orphaned := make(chan request), make(chan struct{})
	ctx, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	go listen(requests, interrupt, orphaned)
	go func() {
		send(message{Ready: true})
		for r := range requests {
			send(message{Result: explore(ctx, campaigns, r)})
		}
	}()
	<-orphaned
	return 0
}

// listen reads on during a batch, so that a worker never outlives its parent.
func listen(requests chan<- request, interrupt func(), orphaned chan<- struct{}) {
	defer close(orphaned)
	for decoder := json.NewDecoder(fromParent); ; {
		var r request
		if decoder.Decode(&r) != nil {
			return
		}
		if r.Interrupt {
			interrupt()
			continue
		}
		requests <- r
	}
}

func explore(ctx context.Context, campaigns []Campaign, r request) *result {
	batch := r.Batch
	if batch.Campaign >= len(campaigns) || campaigns[batch.Campaign].Name != r.Name {
		return &result{Error: fmt.Sprintf("a worker did not find the scenario %q: its files must stay in place during the campaign", r.Name)}
	}
	before := liveMemory()
	report, err := campaigns[batch.Campaign].Explore(ctx, batch.Seed, batch.Runs, func(seed uint64) {
		send(message{Seed: seed})
	})
	if err != nil {
		return &result{Error: err.Error()}
	}
	// The parent knows how many runs are missing in all.
	report.Unfinished = slices.DeleteFunc(report.Unfinished, func(f reports.Finding) bool { return f.Check == "interrupted" })
	answer := pack(report)
	answer.Before, answer.After = before, liveMemory()
	return answer
}

func send(m message) {
	line, err := json.Marshal(m)
	if err != nil {
		panic(fmt.Sprintf("encoding a worker's message: %v", err))
	}
	// One write, so that no operator's output lands inside it. If it fails the
	// parent is gone, which listen notices.
	_, _ = toParent.WriteString(token + string(line) + "\n")
}

func liveMemory() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc + stats.StackInuse)
}
