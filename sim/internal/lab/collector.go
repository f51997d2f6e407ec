package lab

import (
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// The headroom is how much garbage may gather during a run before it is collected. A collection
	// costs as much as the process holds, so between these bounds it is a multiple of that.
	leastHeadroom, mostHeadroom = 120 << 20, 360 << 20
	headroomFactor              = 3
	// leastPercent holds for a process so large that the upper bound would have it collect all
	// the time. mostPercent is what a small one can bear until a large run has been noticed.
	leastPercent, mostPercent = 200, 800
	// earlyPercent is the part of that at which it is collected between runs. Go itself may begin at 70%.
	earlyPercent = 60
)

// A collector keeps Go from collecting garbage in every run. One run allocates about as much as the process holds,
// which is the default's measure. It collects between runs, when no cluster has to be marked and no write is slowed.
type collector struct {
	// usual is the program's own setting, which is in force unless tuned is set.
	usual int
	tuned bool
}

// adjust is called before a run. The run calls the result now and then, since a
// percentage that suits a small process is too much for a run that turns out large.
func (c *collector) adjust() (follow func()) {
	h := readHeap()
	if os.Getenv("GOGC") != "" || h.percent < 0 {
		return func() {}
	}
	if !c.tuned {
		c.usual, c.tuned = h.percent, true
	} else if h.all-h.live > h.live/100*h.percent*earlyPercent/100 {
		runtime.GC()
	}
	usual := c.usual
	h.tune(usual)
	return func() { readHeap().tune(usual) }
}

// percentFor takes the bytes that are alive.
func percentFor(live int) int {
	headroom := min(max(headroomFactor*live, leastHeadroom), mostHeadroom)
	return min(max(headroom/max(live/100, 1), leastPercent), mostPercent)
}

// A heap has the bytes that the last collection kept, those of all objects now, and the collector's percentage.
type heap struct{ live, all, percent int }

func readHeap() heap {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	return heap{int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64()), int(samples[2].Value.Uint64())}
}

func (h heap) tune(usual int) {
	if want := max(usual, percentFor(h.live)); want != h.percent {
		debug.SetGCPercent(want)
	}
}

func (c *collector) restore() {
	if c.tuned {
		debug.SetGCPercent(c.usual)
	}
	*c = collector{}
}

// defaultProfileRate is Go's own runtime.MemProfileRate.
const defaultProfileRate = 512 << 10

// pauseMemoryProfile stops the sampling of allocations, which is on in any program that
// imports controller-runtime, unless someone has asked for it.
func pauseMemoryProfile() (resume func()) {
	if wanted := flag.Lookup("test.memprofile"); runtime.MemProfileRate != defaultProfileRate || wanted != nil && wanted.Value.String() != "" {
		return func() {}
	}
	runtime.MemProfileRate = 0
	return func() { runtime.MemProfileRate = defaultProfileRate }
}
