package lab

import (
	"flag"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/reconsim/reconsim/internal/exact/seeded"
)

// headroom is how much garbage may gather before it is collected.
const headroom = 80 << 20

// A collector keeps Go from collecting garbage in every run. One run allocates
// about as much as the process holds, which is the default's measure.
type collector struct {
	// usual is the program's own setting, and percent the one in force. Both are 0 until then.
	usual, percent int
}

func (c *collector) adjust() {
	if seeded.Active() || os.Getenv("GOGC") != "" || c.usual < 0 {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if c.percent == 0 {
		c.usual = debug.SetGCPercent(100)
		c.percent = 100
	}
	want := max(c.usual, int(100*headroom/max(live[0].Value.Uint64(), headroom/8)))
	if c.usual < 0 {
		want = c.usual
	}
	if want != c.percent {
		c.percent = want
		debug.SetGCPercent(want)
	}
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
