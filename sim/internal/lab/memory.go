package lab

import (
	"fmt"

	"k8s.io/utils/lru"

	"github.com/reconsim/reconsim/sim/internal/check"
	"github.com/reconsim/reconsim/sim/internal/plan"
	"github.com/reconsim/reconsim/sim/internal/schedule"
)

// These bound the memory of a campaign that tries many workloads, all of which each collection has to mark.
// A recalled run has its whole trace. Four times as many of those would save a hunt 2 to 5% of its runs.
const (
	rememberedBaselines = 128
	rememberedRuns      = 32
)

// A Bill says how many runs some work takes, whatever the lab happened to remember.
type Bill struct {
	Runs int
	// Once holds the runs for each thing that a lab remembers, which need to be paid for only once.
	Once map[uint64]int
}

// Bill returns that of some work, which is left off the bill of any work around it.
func (l *Lab) Bill(work func()) Bill {
	outer, own := l.bill, &Bill{Once: map[uint64]int{}}
	defer func() { l.bill = outer }()
	l.bill = own
	work()
	return *own
}

type memory[T any] struct {
	value T
	runs  int
}

func remember[T any](l *Lab, in *lru.Cache, key string, work func() T) T {
	known, _ := in.Get(key)
	m, ok := known.(memory[T])
	if !ok {
		bill := l.Bill(func() { m.value = work() })
		m.runs = bill.Runs
		in.Add(key, m)
	}
	l.charge(key, m.runs)
	return m.value
}

func (l *Lab) charge(key string, runs int) {
	if l.bill.Once != nil {
		l.bill.Once[schedule.Hash(0, key)] = runs
	}
}

// Once does some work for a baseline, unless that has been done.
func (l *Lab) Once(b *check.Baseline, name string, work func()) {
	if _, done := b.Further[name]; !done {
		b.Further[name] = l.Bill(work).Runs
	}
	l.charge(name+workload(b.Runs[0].Plan), b.Further[name])
}

// Recall returns the run of a plan that draws nothing, with its points, judged only by
// itself. It makes the run unless it remembers it, so its callers must not change the outcome.
func (l *Lab) Recall(p plan.Plan) *check.Outcome {
	key := fmt.Sprint("run ", p.Seed, p.Timing, p.Begin.Unix(), p.Undisturbed, p.Departures, workload(p))
	return remember(l, l.recalled, key, func() *check.Outcome {
		p.Record.Points = true
		o := l.Run(p)
		if f := o.Failure; f != nil && f.MayHeal && !p.Patient {
			if again := l.Run(patient(p)); again.Passed() {
				return again
			}
		}
		return o
	})
}
