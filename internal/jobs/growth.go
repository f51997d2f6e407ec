package jobs

import (
	"runtime"
	"runtime/metrics"
)

const (
	// warmAfter is the number of tasks that fill a worker's caches.
	warmAfter = 25
	// leakBudget is how much a worker may grow from then on. One that holds more may double,
	// since what a hunt remembers of a large operator's runs varies by that much.
	leakBudget = 24 << 20
)

// A growth follows a worker's memory from task to task.
type growth struct {
	tasks int
	warm  uint64
}

// tooMuch is called after each task. The last collection may have come in the middle of
// a run, so what that saw is only a reason to collect now.
func (g *growth) tooMuch() bool {
	budget := max(leakBudget, g.warm)
	switch g.tasks++; {
	case g.tasks == warmAfter:
		runtime.GC()
		g.warm = liveMemory()
	case g.tasks > warmAfter && liveMemory() > g.warm+budget:
		runtime.GC()
		return liveMemory() > g.warm+budget*3/4
	}
	return false
}

func liveMemory() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
