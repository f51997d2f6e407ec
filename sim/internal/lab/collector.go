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
	// A weight is never touched, so it takes no memory. It lets a small process have its headroom at a
	// percentage that is still bearable if a run turns out large.
	weightSize = leastHeadroom / 8
	// leastPercent holds for a process so large that the upper bound would have it collect all the time.
	leastPercent = 200
	// earlyPercent is the part of that at which it is collected between runs. Go itself may begin at 70%.
	earlyPercent = 60
)

// A collector keeps Go from collecting garbage in every run. One run allocates about as much as the process holds,
// which is the default's measure. It collects between runs, when no cluster has to be marked and no write is slowed.
type collector struct {
	// usual is the program's own setting, and percent the one in force. Both are 0 until then.
	usual, percent int
	weight         []byte
}

func (c *collector) adjust() {
	if os.Getenv("GOGC") != "" || c.usual < 0 {
		return
	}
	live, all := heap()
	if c.percent == 0 {
		c.usual = debug.SetGCPercent(100)
		c.percent, c.weight = 100, make([]byte, weightSize)
	} else if live < mostHeadroom && all-live > live/100*c.percent*earlyPercent/100 {
		runtime.GC()
	}
	// The percentage holds for a whole run, so it goes by what a large one may have shown of its size.
	want := max(c.usual, percentFor(live))
	if c.usual < 0 {
		want = c.usual
	}
	if want != c.percent {
		c.percent = want
		debug.SetGCPercent(want)
	}
}

// percentFor takes the bytes that are alive, the weight among them.
func percentFor(live int) int {
	headroom := min(max(headroomFactor*(live-weightSize), leastHeadroom), mostHeadroom)
	return max(headroom/(max(live, weightSize)/100), leastPercent)
}

// heap returns the bytes that the last collection kept, and those of all objects now.
func heap() (live, all int) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64()), int(samples[1].Value.Uint64())
}

func (c *collector) restore() {
	if c.percent != 0 {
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
